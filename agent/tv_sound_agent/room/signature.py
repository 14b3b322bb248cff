"""A second of sound -> the signature of the place that it came from.

Echoes put a fine ripple on the spectrum, and on the differences between two microphones. The ripple changes when the
source moves by a hand's breadth, but not with the programme, the volume or the microphones' own colour.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from ..detectors.cues import is_hush
from ..features import FRAMES, Floats, Second, band_means, without_trend
from . import bins, onsets
from .bins import ABOVE_FLOOR, TINY

FIRST_BIN, BANDS, BAND_BINS = 4, 14, 16
BINS = BANDS * BAND_BINS
"""Up to 7.1 kHz. Above it, resamplers and codecs colour all sound alike."""
SAME_PLACE = 0.5
"""The least `correlation` of two signatures of one place."""
_FLOOR_MEMORY_S = 10
_HALF_SURE_FRAMES = 8.0
_AUDIBLE = 0.1
_RIPPLE_ONLY = without_trend(BAND_BINS, 3)
"""Takes a cubic out of a band: all sources share that much through the microphones, a wall behind them, or speech."""


@dataclass(frozen=True)
class Example:
    """What is kept of one second."""

    signature: Floats
    """(1 or 4, BINS): the ripple of each row of `bins.products`, faint in bands where little was heard."""
    activity: float
    """From 0 for steady noise, to about 0.7 for lively sound in all bands."""
    general: float
    """The general detector's score."""
    microphones: int
    bearings: Floats | None = None
    """`onsets.summary`, while a pair of microphones is being taught."""

    @property
    def audible(self) -> bool:
        """Whether there is enough sound to learn from."""
        return self.activity >= _AUDIBLE


class Ear:
    """Turns seconds into examples, and follows the room's steady noise."""

    def __init__(self) -> None:
        self._floors: deque[Floats] = deque(maxlen=_FLOOR_MEMORY_S)

    def listen(self, second: Second, general: float, *, for_teaching: bool) -> Example | None:
        """Return the next second's example, or None if it is only faint noise."""
        if is_hush(second):
            return None
        products = bins.products(second.spectrum[..., FIRST_BIN : FIRST_BIN + BINS])
        bands = band_means(products[0], BANDS) + TINY
        self._floors.append(bins.noise_floor(bands))
        floor = np.minimum.reduce(self._floors)
        # Where the level rises, the sound is new and least blurred by what came before.
        weights = np.full_like(bands, 0.2)
        weights[2:] += np.maximum(1 - bands[:-2] / bands[2:], 0)
        weights *= bands > ABOVE_FLOOR * floor
        heard = weights.sum(axis=0)
        by_band = products.reshape(-1, FRAMES, BANDS, BAND_BINS).swapaxes(1, 2)
        means = ((weights / bands / (heard + TINY)).T[:, None].copy() @ by_band)[:, :, 0]
        means[0] += 1e-3
        means[1:] /= means[0]
        means[0] = np.log(means[0])
        ripple = means @ _RIPPLE_ONLY
        sureness = heard / (heard + _HALF_SURE_FRAMES)
        ripple *= np.sqrt(sureness / (np.vecdot(ripple, ripple) + 1e-5))[..., None]
        bearings = onsets.summary(second.samples[:2]) if for_teaching and len(products) > 1 else None
        activity = float(sureness.sum()) / BANDS
        return Example(ripple.reshape(len(ripple), -1), activity, general, len(second.samples), bearings)


def likeness(signatures: Floats, patterns: Floats) -> Floats:
    """Compare (..., values) with (patterns, values), as (..., patterns) of standard scores.

    Chance gives 0 give or take 1.5. The same place gives about 5 with one microphone, and 12 with two.
    """
    scores: Floats = signatures @ patterns.T / np.sqrt(np.square(signatures) @ np.square(patterns).T + 1e-9)
    return scores


def correlation(first: Floats, second: Floats) -> float:
    """Return how alike two mean signatures are: near 0 for different places, and near 1 for the same."""
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + TINY))
