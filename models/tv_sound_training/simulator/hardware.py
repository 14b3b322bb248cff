"""Loudspeakers and microphones."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import Floats

from . import dsp
from .processing import Processing, suppress_noise
from .sounds import Sounds, pick


class _LoudspeakerKind(NamedTuple):
    """One kind of loudspeaker: its share of homes, the range of its bass cut-off, its unevenness and stereo width."""

    share: float
    corner_hz: tuple[float, float]
    ripple_db: float
    width_m: float


LOUDSPEAKERS = {
    "tv": _LoudspeakerKind(0.42, (130, 380), 4.0, 0.8),
    "soundbar": _LoudspeakerKind(0.14, (60, 170), 2.5, 0.7),
    "laptop": _LoudspeakerKind(0.20, (260, 650), 4.5, 0.25),
    "phone": _LoudspeakerKind(0.09, (450, 1000), 4.5, 0.0),
    "hifi": _LoudspeakerKind(0.05, (40, 80), 1.5, 1.6),
    "measured": _LoudspeakerKind(0.10, (100, 250), 1.5, 0.0),
}
MICROPHONES = {"mono": 1, "processed": 1, "pair": 2, "processed_pair": 2, "square": 4}


@dataclass(frozen=True)
class Loudspeaker:
    """A loudspeaker's response, its distortion, and the distance between its left and right drivers."""

    kind: str
    response: Floats
    drive: float
    width_m: float

    @classmethod
    def draw(cls, rng: Generator, sounds: Sounds, kind: str | None = None) -> Loudspeaker:
        """Draw one of `LOUDSPEAKERS`."""
        kind = kind or dsp.choose(rng, {name: build.share for name, build in LOUDSPEAKERS.items()})
        build = LOUDSPEAKERS[kind]
        corner_hz, depth_db = dsp.log_uniform(rng, *build.corner_hz), build.ripple_db * rng.uniform(0.4, 1.2)
        curve = dsp.high_pass(corner_hz, rng.uniform(2, 6)) + dsp.peak(1.25 * corner_hz, rng.uniform(0, 6), 0.3)
        curve += dsp.ripple(rng, 0.8 * depth_db, 1.2) + dsp.ripple(rng, 0.7 * depth_db, 5) * (dsp.CURVE_HZ > 300)
        curve += rng.normal(0.5, 1.5) * np.maximum(dsp.OCTAVES, -1)
        if rng.random() < 0.3:  # drivers that face down or back
            curve += dsp.low_pass(dsp.log_uniform(rng, 1500, 6000), rng.uniform(0.7, 2))
        if kind == "soundbar" and rng.random() < 0.4:  # a subwoofer
            curve = np.maximum(curve, dsp.high_pass(40, 4) + dsp.low_pass(110, 3) + rng.uniform(-3, 8))
        response = dsp.filter_of(curve)
        if kind == "measured" and sounds.loudspeakers:
            response = dsp.convolve(response, pick(rng, sounds.loudspeakers))
        drive = dsp.log_uniform(rng, 0.02, 0.5 if corner_hz > 130 else 0.1)
        return cls(kind, response, drive, build.width_m * rng.uniform(0.7, 1.3))

    def play(self, programme: Floats) -> Floats:
        """Return what leaves the drivers for a programme at 0 dB."""
        bent = np.tanh(self.drive * programme)
        return dsp.filtered((bent + 0.15 * bent * bent) / self.drive, self.response)


@dataclass(frozen=True)
class Microphones:
    """The capsules of an array, and what the board does to their signal."""

    kind: str
    responses: Floats
    hiss_dbfs: float
    processing: Processing | None = None

    @classmethod
    def draw(cls, rng: Generator, sounds: Sounds, kind: str) -> Microphones:
        """Draw one of `MICROPHONES`."""
        corner_hz = rng.uniform(80, 170) if rng.random() < 0.15 else dsp.log_uniform(rng, 15, 90)
        curve = dsp.high_pass(corner_hz, rng.uniform(1, 3)) + dsp.ripple(rng, rng.uniform(0.5, 2.5), 1)
        curve += dsp.ripple(rng, rng.uniform(0.2, 1.5), 4) + rng.normal(0, 1.2) * np.maximum(dsp.OCTAVES, -2)
        curve += dsp.peak(rng.uniform(2500, 7000), rng.normal(1, 4), 0.5)
        if rng.random() < 0.15:
            curve += dsp.low_pass(rng.uniform(3500, 7500), rng.uniform(2, 12))
        if sounds.microphones and rng.random() < 0.15:  # vintage ones, so at half their colour
            curve += dsp.curve_of(pick(rng, sounds.microphones), 0.1).clip(-12, 12) / 2
        responses = [dsp.filter_of(curve + dsp.ripple(rng, 0.5, 0.5)) for _ in range(MICROPHONES[kind])]
        processing = Processing.draw(rng) if kind.startswith("processed") else None
        return cls(kind, np.stack(responses), rng.uniform(-98, -76), processing)

    def record(self, rng: Generator, sound: Floats) -> Floats:
        """Return the 16-bit recording of (microphones, samples) given in full-scale units."""
        sound = dsp.filtered(sound, self.responses / float(np.linalg.norm(self.responses[0])))
        sound += rng.standard_normal(sound.shape, np.float32) * dsp.gain(self.hiss_dbfs)
        if self.processing:
            sound = self.processing.apply(rng, sound)
        return np.asarray(np.round(np.clip(sound, -1, 1) * 32767) / 32768, np.float32)


def as_two_copies(rng: Generator, mono: Floats) -> Floats:
    """Turn (1, samples) into two processed copies, as some boards give. Their differences say nothing of place."""
    twin = dsp.filtered(mono, dsp.filter_of(dsp.ripple(rng, rng.uniform(0, 2), 1)))
    if rng.random() < 0.5:
        twin = suppress_noise(twin, rng.uniform(3, 20))
    twin += rng.standard_normal(twin.shape, np.float32) * (float(twin.std()) * dsp.gain(rng.uniform(-60, -25)))
    return np.vstack([mono, twin])
