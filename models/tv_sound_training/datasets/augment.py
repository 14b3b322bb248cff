"""Makes new clips from stored ones, in the mel domain, where that is a hundred times cheaper than simulating."""

from typing import Any

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors import timbre
from tv_sound_agent.features import FFT_SIZE, FRAMES, RATE, Floats

from ..files import Arrays
from ..simulator.hardware import Loudspeaker
from ..simulator.scenes import SOURCES
from ..simulator.sounds import Sounds, pick
from .front_end import band_powers

_PERSON = SOURCES.index("person")
_REPLAYED = [SOURCES.index(name) for name in ("person", "tv", "chores", "music", "speech")]
"""The order of the `audible` flags for talk that is replayed through a loudspeaker: the person becomes the TV."""
_BANDS = np.arange(timbre.BANDS)
_BAND_HZ = timbre.FILTERS.argmax(axis=0) * RATE / FFT_SIZE
COLOUR_KNOTS = np.maximum(0, 1 - np.abs(np.linspace(0, 9, timbre.BANDS) - np.arange(10)[:, None]))
"""(10, BANDS) of triangles. Random weights on them give a smooth frequency response."""


class Augmenter:
    """Draws stored clips, and changes each at random: it is stretched, mixed with others and filtered."""

    def __init__(self, rng: Generator, clips: Arrays) -> None:
        self._rng, self._clips = rng, clips
        live, spoken = clips["media"] == 0, clips["audible"][..., _PERSON].sum(axis=1)
        self._media, self._live = np.flatnonzero(~live), np.flatnonzero(live)
        self._talk, self._chores = np.flatnonzero(live & (spoken > 2)), np.flatnonzero(live & (spoken == 0))

    def draw(self, *, media: bool) -> tuple[Floats, Floats]:
        """Return a clip's band powers and its `audible` flags."""
        rng = self._rng
        if replayed := media and rng.random() < 0.1:
            # The same talk then appears in both classes, so that only the loudspeaker can tell them apart.
            bands, audible = self._clip(self._talk)
            bands, audible = _at_unit_power(bands * _small_loudspeaker(rng)), audible[:, _REPLAYED]
        else:
            bands, audible = self._clip(self._media if media else self._live)
        if replayed or rng.random() < 0.4:
            bands += self._clip(self._chores)[0] * 10 ** rng.uniform(-3.5, -0.7)
        if rng.random() < 0.15:
            talk, spoken = self._clip(self._talk)
            bands, audible = bands + talk * 10 ** rng.uniform(-0.8, 0.2), np.maximum(audible, spoken)
        colour = rng.normal(0, 0.4, len(COLOUR_KNOTS)) @ COLOUR_KNOTS + rng.normal(0, 0.2, timbre.BANDS)
        if rng.random() < 0.1:  # a microphone that cuts the bass
            colour -= np.log1p((rng.uniform(100, 350) / _BAND_HZ) ** rng.uniform(4, 10))
        return bands * np.exp(colour, dtype=np.float32), audible

    def _clip(self, rows: Any) -> tuple[Floats, Floats]:
        """Return one of these clips, stretched a little in time and in frequency."""
        rng, row = self._rng, self._rng.choice(rows)
        log_bands = self._clips["log_bands"][row].reshape(-1, timbre.BANDS)
        middle = len(log_bands) // 2
        times = middle + rng.uniform(-16, 16) + rng.uniform(0.9, 1.1) * np.arange(-middle, middle)
        sources = np.minimum(_BANDS * rng.uniform(0.93, 1.07), _BANDS[-1])
        warp = np.maximum(0, 1 - np.abs(sources - _BANDS[:, None])).astype(np.float32)
        bands = band_powers(log_bands.take(times.astype(int), axis=0, mode="wrap")) @ warp
        return _at_unit_power(bands.reshape(-1, FRAMES, timbre.BANDS)), self._clips["audible"][row]


def _at_unit_power(bands: Floats) -> Floats:
    return bands / float(timbre.voice_power(bands).mean())


def _small_loudspeaker(rng: Generator) -> Floats:
    """Return the power gain in each band."""
    response = Loudspeaker.draw(rng, Sounds((), ()), pick(rng, ("tv", "tv", "laptop", "phone"))).response
    gains = np.abs(np.fft.rfft(response)[:: len(response) // FFT_SIZE]) ** 2
    return np.asarray(gains @ timbre.FILTERS / timbre.FILTERS.sum(axis=0), np.float32)
