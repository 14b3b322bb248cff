"""Who said the wake word that has just ended?

The TV did if it plays, and if no stretch as long as a word holds sound from anywhere else.
"""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from ..channels import usable
from ..contract import WakeOrigin
from ..features import RATE, Floats, band_means
from . import bins, onsets
from .profile import Profile

_HELD_SAMPLES = 3 * RATE
_SEARCHED_FRAMES = round(2.5 * RATE / onsets.HOP)
"""A word of up to a second, and then a lag of up to 1.5 s."""
_LAST_FRAMES = 5
"""A chime that begins in these cannot yet be told from a voice."""
_SYLLABLE_REACH, _WORD_FRAMES = 3, 28
_PERSON_SHARE = 0.3
_TV_BELOW, _PERSON_ABOVE = 17.0, 22.0
_LEAST_FOR_TV = 60.0
_SHARPNESS = np.linspace(1e-3, 0.995, 500)
_MEAN_LENGTH = 1 / _SHARPNESS - (1 / _SHARPNESS**2 - 1) * np.arctanh(_SHARPNESS)
"""The length of the mean bearing, for each sharpness of the angular central Gaussian distribution."""


class RecentSound:
    """The last three seconds, in memory."""

    def __init__(self) -> None:
        self._blocks: deque[Floats] = deque()
        self._samples = 0

    def add(self, block: Floats) -> None:
        """Take (samples, microphones)."""
        if self._blocks and self._blocks[0].shape[1] != block.shape[1]:
            self.clear()
        if len(block):
            self._blocks.append(block[-_HELD_SAMPLES:].copy(order="K"))
            self._samples += len(self._blocks[-1])
            while self._samples - len(self._blocks[0]) >= _HELD_SAMPLES:
                self._samples -= len(self._blocks.popleft())

    def clear(self) -> None:
        """Forget it."""
        self._blocks.clear()
        self._samples = 0

    def who_spoke(self, profile: Profile) -> WakeOrigin:
        """Answer for a word that ended up to 1.5 s ago. Any doubt gives `unknown`."""
        if self._samples < RATE or not profile.can_attribute:
            return WakeOrigin.UNKNOWN
        samples = np.ascontiguousarray(np.concatenate(self._blocks)[-_HELD_SAMPLES:].T)
        microphones = usable(samples - samples.mean(axis=1, keepdims=True))[0]
        if len(microphones) != profile.microphones:
            return WakeOrigin.UNKNOWN
        for_tv, for_person = weigh(microphones[:2], profile)
        if for_person > _PERSON_ABOVE:
            return WakeOrigin.PERSON
        return WakeOrigin.TV if for_person < _TV_BELOW and for_tv > _LEAST_FOR_TV else WakeOrigin.UNKNOWN


def weigh(pair: Floats, profile: Profile) -> tuple[float, float]:
    """Return for (2, samples) the evidence for a known source, and the most that a word's length gives for a person."""
    products, weights = onsets.analyse(pair)
    products, weights = products[:, -_SEARCHED_FRAMES:], weights[-_SEARCHED_FRAMES:]
    weights *= onsets.free_of_tones(products[0])
    weights[-_LAST_FRAMES:] = 0
    frame, column = np.nonzero(weights > 0.005)
    weight, bearing = weights[frame, column], products[1:, frame, column] / products[0, frame, column]
    ratios = []
    for source in profile.sources:
        if source.can_attribute:
            means = _mean_bearings(source.bearings)
            # Any other place shares the broad trend of the bearings at most, and none of their ripple.
            elsewhere = _log_density(0.9 * bins.smoothed(means, 15), column, bearing)
            ratios += [
                _log_density(each, column, bearing) - elsewhere for each in bins.stretched(means, onsets.FIRST_BIN)
            ]
    ratio = max(ratios, key=lambda each: weight @ each)
    foreign = np.zeros_like(weights)
    foreign[frame, column] = weight * np.log1p(_PERSON_SHARE * np.expm1(-ratio))
    # A person need not drown the TV: a syllable in one band counts, however clear the TV is in the next.
    syllables = np.maximum(bins.smoothed(band_means(foreign, onsets.BANDS), _SYLLABLE_REACH, axis=0), 0)
    words = np.convolve(syllables.sum(axis=1), np.ones(_WORD_FRAMES))
    return float(weight @ ratio), float(words.max()) * onsets.BAND_BINS


def _mean_bearings(sums: Floats) -> Floats:
    """Return (3, bins) for an `onsets.summary`. A bin with few onsets leans on its neighbours."""
    near = bins.smoothed(sums, 4)
    means: Floats = (sums[1:] + 2 * near[1:] / (near[0] + 1e-6)) / (sums[0] + 2)
    return means


def _log_density(means: Floats, column: NDArray[np.intp], bearing: Floats) -> Floats:
    """Return the log density of (3, onsets) of bearings, each under the distribution with its bin's mean."""
    length = np.linalg.norm(means, axis=0) + 1e-9
    sharpness = np.interp(length, _MEAN_LENGTH, _SHARPNESS).astype(np.float32)
    along = np.einsum("ij,ij->j", (means * sharpness / length)[:, column], bearing)
    density: Floats = np.log1p(-sharpness * sharpness)[column] - 2 * np.log1p(-along)
    return density
