"""Measures false alarms in a day without TV, and that nothing but a loudspeaker is learned."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors.models import Models
from tv_sound_agent.features import RATE, Floats

from ..corpus import manifest_rows, read_clip
from ..simulator import dsp, household, instruments, scenes
from ..simulator.home import Home
from ..simulator.sounds import pick
from ..simulator.voices import Voice
from ..work_dir import WorkDir
from . import metrics
from .home_recordings import MINUTE, PEOPLE_M, HomeRecorder, HomeRecordings
from .runs import OfflineAgent, defaults
from .tables import table

_MICROPHONES = ("pair", "mono", "pair", "processed")
_PIECE_S = 300
_TWO_HOURS = (
    *("far_talk", "near_talk", "quiet", "chores", "quiet", "quiet", "quiet", "quiet"),
    *("near_talk", "still_talk", "quiet", "chores", "quiet", "quiet", "quiet", "quiet"),
    *("far_talk", "far_talk", "quiet", "chores", "quiet", "quiet", "quiet", "quiet"),
)
"""Five minutes each. Twelve homes make a day with 6 hours of talk and 3 of chores."""
_PIECES = [(scenario if scenario == "quiet" else str(index), scenario) for index, scenario in enumerate(_TWO_HOURS)]
"""The name of each one's recording, and its scenario. All quiet pieces share one recording."""
_THINGS = ("a call", "a call with chores", "a washer", "snoring", "a clock", "a piano", "the satellite's replies")
_THING_MINUTES = 20


def sections(work: WorkDir, split: str, models: Models, count: int) -> Iterator[str]:
    """Yield the tables. The day is heard in half as many homes as `count`, and each thing in a sixth."""
    days = [HomeRecordings(work, f"{split}-day-{n}", partial(_record_day, work, split, n)) for n in range(count // 2)]
    rows = {}
    for name in defaults(models):
        agents = [OfflineAgent(models, name) for _ in days]
        states = [_two_hours(agent, home) for agent, home in zip(agents, days, strict=True)]
        rows[name] = _row(agents, states) | {"hours": str(2 * len(days))}
    yield table("A day without TV", "Model", rows)
    homes = [
        HomeRecordings(work, f"{split}-things-{n}", partial(_record_things, work, split, n))
        for n in range(max(1, count // 6))
    ]
    rows = {}
    for thing in _THINGS:
        agents = [OfflineAgent(models) for _ in homes]
        rows[thing] = _row(agents, [agent.playing(home[thing]) for agent, home in zip(agents, homes, strict=True)])
    yield table("Twenty minutes of one thing", "Sound", rows)


def _row(agents: list[OfflineAgent], states: list[list[bool]]) -> dict[str, float | str]:
    return {
        "false alarms": str(sum(map(metrics.alarms, states))),
        "time on": float(np.mean(states)),
        "learned": f"{sum(bool(agent.learning.profile.places) for agent in agents)} of {len(agents)} homes",
    }


def _two_hours(agent: OfflineAgent, home: HomeRecordings) -> list[bool]:
    return [state for name, _ in _PIECES for state in agent.playing(home[name])]


def _record_day(work: WorkDir, split: str, index: int, rng: Generator) -> Iterator[tuple[str, Floats]]:
    sounds = work.sounds(split)
    home = Home.draw(rng, sounds, _MICROPHONES[index % len(_MICROPHONES)])
    for name, scenario in dict(_PIECES).items():
        yield name, scenes.scene(rng, sounds, home, scenario, _PIECE_S).samples


def _record_things(work: WorkDir, split: str, index: int, rng: Generator) -> Iterator[tuple[str, Floats]]:
    sounds = work.sounds(split)
    recorder = HomeRecorder.of(rng, sounds, Home.draw(rng, sounds, _MICROPHONES[index % len(_MICROPHONES)]))
    room, size = recorder.home.room, _THING_MINUTES * MINUTE

    def from_one_place(sound: Floats) -> Callable[[int], Floats]:
        heard = household.from_one_place(rng, room, sound)
        return lambda since_s: heard[:, since_s * RATE : since_s * RATE + MINUTE]

    call, washer = recorder.talk(PEOPLE_M, still=True), from_one_place(household.washer(rng, size))
    other_call, own_speaker = recorder.talk(PEOPLE_M, still=True), room.response(room.spot(rng, 0.1))

    def replies(_: int) -> Floats:
        reply = recorder.home.loudspeaker.play(Voice.draw(rng, sounds).speak(rng, rng.uniform(3, 12)))
        return dsp.at_level(dsp.filtered(np.pad(reply, (0, MINUTE - len(reply))), own_speaker), 0)

    things = (
        call,
        lambda since_s: (
            other_call(since_s) + 0.3 * (washer(since_s) if index % 2 else household.chores(rng, sounds, room, MINUTE))
        ),
        washer,
        from_one_place(household.repeated(rng, _clip(work, split, "snoring", rng), size)),
        from_one_place(household.repeated(rng, _clip(work, split, "clock-tick", rng), size)),
        from_one_place(instruments.solo(rng, size, "piano")),
        replies,
    )
    for name, sound in zip(_THINGS, things, strict=True):
        yield name, recorder.minutes(_THING_MINUTES, sound)


def _clip(work: WorkDir, split: str, kind: str, rng: Generator) -> Floats:
    """Return one of the corpus's household clips of a kind."""
    paths = [row["path"] for row in manifest_rows(work.corpus, split) if row["path"].startswith(f"household/{kind}/")]
    return read_clip(work.corpus / pick(rng, paths))
