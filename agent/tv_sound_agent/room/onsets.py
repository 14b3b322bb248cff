"""The bins in which a sound begins. There it is ahead of its echoes, and one source is ahead of the others."""

import numpy as np

from ..features import Floats, band_means, stft
from . import bins
from .bins import ABOVE_FLOOR, TINY

FRAME, HOP = 1024, 256
"""Frames of 512 samples blur the room's pattern; those of 2,048 are too long for a syllable."""
FIRST_BIN, BANDS, BAND_BINS = 8, 10, 32
BINS = BANDS * BAND_BINS
"""Up to 5.1 kHz. Above it, wide stereo strays from the TV's bearings, and a voice adds little."""
_LEAST_RISE = 1.5
_TONE_DB = np.interp(np.arange(BINS), [40, 160], [22, 15]) + np.where(np.arange(BINS) < 15, np.inf, 0)
"""How far a tone stands above its surroundings. A voice's low harmonics stand out too, and no chime is below 360 Hz."""
_APART = np.abs(np.subtract.outer(np.arange(BINS), np.arange(BINS)))
_SPLASH = (6 * np.minimum(1, 0.1 / np.maximum(_APART - 2, 0.1) ** 2)).astype(np.float32)
"""With a margin, the share of a tone's power that an abrupt start or end throws into each other bin."""
_SPLASH_FRAMES = 6


def analyse(pair: Floats) -> tuple[Floats, Floats]:
    """Return for (2, samples) the `bins.products`, and (frames, BINS) of how clear an onset each is, from 0 to 1."""
    products = bins.products(stft(pair, FRAME, HOP, FRAME)[..., FIRST_BIN : FIRST_BIN + BINS])
    power = products[0]
    power += TINY
    floor = np.repeat(bins.noise_floor(band_means(power, BANDS)), BAND_BINS)
    wide = bins.smoothed(power, 1)
    before = np.maximum(np.maximum(wide[2:-3], wide[1:-4]), 0.7 * wide[:-5])
    rise = np.maximum(1 - 2 * _LEAST_RISE * before / (power[5:] + wide[5:]), 0)
    weights = np.zeros_like(power)
    weights[5:] = np.square(rise * rise) * np.maximum(1 - ABOVE_FLOOR * floor / power[5:], 0)
    return products, weights


def summary(pair: Floats) -> Floats:
    """Return (4, BINS): the total weight of each bin's onsets, and the weighted sum of their bearings."""
    products, weights = analyse(pair)
    sums: Floats = np.einsum("rfb,fb->rb", products, weights / products[0])
    return sums


def free_of_tones(power: Floats) -> Floats:
    """Return the share of each of (frames, BINS) that no chime can explain."""
    levels_db = 10 * np.log10(power)
    tones = power * (levels_db > bins.smoothed(levels_db, 20) + _TONE_DB)
    tones[:, 1:-1] *= (power[:, 1:-1] > power[:, :-2]) & (power[:, 1:-1] >= power[:, 2:])
    splash = bins.around(tones @ _SPLASH, _SPLASH_FRAMES, axis=0).max(axis=-1)
    free: Floats = np.maximum(1 - splash / power, 0)
    return free
