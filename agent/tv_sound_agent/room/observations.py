"""What is kept of each audible second while learning, and what a stretch of them says about its place."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..detectors.default import Judgement
from ..features import Floats, Second
from ..signature import BAND_BINS, BANDS, RANGES, VIEWS, Signature, likeness
from ..spectra import TINY
from . import bearings
from .profile import Place

_PARTS = 3
_HEARD_ENERGY = 0.12
"""A band's mean energy in a signature, of about 0.7 at most, under which its range counts as not heard."""
_KEPT_SHARE = 0.7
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
    pair = second.samples[:2]
    sums = bearings.summary(pair).astype(np.float16) if with_bearings and len(pair) == 2 else None
    return Observation(signature.ripple.astype(np.float16), sums, judgement)


class Stretch:
    """Observations in order of time, as arrays. Only those of the usual number of microphones count."""

    def __init__(self, observations: Sequence[Observation]) -> None:
        ((rows, _),) = Counter(len(each.ripple) for each in observations).most_common(1)
        self._observations = [each for each in observations if len(each.ripple) == rows]
        self._ripples = np.array([each.ripple for each in self._observations]).astype(np.float32)
        self.mean: Floats = self._ripples.mean(axis=0)

    def __len__(self) -> int:
        return len(self._observations)

    @cached_property
    def stillness(self) -> float:
        """The lowest correlation between its thirds, in any range and view that was heard. A TV's is near 1."""
        views = VIEWS[:, : len(self.mean)]
        views = views / np.maximum(views.sum(axis=1, keepdims=True), 1)
        bands = self._ripples.reshape(len(self), -1, BANDS, BAND_BINS)
        heard = views @ np.vecdot(bands, bands).mean(axis=0) @ RANGES / RANGES.sum(axis=0) > _HEARD_ENERGY
        if len(self) < _PARTS or not heard[0, 1:].any():  # The low range alone is much the same for all voices.
            return 0.0
        parts = np.stack([part.mean(axis=0) for part in np.array_split(bands, _PARTS)])
        norms = np.sqrt(views @ np.vecdot(parts, parts) @ RANGES) + TINY**0.5
        correlations = views @ np.vecdot(parts, np.roll(parts, 1, 0)) @ RANGES / (norms * np.roll(norms, 1, 0))
        return float(correlations[:, heard].min())

    @cached_property
    def judgement(self) -> Judgement:
        """The median of the default detector's judgements. Without any, it has no opinion."""
        judgements = [each.judgement for each in self._observations if each.judgement]
        return Judgement(*np.median(judgements, axis=0).tolist()) if judgements else Judgement(0, 0, 0)

    def speech(self) -> list[Observation]:
        """Return the seconds that were mostly speech."""
        return [each for each in self._observations if each.judgement and each.judgement.speech > 0.5]

    def place(self, known: Place | None, *, taught: bool) -> Place:
        """Return the place of its source, which may be a known one."""
        ripples = self._ripples.reshape(len(self), -1)
        total = ripples.sum(axis=0)
        parts = np.array_split(ripples, _PARTS)
        held_out = np.concatenate([likeness(part, (total - part.sum(axis=0))[None])[:, 0] for part in parts])
        fits = likeness(ripples, known.ripple.reshape(1, -1))[:, 0] if known else held_out
        kept = np.flatnonzero(fits >= np.quantile(fits, 1 - _KEPT_SHARE))
        sums = np.zeros((4, bearings.BINS), np.float32)
        for index in kept:
            if self._observations[index].bearings is not None:
                sums += self._observations[index].bearings
        strength = max(0.0, float(np.median(held_out)))
        return Place(self._ripples[kept].mean(axis=0), sums, len(kept), strength, taught, float(len(self)))
