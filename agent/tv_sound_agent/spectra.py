"""Array helpers for the spectra of one microphone or a pair."""

import numpy as np

from .features import Floats, Spectrum

FREQUENCY_SCALES = (1.0, 0.9965, 1.0035, 0.993, 1.007)
"""For 2 and 4 degrees Celsius either way. Air that is 2 degrees warmer moves a room's pattern up by 0.35%."""
TINY = 1e-20
ABOVE_FLOOR = 4.0
"""A power ratio. A fan or a fridge keeps its place too, so only what is 6 dB above the steady noise counts."""


def products(spectrum: Spectrum, powers: Floats, bins: slice) -> Floats:
    """Return (1, frames, bins) of power for one microphone, and (4, frames, bins) for a pair, in some bins.

    A pair's rows are the sum of its powers, their difference, and the two parts of twice the cross-spectrum. Divided by
    the first, the other three are a point on the unit sphere, the bin's *bearing*.
    """
    if len(spectrum) == 1:
        return powers[..., bins].copy()
    cross = spectrum[1].conj()
    cross *= spectrum[0]
    rows = np.empty((4, *cross[:, bins].shape), np.float32)
    rows[:2], rows[2], rows[3] = powers[0, :, bins], cross.real[:, bins], cross.imag[:, bins]
    rows[0] += powers[1, :, bins]
    rows[1] -= powers[1, :, bins]
    rows[2:] *= 2
    return rows


def noise_floor(bands: Floats) -> Floats:
    """Return the power of each band in the quietest four frames (60 ms) of (frames, bands)."""
    floor: Floats = bands[: len(bands) // 4 * 4].reshape(-1, 4, bands.shape[1]).sum(axis=1).min(axis=0) / 4 + TINY
    return floor


def smoothed(values: Floats, reach: int) -> Floats:
    """Return the moving mean along the last axis, over `reach` neighbours on each side. The edges repeat."""
    size = values.shape[-1]
    padded = values.take(np.arange(-reach, size + reach), axis=-1, mode="clip")
    total: Floats = sum((padded[..., shift : shift + size] for shift in range(1, 2 * reach + 1)), padded[..., :size])
    return total / np.float32(2 * reach + 1)


def at_each_scale(pattern: Floats, first_bin: int) -> Floats:
    """Return (rows, bins) as it would be at each of the `FREQUENCY_SCALES`, as (scales, rows, bins)."""
    bins = np.arange(pattern.shape[1]) + first_bin
    return np.array(
        [[np.interp(bins / factor, bins, row) for row in pattern] for factor in FREQUENCY_SCALES], np.float32
    )
