"""The examples of one lesson, as arrays."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..features import Floats
from . import onsets
from .bins import STRETCHES, TINY
from .profile import Profile, Source
from .signature import BINS, Example, correlation, likeness

_BLOCK_S = 15
_SAME_SOURCE = 4.0
_LEAST_S_TO_SPLIT, _END_SHARE = 60, 0.2
_ONE_STEREO_SOURCE = {1: 0.15, 4: 0.6}
"""By the rows of a signature: a TV's centred speech and its wide music are at least about this alike."""

Mask = NDArray[np.bool_]


class Examples:
    """The audible examples that a given number of microphones heard, as arrays."""

    def __init__(self, examples: Sequence[Example], microphones: int) -> None:
        self.all = [example for example in examples if example.audible and example.microphones == microphones]
        self.shape = (1 if microphones == 1 else 4, BINS)
        self.signatures = np.array([each.signature for each in self.all], np.float32).reshape(-1, self.shape[0] * BINS)
        self.general = np.array([example.general for example in self.all])
        self.held_out = np.arange(len(self)) // max(1, min(_BLOCK_S, len(self) // 4)) % 2 == 1

    def __len__(self) -> int:
        return len(self.all)

    def mean(self, chosen: Mask) -> Floats:
        mean: Floats = self.signatures[chosen].sum(axis=0).reshape(self.shape) / max(1, int(chosen.sum()))
        return mean

    def source(self, chosen: Mask, strength: float, *, linked: bool) -> Source:
        sums = [
            each.bearings for each, kept in zip(self.all, chosen, strict=True) if kept and each.bearings is not None
        ]
        return Source(
            self.mean(chosen), sum(sums, np.zeros((4, onsets.BINS), np.float32)), int(chosen.sum()), strength, linked
        )

    def likeness(self, profile: Profile) -> Floats:
        """Return (examples, sources), each source at the stretch that suits these examples best."""
        if not profile.sources:
            return np.zeros((len(self), 0), np.float32)
        scores = likeness(self.signatures, profile.patterns).reshape(len(self), len(profile.sources), len(STRETCHES))
        return scores[:, np.arange(len(profile.sources)), scores.sum(axis=0).argmax(axis=1)]

    def matches(self, profile: Profile) -> Mask:
        """Return (examples, sources)."""
        return self.likeness(profile) > [source.threshold for source in profile.sources]


def usual_microphones(examples: Sequence[Example]) -> int:
    return Counter(example.microphones for example in examples).most_common(1)[0][0] if examples else 1


def same_source(first: Examples, second: Examples) -> bool:
    """Tell whether two sets of examples come from one place."""
    if not first or not second or first.shape != second.shape:
        return False
    return likeness(first.signatures.mean(axis=0), second.signatures.mean(axis=0, keepdims=True)).item() > _SAME_SOURCE


def one_place(heard: Examples) -> Mask:
    """Choose the examples of one place, since someone may have talked from a chair all through the lesson."""
    everything = np.ones(len(heard), bool)
    if len(heard) < _LEAST_S_TO_SPLIT:
        return everything
    centred = heard.signatures / np.linalg.norm(heard.signatures, axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    # Power iteration finds the axis along which the examples differ most.
    along = centred @ centred[np.vecdot(centred, centred).argmax()]
    for _ in range(20):
        along = centred @ (along @ centred) / (np.linalg.norm(along) + TINY)
    rank = along.argsort().argsort() / len(along)
    ranks = (rank, rank.max() - rank)
    ends = [heard.mean(each < _END_SHARE).ravel() for each in ranks]
    if correlation(*ends) > _ONE_STEREO_SOURCE[heard.shape[0]]:
        return everything

    def claim(end: int) -> float:
        """A TV is heard behind the talk too, so what only its end has is in more of the lesson than a talker's."""
        own, other = ends[end], ends[1 - end]
        present = likeness(heard.signatures, (own - other * (own @ other) / (other @ other))[None]) > 3
        return float(present.mean() + 0.3 * heard.general[ranks[end] < _END_SHARE].mean())

    chosen: Mask = ranks[max((0, 1), key=claim)] < 2 * _END_SHARE
    return chosen
