"""Labelled recordings of a home."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp, household, instruments, people, programmes
from .home import FAR_M, NEAR_M, Home
from .sounds import Sounds, pick

SCENARIOS = {
    "tv": 0.36,
    "tv_talk": 0.1,
    "far_talk": 0.22,
    "near_talk": 0.16,
    "chores": 0.12,
    "live_music": 0.03,
    "quiet": 0.01,
}
"""Each with its share of the short training scenes. Longer ones add `still_talk`, a call from one chair."""
MEDIA_SCENARIOS = ("tv", "tv_talk")
SOURCES = ("tv", "person", "chores", "music", "speech")
"""The music is the TV's, and the speech anyone's. Live music counts among the chores."""
_AUDIBLE_SHARES = np.array([0.15, 0.15, 0.15, 0.15, 0.7])
"""Of a second's power, for each of `SOURCES`. Speech counts only where little else is heard."""


@dataclass(frozen=True)
class Scene:
    """A recording and its truth."""

    samples: Floats
    """(microphones, samples)"""
    playing: Floats
    """For each second, 1 while the TV is on, its pauses included."""
    audible: Floats
    """For each second and each of `SOURCES`, 1 if it stands out of the rest."""


def scene(
    rng: Generator,
    sounds: Sounds,
    home: Home,
    scenario: str,
    seconds: int,
    tv_span_s: tuple[int, int] | None = None,
    pause_at_s: int | None = None,
) -> Scene:
    """Record one of `SCENARIOS`. The TV plays throughout or within a span, and may fall silent once for 5 s."""
    size = seconds * RATE
    tv, talk, chores = np.zeros((3, len(home.microphones.responses), size), np.float32)
    stems = np.zeros((4, size), np.float32)
    playing = np.zeros(seconds, np.float32)
    if scenario in MEDIA_SCENARIOS:
        start, stop = tv_span_s or (0, seconds)
        playing[start:stop] = 1
        # Bare speech from a full-range loudspeaker is a person to any listener; calling it TV would teach false alarms.
        genres = programmes.PRODUCED if home.loudspeaker.kind in ("soundbar", "hifi") else programmes.GENRES
        stems[:, start * RATE : stop * RATE] = programmes.stems(rng, sounds, (stop - start) * RATE, genres)
        if pause_at_s is not None:
            stems[:, pause_at_s * RATE : (pause_at_s + 5) * RATE] = 0
        tv = home.play(stems[:2])
    if scenario.endswith("talk"):
        distances_m = {"far_talk": FAR_M, "near_talk": NEAR_M}.get(scenario, (0.5, FAR_M[1]))
        group = people.gather(rng, sounds, home.room, distances_m, dsp.choose(rng, {1: 4, 2: 3, 3: 2, 5: 1}))
        if scenario == "still_talk":
            group = [group[0].keeping_still(rng)]
        talk = people.conversation(rng, group, size)
        if scenario == "tv_talk":
            talk *= dsp.gain(rng.uniform(-6, 6))
    if scenario == "live_music":
        chores = household.from_one_place(rng, home.room, instruments.solo(rng, size))
    elif scenario == "chores" or (scenario != "quiet" and rng.random() < 0.33):
        chores = _chores(rng, sounds, home, size)
        chores *= dsp.gain(0 if scenario == "chores" else rng.uniform(-22, 2))
    level_dbfs, noise_db = rng.uniform(-60, -15), rng.uniform(-48, -8) if rng.random() < 0.85 else rng.uniform(-8, 3)
    tv_power, talk_power, chores_power, whole, music, speech = (
        np.square(part[0]).reshape(seconds, RATE).mean(axis=1)
        for part in (tv, talk, chores, stems, stems[2:], stems[3:])
    )
    music, speech = (tv_power * part / (whole + 1e-9) for part in (music, speech))
    powers = np.column_stack([tv_power, talk_power, chores_power, music, speech + talk_power])
    total = powers[:, :3].sum(axis=1, keepdims=True) + dsp.gain(2 * noise_db)
    audible = (powers > _AUDIBLE_SHARES * total).astype(np.float32)
    sound = tv + talk + chores
    if rng.random() < 0.5:
        sound += household.fan(rng, home.room, size) * dsp.gain(noise_db)
        noise_db -= 10
    return Scene(home.record(rng, sound, level_dbfs, noise_db), playing, audible)


def _chores(rng: Generator, sounds: Sounds, home: Home, size: int) -> Floats:
    """Return work about the house or, as often, something that keeps its place as well as a TV does."""
    match dsp.choose(rng, {"work": 0.5, "repeated": 0.3 * bool(sounds.household), "washer": 0.13, "solo": 0.07}):
        case "repeated":
            sound = household.repeated(rng, pick(rng, sounds.household), size)
        case "washer":
            sound = household.washer(rng, size)
        case "solo":
            sound = instruments.solo(rng, size)
        case _:
            return household.chores(rng, sounds, home.room, size)
    return household.from_one_place(rng, home.room, sound)
