"""Impulse responses from a source to the microphones, in simulated and in measured rooms."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyroomacoustics
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft

from tv_sound_agent.features import RATE, Floats

from . import dsp

Points = NDArray[Any]
"""Metres, with x, y and z on the last axis."""

_SOUND_M_PER_S = 343
_OVERSAMPLING = 8
_TAIL_RAYS_PER_S = 9000
_CROSSOVER_HZ = 1800
"""Below it sources radiate almost evenly; above it they beam, and the room decays faster."""


@dataclass(frozen=True)
class Spot:
    """A place in a room. Sources near it share its reverberation, which changes smoothly as they move."""

    position: Points
    distance_m: float
    seed: int


class RoomAcoustics(Protocol):
    """Where the sound travels."""

    def spot(self, rng: Generator, distance_m: float) -> Spot:
        """Return a place at about this distance from the microphones."""

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return (microphones, taps) for a source moved from a spot, and turned away from the microphones."""


def array(microphones: int, spacing_m: float) -> Points:
    """Return one microphone, a pair or a square about the origin, with the widest pair first."""
    corners = np.array([[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0]])
    return np.asarray(corners[:microphones] * spacing_m / 2)


@dataclass(frozen=True)
class ShoeboxRoom:
    """Early reflections by image sources, then a diffuse tail of rays in random directions."""

    size_m: Points
    reverberation_s: float
    treble_decay: float
    """The reverberation time above the crossover, as a share of that below it."""
    microphones: Points
    celsius: float = 20.0
    _images: dict[int, tuple[Points, Points, Points]] = field(default_factory=dict, repr=False)

    @classmethod
    def draw(cls, rng: Generator, microphones: Points) -> ShoeboxRoom:
        """Draw a room, and put the array in it, often by a wall."""
        size = np.array([rng.uniform(3, 8.5), rng.uniform(2.8, 6), rng.uniform(2.3, 3.2)])
        centre = np.append(0.15 + rng.beta(0.6, 0.6, 2) * (size[:2] - 0.3), rng.uniform(0.5, 1.6))
        angle = rng.uniform(0, 2 * np.pi)
        turn = np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])
        return cls(size, dsp.log_uniform(rng, 0.18, 0.85), rng.uniform(0.6, 1), centre + microphones @ turn)

    def spot(self, rng: Generator, distance_m: float) -> Spot:
        """Return the place nearest to this distance, among some at the height of a mouth or a TV."""
        centre = self.microphones.mean(axis=0)
        around = centre + distance_m * _directions(rng, 60) * [1, 1, 0.5]
        places = np.clip(around, [0.25, 0.25, 0.6], [*(self.size_m[:2] - 0.25), 1.8])
        distances = np.linalg.norm(places - centre, axis=1)
        best = np.abs(distances - distance_m).argmin()
        return Spot(places[best], float(distances[best]), int(rng.integers(2**62)))

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return (microphones, taps), scaled so that the direct sound from 1 m is 1."""
        offset = np.zeros(3) if offset_m is None else offset_m
        centre = self.microphones.mean(axis=0)
        rng, volume = np.random.default_rng(spot.seed), self.size_m.prod()
        mixing_m = spot.distance_m + 1.6 * volume ** (1 / 3)

        images, mirrors, damping = self._image_sources(spot)
        early = np.linalg.norm(images - centre, axis=1) < mixing_m
        images, mirrors = images[early] + mirrors[early] * offset, mirrors[early]
        early_m = np.linalg.norm(images - self.microphones[:, None], axis=2).clip(0.1)
        early_leaving = (centre - images) * mirrors / early_m[0, :, None]

        length_s = 0.8 * self.reverberation_s
        rays = int(_TAIL_RAYS_PER_S * length_s)
        path_m, leaving = mixing_m + rng.random(rays) * length_s * _SOUND_M_PER_S, _directions(rng, rays)
        late_m = path_m - (self.microphones - centre) @ _directions(rng, rays).T - leaving @ offset
        late = rng.standard_normal(rays) * np.sqrt(4 * np.pi * _SOUND_M_PER_S / volume / _TAIL_RAYS_PER_S)
        late *= np.exp(-dsp.DECAY_60_DB * path_m / _SOUND_M_PER_S / self.reverberation_s)

        paths_m = np.hstack([early_m, late_m])
        bass = np.hstack([damping[early] / early_m, np.tile(late, (len(late_m), 1))])
        facing = np.arctan2(*(centre - spot.position)[1::-1]) + turn_rad
        ahead = np.vstack([early_leaving, leaving]) @ [np.cos(facing), np.sin(facing), 0]
        faster = np.exp(
            -dsp.DECAY_60_DB * paths_m[0] / _SOUND_M_PER_S / self.reverberation_s * (1 / self.treble_decay - 1)
        )
        treble = bass * (0.68 + 0.42 * ahead) * faster
        sound_m_per_s = 331.3 + 0.606 * self.celsius
        return _render(paths_m / sound_m_per_s, bass * (0.9 + 0.1 * ahead), treble)

    def _image_sources(self, spot: Spot) -> tuple[Points, Points, Points]:
        """Return the images' places, the sign of each one's mirroring along each axis, and their damping."""
        if spot.seed not in self._images:
            area = 2 * (self.size_m @ np.roll(self.size_m, 1))
            absorption = 1 - np.exp(-0.161 * self.size_m.prod() / area / self.reverberation_s)  # Eyring's formula
            box = pyroomacoustics.ShoeBox(
                self.size_m, RATE, materials=pyroomacoustics.Material(absorption), max_order=4
            )
            box.add_source(np.clip(spot.position, 0.05, self.size_m - 0.05)).add_microphone(self.microphones[0])
            box.image_source_model()
            source = box.sources[0]
            self._images[spot.seed] = source.images.T, 1 - 2 * (source.orders_xyz.T % 2), source.damping[0]
        return self._images[spot.seed]


@dataclass(frozen=True)
class MeasuredRoom:
    """A room known by a few measured responses."""

    responses: Sequence[Floats]
    microphones: int

    def spot(self, rng: Generator, distance_m: float) -> Spot:
        """Return one of the measured places, whatever the distance."""
        return Spot(np.zeros(3), float("nan"), int(rng.integers(2**62)))

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return (microphones, taps). A move shifts each 10 ms as if it had left the source in a random direction."""
        response = self.responses[spot.seed % len(self.responses)][: self.microphones]
        if offset_m is None:
            return response
        taps = np.arange(response.shape[1])
        shifts = (
            _directions(np.random.default_rng(spot.seed), len(taps) // dsp.STEP + 2) @ offset_m / _SOUND_M_PER_S * RATE
        )
        times = taps + np.interp(taps / dsp.STEP, np.arange(len(shifts)), shifts - shifts[0])
        padded = fft.next_fast_len(len(taps), real=True)
        fine = fft.irfft(fft.rfft(response, padded), padded * _OVERSAMPLING) * _OVERSAMPLING
        return np.asarray(fine.take(np.round(times * _OVERSAMPLING).astype(int), axis=1, mode="clip"), np.float32)


def without_colour(response: Floats) -> Floats:
    """Take the measuring loudspeaker's broad colour out of a room response, since people will speak through it."""
    return dsp.filtered(response, dsp.filter_of(np.clip(-dsp.curve_of(response, 1), -20, 20) + dsp.high_pass(40, 2)))


def spatialised(rng: Generator, mono: Floats) -> Floats:
    """Turn (1, samples) into a pair as the SLST paper does: a true direct path, then random, decaying reflections."""
    reflections, reverberation_s = 200, rng.uniform(0.1, 0.4)
    after_s = np.append(0, rng.uniform(0.002, reverberation_s, reflections))
    delays_s = after_s + array(2, rng.uniform(0.04, 0.1)) @ _directions(rng, reflections + 1).T / _SOUND_M_PER_S
    gains = np.append(1, rng.normal(0, 0.12, reflections)) * np.exp(-dsp.DECAY_60_DB * after_s / reverberation_s)
    return dsp.filtered(mono, _render(delays_s, np.tile(gains, (2, 1)), np.tile(gains, (2, 1))))


def _directions(rng: Generator, count: int) -> Points:
    vectors = rng.standard_normal((count, 3))
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _render(delays_s: Points, bass: Points, treble: Points) -> Floats:
    """Turn (microphones, paths) of delays and gains into responses, with delays exact to an eighth of a sample."""
    slots = np.round((delays_s - delays_s.min()) * RATE * _OVERSAMPLING).astype(int) + 32 * _OVERSAMPLING
    taps = fft.next_fast_len(slots.max() // _OVERSAMPLING + 64, real=True)
    fine = np.zeros((2, len(slots), taps * _OVERSAMPLING), np.float32)
    for band, gains in zip(fine, (bass, treble), strict=True):
        np.add.at(band, (np.arange(len(slots))[:, None], slots), gains.astype(np.float32))
    low, high = fft.rfft(fine)[..., : taps // 2 + 1]
    hz = fft.rfftfreq(taps, 1 / RATE)
    share = 1 / (1 + (hz / _CROSSOVER_HZ) ** 2)
    # Image sources all have one sign, so they pile up at 0 Hz as no real room does.
    response: Floats = fft.irfft((share * low + (1 - share) * high) * 1j * hz / (1j * hz + 60), taps).astype(np.float32)
    return response
