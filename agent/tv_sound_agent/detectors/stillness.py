"""How still the source of a sound stands. A loudspeaker never moves, and a head always does.

The latest signatures are compared with earlier ones. That needs no geometry, and one microphone is enough. With two,
the differences between them are compared as well, and those do not depend on the programme.
"""

import numpy as np

from ..features import Floats
from ..signature import BAND_BINS, BANDS, BINS, RANGES, VIEWS, Signature

_SPANS_S = ((0, 1), (0, 4), (0, 12), (1, 4), (4, 12), (12, 40))
"""Spans of age, counted in audible seconds. The first three are compared with the last three."""
_NEWER, _OLDER = [0, 0, 0, 1, 1, 2], [3, 4, 5, 4, 5, 5]
"""Indices into `_SPANS_S`: the two sides of each of the six comparisons."""
_OVERALL_COMPARISONS = slice(3, None, 2)
"""Those that make `overall`: the last 4 s with the 8 s before, and the last 12 s with the 28 s before."""
_OVERALL_MEMORY = 0.75
"""The decay of `overall` per audible second."""
_MEMORY_S = _SPANS_S[-1][1]
_IN_SPAN = np.array([[start <= age < end for age in range(_MEMORY_S)] for start, end in _SPANS_S], np.float32)
_MIN_ENERGY = 0.3
"""Added to each sum of squares, so that a correlation of little sound is near 0. One clear band has about 0.7."""

CORRELATIONS = len(_NEWER) * len(VIEWS) * RANGES.shape[1]
CUES = CORRELATIONS + 4
"""The last four: 1 unless it is steady noise, the activity, 1 for two microphones, and the share of history filled."""


class Stillness:
    """Compares each signature of one stream with those of the last 40 audible seconds."""

    def __init__(self) -> None:
        self._ripples = np.zeros((_MEMORY_S, 1, BINS), np.float32)
        self._heard_s = 0
        self.overall = 0.0
        """One number for the stillness: a running mean of the correlation in the middle and high ranges."""

    def step(self, signature: Signature | None) -> Floats:
        """Take the next second, and return its `CUES`. The correlations go from 0 for another place up to 1."""
        cues = np.zeros(CUES, np.float32)
        if signature is None:
            return cues
        rows = len(signature.ripple)
        if rows != self._ripples.shape[1]:
            self._ripples, self._heard_s = np.zeros((_MEMORY_S, rows, BINS), np.float32), 0
        if signature.audible:
            newest = self._heard_s % _MEMORY_S
            self._ripples[newest] = signature.ripple
            self._heard_s += 1
            in_span = _IN_SPAN[:, (newest - np.arange(_MEMORY_S)) % _MEMORY_S]
            sums = (in_span @ self._ripples.reshape(_MEMORY_S, -1)).reshape(-1, rows, BANDS, BAND_BINS)
            views = VIEWS[:, :rows]
            norms = np.sqrt(views @ np.vecdot(sums, sums) @ RANGES + _MIN_ENERGY)
            shared = views @ np.vecdot(sums[_NEWER], sums[_OLDER]) @ RANGES
            correlations = shared / (norms[_NEWER] * norms[_OLDER])
            cues[:CORRELATIONS] = correlations.ravel()
            now = float(correlations[_OVERALL_COMPARISONS, :, 1:].sum(axis=-1).max()) / 2
            self.overall += (1 - _OVERALL_MEMORY) * (now - self.overall)
        cues[CORRELATIONS:] = 1, signature.activity, rows > 1, min(self._heard_s / _MEMORY_S, 1)
        return cues
