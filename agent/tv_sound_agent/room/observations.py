"""What is kept of each audible second while learning, and what a stretch of them says about its place."""

import math
from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from ..detectors.default import Judgement
from ..features import Floats, Second
from ..signature import BAND_BINS, BINS, RANGES, Signature, match_score
from ..spectra import TINY
from . import bearings
from .profile import Place

_PARTS = 3
_LOW_BINS = int(RANGES[:, 0].sum()) * BAND_BINS
_KEPT_SHARE = 0.75
"""A place is estimated from the seconds that fit it best, since people may have talked over the rest."""


class Observation(NamedTuple):
    """One audible second. The arrays are in half precision."""

    ripple: Any
    bearings: Any
    """`bearings.summary`, or None where it was not worth computing."""
    judgement: Judgement | None
    """None where the place was known, and the networks did not run."""


def observe(second: Second, signature: Signature, judgement: Judgement | None, *, with_bearings: bool) -> Observation:
    """Return what is kept of a second."""
    pair = second.samples
    sums = bearings.summary(pair).astype(np.float16) if with_bearings and len(pair) == 2 else None
    return Observation(signature.ripple.astype(np.float16), sums, judgement)


def median_judgement(observations: Sequence[Observation]) -> Judgement:
    """Return the median of the default detector's judgements. Without any, return zeros."""
    judgements = [each.judgement for each in observations if each.judgement]
    return Judgement(*map(_median, zip(*judgements, strict=True))) if judgements else Judgement(0, 0, 0)


class _View(NamedTuple):
    """What some rows of the ripples show."""

    stillness: float
    between_thirds: float
    """The mean dot product of the means of two thirds."""
    rows: slice


class Stretch:
    """Observations in order of time. Only those of the usual number of microphones count.

    They are read one by one, since as one array in single precision they would be most of the agent's working memory.
    """

    def __init__(self, observations: Sequence[Observation]) -> None:
        ((rows, _),) = Counter(len(each.ripple) for each in observations).most_common(1)
        self.observations = [each for each in observations if len(each.ripple) == rows]
        edges = [math.ceil(len(self) * part / _PARTS) for part in range(_PARTS + 1)]
        self._thirds = [self.observations[start:end] for start, end in pairwise(edges)]
        self._sums = np.array([_sum((each.ripple for each in third), (rows, BINS)) for third in self._thirds])
        self.mean: Floats = self._sums.sum(axis=0) / len(self)

    def __len__(self) -> int:
        return len(self.observations)

    @property
    def has_pair(self) -> bool:
        """Whether two microphones heard it."""
        return len(self.mean) > 1

    @property
    def stillness(self) -> float:
        """The lowest correlation between its thirds. A loudspeaker's is near 1."""
        return self._stiller_view.stillness

    @cached_property
    def persistence(self) -> float:
        """The similarity of seconds from different thirds, as a share of that of neighbouring seconds.

        It is near 1 for a loudspeaker. Someone who sways about one pose can have a high `stillness`, but each of their
        seconds is most like the one before, which makes this low.
        """
        view, earlier, products = self._stiller_view, deque[Floats](maxlen=2), []
        for each in self.observations:
            ripple = each.ripple[view.rows, _LOW_BINS:].astype(np.float32).ravel()
            products += [float(ripple.dot(other)) for other in earlier]
            earlier.append(ripple)
        return view.between_thirds / max(sum(products) / len(products), TINY)

    @cached_property
    def _stiller_view(self) -> _View:
        """The level or the pair's differences, above the low range. All voices are alike in the low range."""
        counts, views = np.array([[len(third) or 1] for third in self._thirds], np.float32), []
        for rows in (slice(1), slice(1, None)):
            means = self._sums[:, rows, _LOW_BINS:].reshape(_PARTS, -1) / counts
            products, pairs = means.dot(means.T).tolist(), list(combinations(range(_PARTS), 2))
            stillness = min(products[a][b] / math.sqrt(products[a][a] * products[b][b] + TINY) for a, b in pairs)
            views.append(_View(stillness, sum(products[a][b] for a, b in pairs) / len(pairs), rows))
        return max(views, key=lambda view: view.stillness)

    def speech(self) -> list[Observation]:
        """Return the seconds that were mostly speech."""
        return [each for each in self.observations if each.judgement and each.judgement.speech > 0.5]

    def clearest(self, place: Place) -> Stretch:
        """Return the half of the seconds that fit a known place best, in which least else is heard."""
        scores = _scores(self.observations, place.ripple)
        least = _median(scores)
        return Stretch([each for each, score in zip(self.observations, scores, strict=True) if score >= least])

    def place(self, *, taught: bool) -> Place:
        """Return the place of its source."""
        others = self._sums.sum(axis=0) - self._sums
        held_out = [score for third, rest in zip(self._thirds, others, strict=True) for score in _scores(third, rest)]
        best_first = sorted(range(len(self)), key=lambda index: -held_out[index])
        kept = [self.observations[index] for index in best_first[: math.ceil(_KEPT_SHARE * len(self))]]
        ripple = _sum((each.ripple for each in kept), self.mean.shape) / np.float32(len(kept))
        sums = _sum((each.bearings for each in kept if each.bearings is not None), (4, bearings.BINS))
        return Place(ripple, sums, len(kept), max(0.0, _median(held_out)), taught, float(len(self)))


def _median(values: Sequence[float]) -> float:
    """Return the upper median. Those of NumPy and of `statistics` would each import a megabyte."""
    return sorted(values)[len(values) // 2]


def _sum(arrays: Iterable[Any], shape: tuple[int, ...]) -> Floats:
    total = np.zeros(shape, np.float32)
    for each in arrays:
        total += each
    return total


def _scores(observations: Sequence[Observation], pattern: Floats) -> list[float]:
    patterns = pattern.reshape(1, -1)
    return [float(match_score(each.ripple.astype(np.float32).ravel(), patterns)[0]) for each in observations]
