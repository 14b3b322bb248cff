"""People in the room, who overlap, laugh, sing, turn and walk."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp
from .rooms import Points, RoomAcoustics, Spot
from .sounds import Sounds
from .voices import Voice

_SWAY_PERIODS_S = np.geomspace(1.5, 50, 6)
"""From a nod to a change of posture. The slower a movement, the wider it is."""
_POSE_EVERY_S = 1.5
_POSTURE_SHIFT = (0.03, 0.03, 0.01, 0.2)
"""The deviation of a posture, in metres along x, y and z, and in radians of turn."""


@dataclass(frozen=True)
class Person:
    """A voice at a spot, whose head drifts and turns, and never comes back to quite the same pose."""

    voice: Voice
    room: RoomAcoustics
    spot: Spot
    turn_rad: float
    sways: Points
    """(periods, 4) of complex amplitudes: metres along x, y and z, and radians of turn."""
    pace: Points
    """(periods,) in radians a second."""
    colour: Floats
    """An impulse response: this person's own frequency response."""
    breath: float
    """The strength of the puffs of air that reach a close microphone."""
    posture_s: float = np.inf
    """The time between changes of posture."""

    @classmethod
    def draw(cls, rng: Generator, voice: Voice, room: RoomAcoustics, spot: Spot, *, walking: bool = False) -> Person:
        """Seat a person, anything from very still to restless, or let one pace about."""
        sway_m = 0.4 if walking else np.fmin(dsp.log_uniform(rng, 0.006, 0.08), 0.1 * spot.distance_m)
        periods_s = _SWAY_PERIODS_S * rng.uniform(0.7, 1.4, len(_SWAY_PERIODS_S))
        sways = rng.normal(0, np.sqrt(periods_s / periods_s.sum())[:, None], (2, len(periods_s), 4))
        sways *= [sway_m, sway_m, 0.3 * sway_m, min(1, 6 * sway_m)]
        turn = rng.normal(0, 0.4 if spot.distance_m < 1 else 1.3)
        colour = dsp.ripple(rng, 1.2, 1) + dsp.peak(130, rng.uniform(-3, 8 if spot.distance_m < 0.6 else 4), 1)
        breath = dsp.gain(rng.uniform(-25, 0)) if spot.distance_m < 0.6 and rng.random() < 0.5 else 0
        pace = 2 * np.pi / periods_s
        return cls(voice, room, spot, turn, sways[0] + 1j * sways[1], pace, dsp.filter_of(colour), breath)

    def keeping_still(self, rng: Generator) -> Person:
        """Return this person on a long call: within millimetres of one pose, and then shifting to another."""
        sways = self.sways * dsp.log_uniform(rng, 0.002, 0.008) / np.linalg.norm(self.sways[:, 0].real)
        return replace(self, sways=sways, posture_s=rng.uniform(30, 90))

    def pose(self, time_s: float) -> Floats:
        """Return the response to the microphones at some moment, with a gain of 0 dB."""
        sway = (np.exp(1j * self.pace * time_s) @ self.sways).real
        if np.isfinite(self.posture_s):
            posture = np.random.default_rng([self.spot.seed, int(time_s / self.posture_s + 1 + self.pace[0])])
            sway += posture.normal(0, _POSTURE_SHIFT)
        response = dsp.filtered(self.room.response(self.spot, sway[:3], self.turn_rad + sway[3]), self.colour)
        return response / float(np.linalg.norm(response[0]))

    def utter(self, rng: Generator, phrase: Floats, start_s: float | None = None) -> Floats:
        """Return a phrase as it reaches the microphones, (microphones, samples). It starts at any time, unless told."""
        start_s = rng.uniform(0, 3600) if start_s is None else start_s
        knots, apart = np.linspace(0, len(phrase), 2 + int(len(phrase) / RATE / _POSE_EVERY_S), retstep=True)
        poses = [self.pose(start_s + knot / RATE) for knot in knots]
        heard = np.zeros((len(poses[0]), len(phrase) + max(pose.shape[1] for pose in poses)), np.float32)
        for knot, pose in zip(knots, poses, strict=True):
            near = np.arange(max(0, int(knot - apart)), min(len(phrase), int(knot + apart)))
            share = (1 - np.abs(near - knot) / apart).astype(np.float32)
            dsp.add(heard, dsp.convolve(phrase[near] * share, pose), int(near[0]))
        for _ in range(rng.poisson(len(phrase) / RATE) if self.breath else 0):
            puff = dsp.noise(rng, dsp.low_pass(rng.uniform(40, 150), 2), len(heard), int(rng.uniform(600, 2500)))
            dsp.add(heard, dsp.faded(puff, 0.03) * self.breath, int(rng.integers(len(phrase))))
        return heard


def gather(
    rng: Generator, sounds: Sounds, room: RoomAcoustics, distances_m: tuple[float, float], count: int
) -> list[Person]:
    """Place some people in a room."""
    spots = [room.spot(rng, dsp.log_uniform(rng, *distances_m)) for _ in range(count)]
    return [
        Person.draw(rng, Voice.draw(rng, sounds), room, spot, walking=spot.distance_m > 1.2 and rng.random() < 0.15)
        for spot in spots
    ]


def conversation(rng: Generator, people: list[Person], size: int, since_s: float = 0) -> Floats:
    """Return (microphones, size) of talk at 0 dB, anything from odd remarks to a dinner party.

    The people have been moving for `since_s` before it starts.
    """
    track = np.zeros((len(people[0].pose(0)), size), np.float32)
    gap_s, singing = dsp.log_uniform(rng, 0.12, 1.8), rng.random() < 0.04
    loudness_db = rng.normal(0, 3, len(people))
    for _ in range(rng.integers(1, len(people)) if len(people) > 2 else 1):
        start = int(rng.uniform(-0.3, 0.3) * RATE)
        while start < size:
            turn, seconds = int(rng.integers(len(people))), dsp.log_uniform(rng, 0.3, 5)
            voice = people[turn].voice
            phrase = (voice.sing if singing else voice.laugh if rng.random() < 0.1 else voice.speak)(rng, seconds)
            swell_db = rng.uniform(0, 4) * dsp.wander(rng, len(phrase) // dsp.STEP, 60) + rng.normal(0, 2.5)
            phrase = dsp.with_gains(phrase, swell_db + loudness_db[turn])
            dsp.add(track, people[turn].utter(rng, phrase, since_s + start / RATE), start)
            overlap_s = rng.uniform(0, 0.6) * seconds if len(people) > 1 and rng.random() < 0.25 else 0
            start += len(phrase) + int((min(rng.exponential(gap_s), 4) - overlap_s) * RATE)
    return dsp.at_level(track, 0)
