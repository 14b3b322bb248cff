"""People in the room, who overlap, laugh, sing, turn and walk."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp
from .rooms import Room, Spot
from .sounds import Sounds
from .voices import Voice

_POSES = 3


@dataclass(frozen=True)
class Person:
    """A voice at a spot, whose head keeps moving between a few poses."""

    voice: Voice
    spot: Spot
    poses: list[Floats]
    """The response to the microphones in each pose."""
    breath: float
    """The strength of the puffs of air that reach a close microphone."""

    @classmethod
    def draw(cls, rng: Generator, voice: Voice, room: Room, spot: Spot, *, walking: bool = False) -> "Person":
        """Seat a person, anything from very still to restless, or let one pace about."""
        sway_m = 0.4 if walking else dsp.log_uniform(rng, 0.004, 0.08) * min(1, spot.distance_m)
        turn = rng.normal(0, 0.4 if spot.distance_m < 1 else 1.3)
        colour = dsp.ripple(rng, 1.2, 1) + dsp.peak(130, rng.uniform(-3, 8 if spot.distance_m < 0.6 else 4), 1)
        poses = [
            room.response(spot, rng.normal(0, sway_m, 3) * [1, 1, 0.3], turn + rng.normal(0, min(1, 6 * sway_m)))
            for _ in range(_POSES)
        ]
        poses = [dsp.filtered(pose, dsp.filter_of(colour)) for pose in poses]
        breath = dsp.gain(rng.uniform(-25, 0)) if spot.distance_m < 0.6 and rng.random() < 0.5 else 0
        return cls(voice, spot, [pose / float(np.linalg.norm(pose[0])) for pose in poses], breath)

    def utter(self, rng: Generator, phrase: Floats) -> Floats:
        """Return a phrase as it reaches the microphones, (microphones, samples)."""
        first, second = (self.poses[index] for index in rng.permutation(_POSES)[:2])
        share = np.linspace(0, 1, len(phrase), dtype=np.float32)
        heard = np.zeros((len(first), len(phrase) + max(first.shape[1], second.shape[1])), np.float32)
        dsp.add(heard, dsp.convolve(phrase * (1 - share), first), 0)
        dsp.add(heard, dsp.convolve(phrase * share, second), 0)
        for _ in range(rng.poisson(len(phrase) / RATE) if self.breath else 0):
            puff = dsp.noise(rng, dsp.low_pass(rng.uniform(40, 150), 2), len(heard), int(rng.uniform(600, 2500)))
            dsp.add(heard, dsp.faded(puff, 0.03) * self.breath, int(rng.integers(len(phrase))))
        return heard


def gather(rng: Generator, sounds: Sounds, room: Room, distances_m: tuple[float, float], count: int) -> list[Person]:
    """Place some people in a room."""
    spots = [room.spot(rng, dsp.log_uniform(rng, *distances_m)) for _ in range(count)]
    return [
        Person.draw(rng, Voice.draw(rng, sounds), room, spot, walking=spot.distance_m > 1.2 and rng.random() < 0.15)
        for spot in spots
    ]


def conversation(rng: Generator, people: list[Person], size: int) -> Floats:
    """Return (microphones, size) of talk at 0 dB, anything from odd remarks to a dinner party."""
    track = np.zeros((len(people[0].poses[0]), size), np.float32)
    gap_s, singing = dsp.log_uniform(rng, 0.12, 1.8), rng.random() < 0.04
    loudness_db = rng.normal(0, 3, len(people))
    for _ in range(rng.integers(1, len(people)) if len(people) > 2 else 1):
        start = int(rng.uniform(-0.3, 0.3) * RATE)
        while start < size:
            turn, seconds = int(rng.integers(len(people))), dsp.log_uniform(rng, 0.3, 5)
            voice = people[turn].voice
            phrase = (voice.sing if singing else voice.laugh if rng.random() < 0.1 else voice.speak)(rng, seconds)
            swell_db = rng.uniform(0, 4) * dsp.wander(rng, len(phrase) // dsp.STEP, 60) + rng.normal(0, 2.5)
            dsp.add(track, people[turn].utter(rng, dsp.with_gains(phrase, swell_db + loudness_db[turn])), start)
            overlap_s = rng.uniform(0, 0.6) * seconds if len(people) > 1 and rng.random() < 0.25 else 0
            start += len(phrase) + int((min(rng.exponential(gap_s), 4) - overlap_s) * RATE)
    return dsp.at_level(track, 0)
