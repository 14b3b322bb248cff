"""What is kept of each audible second while learning, and what a stretch of them says about its place."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, compress
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from ..detectors.default import Judgement
from ..features import Floats, Second, median
from ..signature import BAND_BINS, RANGES, Signature, match_score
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
    return Judgement(*median(np.array(judgements)).tolist()) if judgements else Judgement(0, 0, 0)


class Stretch:
    """Observations in order of time, as arrays. Only those of the usual number of microphones count."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        ((rows, _),) = Counter(len(each.ripple) for each in observations).most_common(1)
        self.observations = [each for each in observations if len(each.ripple) == rows]
        self._ripples = np.array([each.ripple for each in self.observations], np.float32)
        self.mean: Floats = self._ripples.mean(axis=0)

    def __len__(self) -> int:
        return len(self.observations)

    @cached_property
    def has_pair(self) -> bool:
        """Whether two microphones heard it."""
        return len(self.mean) > 1

    @cached_property
    def stillness(self) -> float:
        """The lowest correlation between its thirds. A loudspeaker's is near 1."""
        return self._stiller_view[0]

    @cached_property
    def persistence(self) -> float:
        """The similarity of seconds from different thirds, as a share of that of neighbouring seconds.

        It is near 1 for a loudspeaker. Someone who sways about one pose can have a high `stillness`, but each of their
        seconds is most like the one before, which makes this low.
        """
        _, between_thirds, view = self._stiller_view
        near = sum(np.vecdot(view[lag:], view[:-lag]).sum() / (len(self) - lag) for lag in (1, 2)) / 2
        return float(between_thirds / max(near, TINY))

    @cached_property
    def _stiller_view(self) -> tuple[float, float, Floats]:
        """Of the level or of the pair's differences: the stillness, the mean product of two thirds, and the ripples.

        The low range is left out, since all voices are alike in it.
        """
        upper = self._ripples[..., _LOW_BINS:]
        thirds = np.array([part.sum(axis=0) / max(len(part), 1) for part in np.array_split(upper, _PARTS)])
        views = []
        for rows in (slice(1), slice(1, None)):
            flat = thirds[:, rows].reshape(_PARTS, -1)
            products = flat.dot(flat.T).tolist()
            pairs = list(combinations(range(_PARTS), 2))
            stillness = min(products[a][b] / math.sqrt(products[a][a] * products[b][b] + TINY) for a, b in pairs)
            views.append((stillness, sum(products[a][b] for a, b in pairs) / len(pairs), upper[:, rows]))
        return max(views, key=itemgetter(0))

    def speech(self) -> list[Observation]:
        """Return the seconds that were mostly speech."""
        return [each for each in self.observations if each.judgement and each.judgement.speech > 0.5]

    def clearest(self, place: Place) -> "Stretch":
        """Return the half of the seconds that fit a known place best, in which least else is heard."""
        scores = match_score(self._ripples.reshape(len(self), -1), place.ripple.reshape(1, -1))[:, 0]
        return Stretch(list(compress(self.observations, scores >= median(scores))))

    def place(self, *, taught: bool) -> Place:
        """Return the place of its source."""
        ripples = self._ripples.reshape(len(self), -1)
        total = ripples.sum(axis=0)
        parts = np.array_split(ripples, _PARTS)
        held_out = np.concatenate([match_score(part, (total - part.sum(axis=0))[None])[:, 0] for part in parts])
        kept = np.argsort(-held_out)[: math.ceil(_KEPT_SHARE * len(self))]
        sums = np.zeros((4, bearings.BINS), np.float32)
        for index in kept:
            if self.observations[index].bearings is not None:
                sums += self.observations[index].bearings
        strength = max(0.0, float(median(held_out)))
        return Place(self._ripples[kept].mean(axis=0), sums, len(kept), strength, taught, float(len(self)))
