"""A second of sound -> the signature of the place that it came from.

Echoes put a fine ripple on the spectrum, and on the differences between two microphones. The ripple changes when the
source moves by a few centimetres, but not with the programme, the volume or the microphones' frequency response.
Most of the tuned numbers here were chosen on simulated validation homes and on real recordings.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from . import spectra
from .features import FRAMES, LEAD_IN, Floats, Second, band_means, without_trend
from .spectra import ABOVE_FLOOR, TINY

FIRST_BIN, BANDS, BAND_BINS = 4, 14, 16
BINS = BANDS * BAND_BINS
"""Bands of 500 Hz, from 125 Hz to 7.1 kHz. Above that, resamplers and codecs shape all sound alike."""
RANGES = np.repeat(np.eye(3, dtype=np.float32), [3, 4, 7], axis=0)
"""(BANDS, 3): low, middle and high, split at 1.6 and 3.6 kHz. A small move changes only the high range."""
VIEWS = np.array([[1, 0, 0, 0], [0, 1, 1, 1]], np.float32)
"""Masks on the rows of a signature: the level, which one microphone gives too, and the differences within a pair."""
_FLOOR_MEMORY_S = 10
"""The noise floor is the lowest of this many seconds."""
_HALF_WEIGHT_FRAMES = 8.0
"""A band that was heard in this many of a second's frames counts half."""
_UNDER_PEAK = 10 ** (-30 / 10)
"""What is 30 dB under a band's loudest frame is left out: in the pauses of talk it is a clock or a dishwasher."""
_AUDIBLE_ACTIVITY = 0.05
"""About a syllable in the telephone band."""
_STEADY_DBFS = -50.0
"""A louder second is never taken for steady noise."""
_STEADY_SWING = 1.3
"""The most that the power of steady noise differs between eighths of a second, as a ratio."""
_RIPPLE_ONLY = without_trend(BAND_BINS, 3)
"""Takes a cubic out of a band: all sources share that much through the microphones, a wall behind them, or speech."""
_MIN_RIPPLE = 3e-3
"""A sum of squares, far under that of any room. What is left of a smooth curve is not scaled up."""
_FALL = np.repeat([0.25, 0, 0, -0.25], BAND_BINS // 4).astype(np.float32)
"""Weights that give the mean of a band's lowest quarter, less that of its highest."""
_FILTER_EDGE = np.log(10 ** (13 / 10))
"""A band that falls by 13 dB holds the edge of a filter, such as a telephone's, which is the same for every source."""


@dataclass(frozen=True)
class Signature:
    """Where one second came from."""

    ripple: Floats
    """(1 or 4, BINS): the ripple of each row of `spectra.products`, faint in bands where little was heard."""
    activity: float
    """From 0 for steady noise, to about 0.7 for changing sound in all bands."""

    @property
    def audible(self) -> bool:
        """Whether there is enough sound to tell a place from."""
        return self.activity >= _AUDIBLE_ACTIVITY


def is_steady_noise(second: Second) -> bool:
    """Tell whether a second is only faint, steady noise. Most of a day is, and then needs no spectrum."""
    if second.level_dbfs > _STEADY_DBFS:
        return False
    # The first difference takes out rumble, whose energy swings by chance.
    eighths = (second.samples[0, LEAD_IN:] - second.samples[0, LEAD_IN - 1 : -1]).reshape(8, -1)
    energies = np.vecdot(eighths, eighths).tolist()
    return bool(max(energies) <= _STEADY_SWING * min(energies))


class SignatureExtractor:
    """Turns seconds into signatures, and follows the room's steady noise."""

    def __init__(self) -> None:
        self._floors: deque[Floats] = deque(maxlen=_FLOOR_MEMORY_S)

    def extract(self, second: Second) -> Signature | None:
        """Return the next second's signature, or None if it is only faint noise."""
        if is_steady_noise(second):
            return None
        products = spectra.products(second.spectrum, second.powers, slice(FIRST_BIN, FIRST_BIN + BINS))
        bands = band_means(products[0], BANDS) + TINY
        self._floors.append(spectra.noise_floor(bands))
        least = np.maximum(ABOVE_FLOOR * np.minimum.reduce(self._floors), _UNDER_PEAK * bands.max(axis=0))
        # Where the level rises, the sound is new and least blurred by what came before.
        weights = np.full_like(bands, 0.2)
        weights[2:] += np.maximum(1 - bands[:-2] / bands[2:], 0)
        weights *= bands > least
        heard = weights.sum(axis=0)
        by_band = products.reshape(-1, FRAMES, BANDS, BAND_BINS).swapaxes(1, 2)
        means = ((weights / bands / (heard + TINY)).T[:, None].copy() @ by_band)[:, :, 0]
        means[0] += 1e-3
        means[1:] /= means[0]
        means[0] = np.log(means[0])
        ripple = means @ _RIPPLE_ONLY
        shares = heard / (heard + _HALF_WEIGHT_FRAMES) * (means[0] @ _FALL < _FILTER_EDGE)
        ripple *= np.sqrt(shares / (np.vecdot(ripple, ripple) + _MIN_RIPPLE))[..., None]
        return Signature(ripple.reshape(len(ripple), -1), float(shares.sum()) / BANDS)


def match_score(ripples: Floats, patterns: Floats) -> Floats:
    """Compare (..., values) with (patterns, values), as (..., patterns) of standard scores.

    Chance gives 0, with a deviation of 1.5. The same place gives about 5 with one microphone, and 12 with two.
    """
    scores: Floats = ripples @ patterns.T / np.sqrt(np.square(ripples) @ np.square(patterns).T + 1e-9)
    return scores


def correlation(first: Floats, second: Floats) -> float:
    """Return how alike two mean ripples are: near 0 for different places, and near 1 for the same."""
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + TINY))
