"""Who said the wake word that has just ended?

The TV did if it plays, and if no stretch as long as a word holds sound from anywhere else.
"""

from collections import deque

import numpy as np

from ..channels import usable
from ..contract import Speaker
from ..features import FRAMES, RATE, Floats, stft
from . import bins, onsets
from .bins import TINY
from .profile import Profile

_HELD_SAMPLES = 4 * RATE
_SEARCHED_FRAMES = round(2.5 * FRAMES)
"""A word of up to a second, and then a lag of up to 1.5 s."""
_WORD_FRAMES = FRAMES // 2
_SMOOTH_BINS = 15
_TV_BELOW, _PERSON_ABOVE = 17.0, 25.0
_LEAST_FOR_TV = 30.0
_SHARPNESS = np.linspace(1e-3, 0.995, 500)
_MEAN_LENGTH = 1 / _SHARPNESS - (1 / _SHARPNESS**2 - 1) * np.arctanh(_SHARPNESS)
"""The length of the mean bearing, for each sharpness of the angular central Gaussian distribution."""


class RecentSound:
    """The last four seconds, in memory."""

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

    def who_spoke(self, profile: Profile) -> Speaker:
        """Answer for a word that ended up to 1.5 s ago. Any doubt gives `unknown`."""
        if self._samples < RATE or not profile.can_attribute:
            return Speaker.UNKNOWN
        samples = np.ascontiguousarray(np.concatenate(self._blocks)[-_HELD_SAMPLES:].T)
        microphones = usable(samples - samples.mean(axis=1, keepdims=True))[0]
        if len(microphones) != profile.microphones:
            return Speaker.UNKNOWN
        for_tv, for_person = weigh(microphones[:2], profile)
        if for_person > _PERSON_ABOVE:
            return Speaker.PERSON
        return Speaker.TV if for_person < _TV_BELOW and for_tv > _LEAST_FOR_TV else Speaker.UNKNOWN


def weigh(pair: Floats, profile: Profile) -> tuple[float, float]:
    """Return, for (2, samples), the evidence that a known source plays, and the most that one stretch gives for a person."""
    products = bins.products(stft(pair))
    power = products[0] + TINY
    weights = onsets.weights(power, bins.noise_floor(bins.band_means(power)))
    weights[:-_SEARCHED_FRAMES] = 0
    frame, column = np.nonzero(weights > 0.01)
    weight, bearing = weights[frame, column], products[1:, frame, column] / power[frame, column]
    ratios = [
        _log_density(mean, column, bearing) - _log_density(0.9 * _smoothed(mean), column, bearing)
        for source in profile.sources
        if source.can_attribute
        for mean in bins.stretched(_mean_bearings(source.bearings))
    ]
    ratio = max(ratios, key=lambda each: weight @ each)
    # A person need not drown the TV: it is enough that half the onsets are theirs.
    by_frame = np.bincount(frame, weight * np.log(0.5 + 0.5 * np.exp(-ratio)), len(power))
    return float(weight @ ratio), float(
        np.convolve(by_frame, np.ones(_WORD_FRAMES), "valid")[-_SEARCHED_FRAMES + _WORD_FRAMES :].max()
    )


def _mean_bearings(sums: Floats) -> Floats:
    """Return (3, BINS) for an `onsets.summary`. A bin with few onsets leans on its neighbours."""
    around = _smoothed(sums)
    means: Floats = (sums[1:] + 3 * around[1:] / (around[0] + 1e-6)) / (sums[0] + 3)
    return means


def _smoothed(rows: Floats) -> Floats:
    padded = np.pad(rows, ((0, 0), (_SMOOTH_BINS // 2,) * 2), "edge")
    means: Floats = np.lib.stride_tricks.sliding_window_view(padded, _SMOOTH_BINS, axis=1).mean(axis=2)
    return means


def _log_density(means: Floats, column: np.ndarray, bearing: Floats) -> Floats:
    """Return the log density of (3, onsets) of bearings, each under the distribution with its bin's mean."""
    length = np.linalg.norm(means, axis=0) + 1e-9
    sharpness = np.interp(length, _MEAN_LENGTH, _SHARPNESS).astype(np.float32)
    along = np.einsum("ij,ij->j", (means * sharpness / length)[:, column], bearing)
    density: Floats = np.log1p(-sharpness * sharpness)[column] - 2 * np.log1p(-along)
    return density
