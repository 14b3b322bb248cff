"""The bearings of a source: the level and phase differences between two microphones, in each frequency bin.

They are measured at onsets, where the direct sound is ahead of its echoes.
"""

import numpy as np

from .. import features, spectra
from ..features import Floats, band_means, stft
from ..spectra import ABOVE_FLOOR, TINY

FRAME, HOP = 1024, 256
"""In samples. Frames of 512 blur the room's pattern; those of 2,048 are too long for a syllable."""
FIRST_BIN, BANDS, BAND_BINS = 8, 10, 32
BINS = BANDS * BAND_BINS
"""Up to 5.1 kHz. Above it, wide stereo strays from the TV's bearings, and a voice adds little."""
EARLIER_FRAMES = 5
"""An onset is judged against this many frames before it."""
_FRAMES_AT_ONCE = 12
"""A whole second's spectra would take a megabyte."""
_MIN_RISE = 1.5
"""A bin is an onset only if its power is this many times that of the frames before."""


def products(pair: Floats) -> Floats:
    """Return the `spectra.products` of (2, samples), as (4, frames, BINS)."""
    rows = np.empty((4, (pair.shape[1] - FRAME) // HOP + 1, BINS), np.float32)
    for first in range(0, rows.shape[1], _FRAMES_AT_ONCE):
        end = first + _FRAMES_AT_ONCE
        spectrum = stft(pair[:, first * HOP : (end - 1) * HOP + FRAME], FRAME, HOP, FRAME)
        rows[:, first:end] = spectra.products(spectrum, features.power(spectrum), slice(FIRST_BIN, FIRST_BIN + BINS))
    rows[0] += TINY
    return rows


def onsets(power: Floats) -> Floats:
    """Return the onset strength of (frames, BINS), from 0 to 1, for all but the first `EARLIER_FRAMES` frames."""
    wide = spectra.smoothed(power, 1)
    before = np.maximum(np.maximum(wide[2:-3], wide[1:-4]), 0.7 * wide[:-5])
    rise = np.maximum(1 - 2 * _MIN_RISE * before / (power[EARLIER_FRAMES:] + wide[EARLIER_FRAMES:]), 0)
    weights: Floats = np.square(rise * rise)
    return weights


def above_floor(power: Floats, floor: Floats) -> Floats:
    """Return the share of each of (frames, BINS) that is not steady noise, given that noise in each band."""
    share: Floats = np.maximum(1 - ABOVE_FLOOR * np.repeat(floor, BAND_BINS, axis=-1) / power, 0)
    return share


def summary(pair: Floats) -> Floats:
    """Return (4, BINS) for (2, samples): the total weight of each bin's onsets, and the weighted sum of bearings."""
    rows = products(pair)
    weights, power = onsets(rows[0]), rows[0, EARLIER_FRAMES:]
    weights *= above_floor(power, spectra.noise_floor(band_means(rows[0], BANDS))) / power
    rows[:, EARLIER_FRAMES:] *= weights
    sums: Floats = rows[:, EARLIER_FRAMES:].sum(axis=1)
    return sums


def means(sums: Floats) -> Floats:
    """Return the (3, BINS) mean bearings of a `summary`. A bin with few onsets is pulled towards its neighbours."""
    near = spectra.smoothed(sums, 4)
    mean: Floats = (sums[1:] + 2 * near[1:] / (near[0] + 1e-6)) / (sums[0] + 2)
    return mean
