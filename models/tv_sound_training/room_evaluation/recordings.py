"""All that is recorded in one home: lessons, later evenings, and wake words."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from ..datasets import Workshop
from ..files import save_arrays
from ..simulator import dsp, household, people, programmes
from ..simulator.home import FAR_M, NEAR_M, Home
from ..simulator.rooms import Spot
from ..simulator.sounds import Sounds
from ..simulator.voices import Voice
from . import homes

EVENINGS = ("tv", "tv_talk", "far_talk", "near_talk")
WAKES = {"wake_tv": 24, "wake_above": 16, "wake_level": 16, "wake_below": 8, "wake_in_line": 8}
_WORD_ABOVE_TV_DB = {"wake_tv": 0, "wake_above": 6, "wake_level": 0, "wake_below": -6, "wake_in_line": 0}
_LESSON_S, _EVENING_S, _WAKE_S = 120, 50, 5
_PEOPLE_M = (0.5, 4.0)


@dataclass(frozen=True)
class _Studio:
    """Records in one home, in which a fan may run at the same place on every day."""

    rng: Generator
    sounds: Sounds
    home: Home
    fan: Floats
    """A loop of (microphones, samples), in dB of full scale."""

    def record(self, sound: Floats) -> Floats:
        level_dbfs = self.rng.uniform(-48, -26)
        fan = np.take(self.fan, np.arange(sound.shape[1]) + self.rng.integers(RATE), axis=1, mode="wrap")
        return self.home.record(self.rng, sound + fan * dsp.gain(-level_dbfs), level_dbfs, self.rng.uniform(-40, -18))

    def tv(self, seconds: int) -> Floats:
        return self.home.play(programmes.programme(self.rng, self.sounds, seconds * RATE))

    def seat(self, spot: Spot, voice: Voice | None = None) -> people.Person:
        return people.Person.draw(self.rng, voice or Voice.draw(self.rng, self.sounds), self.home.room, spot)

    def talk(self, distances_m: tuple[float, float], seconds: int) -> Floats:
        group = people.gather(self.rng, self.sounds, self.home.room, distances_m, int(self.rng.integers(1, 4)))
        return people.conversation(self.rng, group, seconds * RATE)

    def monologue(self, spot: Spot, seconds: int) -> Floats:
        """Return one person's talk from one seat, recorded a minute at a time."""
        person = [self.seat(spot)]
        return np.hstack([self.record(people.conversation(self.rng, person, 60 * RATE)) for _ in range(seconds // 60)])

    def wakes(self) -> Iterator[tuple[str, Floats]]:
        """Yield (clips, microphones, samples): over the TV, a word ends 0-1.5 s before the end; a chime may follow."""
        rng, room, size = self.rng, self.home.room, _WAKE_S * RATE
        bed = self.tv(_LESSON_S)
        seats = [self.seat(room.spot(rng, dsp.log_uniform(rng, *_PEOPLE_M))) for _ in range(4)]
        in_line = [self.seat(homes.in_line(rng, self.home)) for _ in range(2)]
        for name, count in WAKES.items():
            phrases = [Voice.draw(rng, self.sounds).speak(rng, rng.uniform(0.5, 0.8)) for _ in range(count)]
            if name == "wake_tv":
                spaced = np.hstack([np.pad(phrase, (0, 2 * RATE - len(phrase))) for phrase in phrases])
                words = np.split(self.home.play(np.tile(spaced, (2, 1))), count, axis=1)
            else:
                group = in_line if name == "wake_in_line" else seats
                words = [group[turn % len(group)].utter(rng, phrase) for turn, phrase in enumerate(phrases)]
            clips = []
            for phrase, word in zip(phrases, words, strict=True):
                start, end = rng.integers(bed.shape[1] - size), size - int(rng.uniform(0, 1.5) * RATE)
                clip = bed[:, start : start + size].copy()
                dsp.add(clip, dsp.at_level(word, _WORD_ABOVE_TV_DB[name]), end - len(phrase))
                if rng.random() < 0.8:
                    chime = homes.chime(rng, self.home, seats[0].pose(0)) * dsp.gain(rng.uniform(-3, 18))
                    dsp.add(clip, chime, end + int(rng.uniform(0.03, 0.5) * RATE))
                clips.append(self.record(clip))
            yield name, np.stack(clips)


def folder(workshop: Workshop, split: str, kind: str, index: int) -> Path:
    """Return the folder with one home's 16-bit recordings, and simulate them if they are missing."""
    path = workshop.work / f"seed-{workshop.seed}" / "room" / f"{split}-{kind}-{index}"
    if not path.exists():
        rng, sounds = workshop.rng("room", path.name), workshop.sounds(split)
        recordings = _record(rng, sounds, homes.draw(rng, sounds, workshop.corpus, kind, index), extras=kind == "pair")
        save_arrays(path, {name: np.round(sound * 32768).astype(np.int16) for name, sound in recordings})
    return path


def read(path: Path, name: str) -> Floats:
    """Return one recording of a folder, as (..., microphones, samples)."""
    sound: Floats = np.load(path / f"{name}.npy").astype(np.float32) / 32768
    return sound


def _record(rng: Generator, sounds: Sounds, home: Home, *, extras: bool) -> Iterator[tuple[str, Floats]]:
    fan = household.fan(rng, home.room, 11 * RATE) * dsp.gain(rng.uniform(-75, -58))
    studio = _Studio(rng, sounds, home, fan * (rng.random() < 0.5))
    yield "lesson", studio.record(studio.tv(_LESSON_S))
    yield "not_tv", studio.record(studio.talk(_PEOPLE_M, 60))
    later = replace(studio, home=homes.warmer(home))
    yield "tv", later.record(later.tv(_EVENING_S))
    yield (
        "tv_talk",
        later.record(later.tv(_EVENING_S) + later.talk(_PEOPLE_M, _EVENING_S) * dsp.gain(rng.uniform(-6, 6))),
    )
    yield "far_talk", later.record(later.talk(FAR_M, _EVENING_S))
    yield "near_talk", later.record(later.talk(NEAR_M, _EVENING_S))
    yield from later.wakes()
    if extras:
        yield "more_tv", studio.record(studio.tv(2 * _LESSON_S))
        yield "seated", studio.monologue(home.room.spot(rng, rng.uniform(1, 3)), 240)
        moved = replace(later, home=replace(later.home, tv_spot=home.room.spot(rng, dsp.log_uniform(rng, 1, 4))))
        yield "moved", moved.record(moved.tv(_LESSON_S + _EVENING_S))
