"""All that is known of a room. It is statistics over minutes, from which no sound can be recovered."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..features import Floats
from . import bins
from .signature import FIRST_BIN

MOST_SOURCES, MOST_BACKGROUNDS = 4, 6
_LEAST_S_TO_ATTRIBUTE = 25


@dataclass(frozen=True, eq=False)
class Source:
    """One loudspeaker at its place."""

    signature: Floats
    """(1 or 4, signature.BINS), the mean of its examples' signatures."""
    bearings: Floats
    """(4, onsets.BINS), the sum of its examples' bearings; zeros with one microphone."""
    seconds: int
    strength: float
    """Its usual likeness to a second of its own that it was not learned from."""
    linked: bool
    """Whether it was learned from a linked entity, which may then unlearn it."""

    @property
    def least_threshold(self) -> float:
        """A likeness that other places seldom reach."""
        return 2.8 if len(self.signature) == 1 else 4.2

    @property
    def threshold(self) -> float:
        """The likeness above which a second in a lesson is taken for this source."""
        return max(self.least_threshold, 0.4 * self.strength)

    @property
    def can_attribute(self) -> bool:
        """Whether its bearings are known well enough to judge a single word."""
        return self.seconds >= _LEAST_S_TO_ATTRIBUTE and bool(self.bearings.any())


@dataclass(frozen=True, eq=False)
class Profile:
    """The sources of a room, and the signatures of the room without them, both with the oldest first."""

    microphones: int = 1
    sources: tuple[Source, ...] = ()
    backgrounds: tuple[Floats, ...] = ()

    @property
    def can_attribute(self) -> bool:
        """Whether "who spoke" can have an answer."""
        return any(source.can_attribute for source in self.sources)

    @cached_property
    def patterns(self) -> Floats:
        """(sources x stretches, values): each source's signature, less all that it shares with a background."""
        patterns = np.vstack([bins.stretched(source.signature, FIRST_BIN) for source in self.sources])
        patterns = patterns.reshape(len(patterns), -1)
        for background in self.backgrounds:
            unit = background.ravel() / (np.linalg.norm(background) + bins.TINY)
            patterns -= np.outer(np.maximum(patterns @ unit, 0), unit)
        return patterns
