"""Measures self-teaching: a home is heard from its first evening, and again after a move."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors.models import DEFAULT, Models
from tv_sound_agent.room.profile import Profile

from ..simulator import dsp, request_sounds
from ..simulator.home import FAR_M, NEAR_M, Home
from ..work_dir import WorkDir
from . import home_recordings, metrics, smart_gate
from .home_recordings import PEOPLE_M, HomeRecorder, HomeRecordings
from .runs import OfflineAgent, every_model
from .tables import Row, median_s, table

_FIRST_MINUTES, _MOVED_MINUTES = 10, 6
_SCENES = {"tv": "TV", "tv_talk": "TV with talk", "far_talk": "far talk", "near_talk": "near talk", "call": "a call"}
_SETTLING_S = 12
"""Left out after each change of scene. The delays of the default settings take 7 s of it."""
_WARMER_CELSIUS = 2.0
_Figures = dict[str, float]


def sections(work: WorkDir, split: str, models: Models, count: int) -> Iterator[str]:
    """Yield the tables. One microphone is the first of the same two."""
    simulated, measured = (
        [
            HomeRecordings(work, f"{split}-{kind}-{index}", partial(_record, work, split, kind, index))
            for index in range(n)
        ]
        for kind, n in (("home", count), ("measured", min(count, home_recordings.measured_arrays(work.corpus))))
    )
    kinds = {"two microphones": (simulated, 2), "one microphone": (simulated, 1), "measured rooms": (measured, 2)}
    learning, right, gate = {}, {}, {}
    for kind, (homes, microphones) in kinds.items():
        if not homes:
            continue
        profiles, first = zip(*(_first_evening(models, home, microphones) for home in homes), strict=True)
        later = [_later(models, DEFAULT, *each, microphones) for each in zip(profiles, homes, strict=True)]
        moves = [_after_move(models, *each, microphones) for each in zip(profiles, homes, strict=True)]
        learning[kind] = _learning_row(first, later) | _means(moves)
        right[f"{DEFAULT}, {kind}"] = _means(later, *_SCENES.values())
        if microphones > 1:
            gate[kind] = _means([smart_gate.measure(models, *each) for each in zip(profiles, homes, strict=True)])
        if kind == "two microphones":
            pairs = list(zip(profiles, homes, strict=True))
            for name in every_model(models)[1:]:
                right[name] = _means([_later(models, name, *each, 2) for each in pairs], *_SCENES.values())
    yield table("Learning", "Measure", _transposed(learning))
    yield table("Sensor right, once self-taught", "Model", right)
    yield table("The smart gate, once self-taught", "Measure", _transposed(gate))


def _record(work: WorkDir, split: str, kind: str, index: int, rng: Generator) -> Iterator[tuple[str, np.ndarray]]:
    sounds = work.sounds(split)
    home = Home.draw(rng, sounds, "pair")
    if kind == "measured":
        home = home_recordings.in_measured_room(rng, home, work.corpus, index)
    first = HomeRecorder.of(rng, sounds, home)
    yield "first", first.minutes(_FIRST_MINUTES, first.tv)
    later = replace(first, home=request_sounds.warmer(home, _WARMER_CELSIUS))
    yield "tv", later.minutes(2, later.tv)
    yield "tv_talk", later.record(later.tv() + later.talk(PEOPLE_M)(0) * dsp.gain(rng.uniform(-6, 6)))
    yield "far_talk", later.minutes(1, later.talk(FAR_M))
    yield "near_talk", later.minutes(1, later.talk(NEAR_M))
    yield "call", later.minutes(1, later.talk(PEOPLE_M, still=True))
    yield from smart_gate.record(later)
    moved = replace(later, home=home_recordings.moved(rng, later.home, satellite=index % 2 == 0))
    yield "moved", moved.minutes(_MOVED_MINUTES, moved.tv)
    bed = moved.tv()
    yield "moved_tv", moved.record(bed)
    yield "moved_words", smart_gate.record_words(moved, "TV", bed)


def _first_evening(models: Models, home: HomeRecordings, microphones: int) -> tuple[Profile, _Figures]:
    agent, playing, learned_s = OfflineAgent(models), [], np.inf
    for piece in home.pieces("first"):
        playing += agent.playing(piece[:microphones])
        if agent.learning.profile.places:
            learned_s = min(learned_s, len(playing))
    return agent.learning.profile, {"on_s": metrics.delay_s(playing, 0, True), "learned_s": learned_s}


def _later(models: Models, name: str, profile: Profile, home: HomeRecordings, microphones: int) -> _Figures:
    """Play the scenes one after another, on a warmer day."""
    agent = OfflineAgent(models, name, profile)
    states = {scene: agent.playing(home[scene][:microphones]) for scene in _SCENES}
    right = {
        title: float(np.mean(np.equal(states[scene][_SETTLING_S:], scene.startswith("tv"))))
        for scene, title in _SCENES.items()
    }
    return right | {
        "on_s": metrics.delay_s(states["tv"], 0, True),
        "off_s": metrics.delay_s(states["far_talk"], 0, False),
    }


def _after_move(models: Models, profile: Profile, home: HomeRecordings, microphones: int) -> _Figures:
    agent = OfflineAgent(models, profile=profile)
    agent.playing(home["moved"][:microphones])
    profile = agent.learning.profile
    figures = {"6 minutes after a move: sensor right": float(np.mean(agent.playing(home["moved_tv"][:microphones])))}
    if microphones > 1:
        figures["6 minutes after a move: TV wakes refused"] = smart_gate.refused(models, profile, home["moved_words"])
    return figures


def _learning_row(first: Sequence[_Figures], later: Sequence[_Figures]) -> dict[str, float | str]:
    return {
        "Unknown TV: on after (median)": median_s(home["on_s"] for home in first),
        "Learned after (median)": median_s(home["learned_s"] for home in first),
        "Learned within 10 minutes": f"{sum(np.isfinite(home['learned_s']) for home in first)} of {len(first)}",
        "Known TV: on after (median)": median_s(home["on_s"] for home in later),
        "Off after, while people talk on (median)": median_s(home["off_s"] for home in later),
    }


def _means(homes: Sequence[_Figures], *names: str) -> _Figures:
    return {name: float(np.mean([home[name] for home in homes])) for name in names or homes[0]}


def _transposed(rows: Mapping[str, Row]) -> dict[str, Row]:
    columns = next(iter(rows.values()))
    return {column: {name: row.get(column, "-") for name, row in rows.items()} for column in columns}
