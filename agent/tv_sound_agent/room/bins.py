"""The part of the spectrum that the room is judged by, and what a pair of microphones shows in each bin."""

import numpy as np

from ..features import Floats, Spectrum

FIRST_BIN, BANDS, BAND_BINS = 4, 14, 16
BINS = BANDS * BAND_BINS
KEPT = slice(FIRST_BIN, FIRST_BIN + BINS)
"""125 Hz to 7.1 kHz, in bands of 500 Hz. Above it, resamplers and codecs colour all sound alike."""
STRETCHES = (1.0, 0.9965, 1.0035, 0.993, 1.007)
"""Air that is 2 degrees warmer carries sound 0.35% faster, and moves a room's whole pattern up by as much."""
TINY = 1e-20
_BAND_MEANS = np.repeat(np.eye(BANDS, dtype=np.float32), BAND_BINS, axis=0) / BAND_BINS


def products(spectrum: Spectrum) -> Floats:
    """Return (1, frames, BINS) of power for one microphone, and (4, frames, BINS) for a pair.

    A pair's rows are the sum of its powers, their difference, and the two parts of twice the cross-spectrum. Divided by
    the first, the other three are a point on the unit sphere, the bin's *bearing*.
    """
    kept = spectrum[..., KEPT]
    powers = np.square(np.abs(kept))
    if len(kept) == 1:
        return powers
    cross = kept[0] * kept[1].conj()
    rows = np.empty((4, *cross.shape), np.float32)
    np.add(*powers, out=rows[0])
    np.subtract(*powers, out=rows[1])
    np.multiply(cross.real, 2, out=rows[2])
    np.multiply(cross.imag, 2, out=rows[3])
    return rows


def band_means(values: Floats) -> Floats:
    """Return (..., BINS) as (..., BANDS)."""
    return values @ _BAND_MEANS


def noise_floor(bands: Floats) -> Floats:
    """Return the power of each band in the quietest 60 ms of (frames, BANDS)."""
    floor: Floats = bands[: len(bands) // 4 * 4].reshape(-1, 4, BANDS).sum(axis=1).min(axis=0) / 4 + TINY
    return floor


def stretched(pattern: Floats) -> Floats:
    """Return (rows, BINS) as it would be at each of the `STRETCHES`, as (stretches, rows, BINS)."""
    bins = np.arange(BINS) + FIRST_BIN
    return np.array([[np.interp(bins / factor, bins, row) for row in pattern] for factor in STRETCHES], np.float32)
