"""Test scenes, evenings and a day without TV, in homes and voices that no model was trained on."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from tv_sound_agent import detectors
from tv_sound_agent.detectors.network import BUNDLE
from tv_sound_agent.features import RATE

from ..datasets import Workshop, seconds_of
from ..simulator import dsp, scenes
from ..simulator.home import Home
from ..simulator.scenes import MEDIA_SCENARIOS, Scene
from .runs import WITHOUT_YAMNET, Run, kept, play

SCENARIOS = ("tv", "tv_talk", "far_talk", "near_talk", "chores")
SCENE_S = 30
TV_ON_S, PAUSE_S, TV_OFF_S, EVENING_S = 15, 40, 60, 90
PIECE_S = 300
_DAY = ("far_talk", "near_talk", "far_talk", "near_talk", "far_talk", "near_talk", *["chores"] * 3, *["quiet"] * 15)
"""The hours of a day."""
_MICROPHONES = {"mono": 0.25, "processed": 0.15, "pair": 0.4, "square": 0.2}


def test_scenes(workshop: Workshop, models: Sequence[str], count: int) -> list[Run]:
    """Play scenes of every scenario, each in a home of its own."""

    def make(index: int) -> Run:
        scenario, home, scene = _test_scene(workshop, index)
        media = scenario in MEDIA_SCENARIOS
        facts = {
            "scenario": scenario,
            "level (dBFS)": _band(scene.level_dbfs, (-60, -45, -30, -15)),
            "distance (m)": _band(scene.distance_m, (0, 1.5, 3, 9)) if scenario != "chores" else "",
            "loudspeaker": home.loudspeaker.kind if media else "",
            "microphone": home.microphones.kind,
        }
        return play([scene.samples.T], models, media, facts)

    return kept(workshop.work, f"Scenes, seed {workshop.seed}, {len(models)} models", range(count), make)


def has_float_twin(workshop: Workshop, model: str) -> bool:
    """Tell whether training left an unquantised twin of this model in the work folder."""
    if model == WITHOUT_YAMNET:
        return False
    try:
        detectors.load(model, workshop.float_models)
    except FileNotFoundError:
        return False
    return True


def float_twins(workshop: Workshop, models: Sequence[str], count: int) -> list[Run]:
    """Score test scenes with each network and with its unquantised twin, which training leaves in the work folder."""
    twins = {
        f"{model} {kind}": detectors.load(model, weights)
        for model in models
        for kind, weights in (("int8", BUNDLE), ("float", workshop.float_models))
    }

    def make(index: int) -> Run:
        scenario, _, scene = _test_scene(workshop, index)
        seconds = seconds_of(scene.samples)
        for detector in twins.values():
            detector.reset()
        scores = {name: [detector.score(second) for second in seconds] for name, detector in twins.items()}
        return Run(scenario in MEDIA_SCENARIOS, {"scenario": scenario}, scores, {})

    return kept(workshop.work, f"Float twins, seed {workshop.seed}, {len(models)} models", range(count), make)


def evenings(workshop: Workshop, models: Sequence[str], count: int) -> list[Run]:
    """Play evenings in which a TV starts, falls silent for 5 s, and stops. In half of them people talk throughout."""

    def make(index: int) -> Run:
        rng, scenario = workshop.rng("evening", index), MEDIA_SCENARIOS[index % 2]
        home = _home(workshop, rng)
        scene = scenes.scene(rng, workshop.sounds("test"), home, scenario, EVENING_S, (TV_ON_S, TV_OFF_S), PAUSE_S)
        return play([scene.samples.T], models, True, {"scenario": scenario})

    return kept(workshop.work, f"Evenings, seed {workshop.seed}, {len(models)} models", range(count), make)


def day(workshop: Workshop, models: Sequence[str], hours: float) -> list[Run]:
    """Play a day without TV as pieces of five minutes, each in another home. Only `default` hears past two hours."""

    def make(index: int) -> Run:
        rng, scenario = workshop.rng("day", index), _DAY[index % len(_DAY)]
        home = _home(workshop, rng)
        samples = scenes.scene(rng, workshop.sounds("test"), home, scenario, PIECE_S).samples.T
        listeners = models if index < len(_DAY) else [name for name in models if name in ("default", WITHOUT_YAMNET)]
        return play(np.split(samples, len(samples) // RATE), listeners, False, {"scenario": scenario})

    pieces = range(round(hours * 3600 / PIECE_S))
    return kept(workshop.work, f"A day, seed {workshop.seed}, {len(models)} models", pieces, make)


def _home(workshop: Workshop, rng: Generator) -> Home:
    return Home.draw(rng, workshop.sounds("test"), dsp.choose(rng, _MICROPHONES))


def _test_scene(workshop: Workshop, index: int) -> tuple[str, Home, Scene]:
    rng, scenario = workshop.rng("scene", index), SCENARIOS[index % len(SCENARIOS)]
    home = _home(workshop, rng)
    return scenario, home, scenes.scene(rng, workshop.sounds("test"), home, scenario, SCENE_S)


def _band(value: float, edges: Sequence[float]) -> str:
    """Name the band that holds a value; a measured room's distance is not known."""
    return next((f"{low:g} to {high:g}" for low, high in pairwise(edges) if low <= value <= high), "")
