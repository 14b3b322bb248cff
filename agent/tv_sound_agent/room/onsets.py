"""The bins in which a sound begins. There the direct sound is ahead of its echoes, and one source is ahead of the rest."""

import numpy as np

from ..features import Floats
from .bins import BAND_BINS, TINY

LOOK_BACK = 4
"""Frames that an onset is compared with."""
_LEAST_RISE, _LEAST_ABOVE_FLOOR = 1.5, 4.0


def weights(power: Floats, floor: Floats) -> Floats:
    """Return, for (frames, BINS) of power, how clear an onset each bin is from 0 to 1. The first frames get 0."""
    around = power.copy()
    around[:, 1:] += power[:, :-1]
    around[:, :-1] += power[:, 1:]
    before = np.maximum(np.maximum(around[2:-2], around[1:-3]), 0.7 * around[:-4])
    now = power[LOOK_BACK:] + TINY
    rise = np.maximum(1 - 2 * _LEAST_RISE * before / (3 * now + around[LOOK_BACK:]), 0)
    clear = np.zeros_like(power)
    clear[LOOK_BACK:] = rise * rise * np.maximum(1 - _LEAST_ABOVE_FLOOR * np.repeat(floor, BAND_BINS) / now, 0)
    return clear


def summary(products: Floats, floor: Floats) -> Floats:
    """Return (4, BINS): the total weight of each bin's onsets, and the weighted sum of their bearings."""
    power = products[0] + TINY
    sums: Floats = np.einsum("rfb,fb->rb", products, weights(power, floor) / power)
    return sums
