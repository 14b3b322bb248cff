"""All that is known of a room. It is statistics over minutes, from which no sound can be recovered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from .. import spectra
from ..features import Floats
from ..signature import FIRST_BIN, correlation
from .operating_point import OperatingPoint

MAX_PLACES = 8
MAX_TAUGHT = 4
"""Of those places. When the user teaches one more, the oldest counts as self-taught."""
MAX_BACKGROUNDS = 6
"""A background is a place that the user marked as not the TV."""
SAME_PLACE = 0.5
"""The least `correlation` of two mean ripples of one place. Different real loudspeakers give 0.27 at most."""
UNCHANGED = 0.8
"""Below this `correlation`, a known loudspeaker or the satellite has been nudged, and the old estimate is of no use."""
_MIN_ONSETS = 8.0
"""The mean weight of a bin's onsets with which a single word can be judged. A second of TV adds about 0.5."""
_MAX_OLD_S = 90
"""In a merge, the old estimate weighs as this many seconds at most, so that a place can follow a slow drift."""
_HALF_LIFE_S = 2 * 86_400
_FORGOTTEN_USE_S = 1.0
"""A place is dropped when its `use_s` falls to this: two weeks after two minutes of play, a month after daily use."""


@dataclass(frozen=True, eq=False)
class Place:
    """Where one loudspeaker stands, as the microphones hear it."""

    ripple: Floats
    """(1 or 4, signature.BINS), the mean of its signatures."""
    bearings: Floats
    """(4, bearings.BINS), the sum of its `bearings.summary`; zeros with one microphone."""
    seconds: int
    """How much sound it was estimated from."""
    strength: float
    """The median `match_score` of its own sound, on seconds that were held out of the estimate."""
    taught: bool
    """Whether the user taught it. Then only the user removes it."""
    use_s: float
    """How long it has played, with a half-life of two days."""

    @property
    def microphones(self) -> int:
        """1, or 2 if a pair heard it."""
        return min(len(self.ripple), 2)

    @cached_property
    def can_attribute(self) -> bool:
        """Whether its bearings are known well enough to judge a single word."""
        return bool(self.bearings[0].mean() >= _MIN_ONSETS)


@dataclass(frozen=True, eq=False)
class Profile:
    """The places of the loudspeakers, and what the user marked as not the TV, both with the oldest first."""

    places: tuple[Place, ...] = ()
    backgrounds: tuple[Floats, ...] = ()
    """Mean ripples."""
    operating_points: Mapping[str, OperatingPoint] = field(default_factory=dict)
    """By the name of a model from the papers."""

    @property
    def bearings(self) -> list[Floats]:
        """The bearings of each place that is known well enough to tell who spoke."""
        return [place.bearings for place in self.places if place.can_attribute]

    def place_of(self, ripple: Floats) -> Place | None:
        """Return the known place that a mean ripple comes from."""
        best = max(self.places, key=lambda place: similarity(place.ripple, ripple), default=None)
        return best if best and similarity(best.ripple, ripple) > SAME_PLACE else None

    def is_background(self, ripple: Floats) -> bool:
        """Tell whether the user marked this place as not the TV."""
        return any(similarity(background, ripple) > SAME_PLACE for background in self.backgrounds)

    def with_place(self, new: Place) -> Profile:
        """Add a place, or update the known one that it matches. If full, drop the least used self-taught place."""
        known = self.place_of(new.ripple)
        places = [place for place in self.places if place is not known]
        new = _merged(known, new) if known else new
        if len(taught := [place for place in places if place.taught]) + new.taught > MAX_TAUGHT:
            places[places.index(taught[0])] = replace(taught[0], taught=False)
        if len(places) >= MAX_PLACES:
            places.remove(min(places, key=lambda place: (place.taught, place.use_s)))
        backgrounds = self._other_backgrounds(new.ripple) if new.taught else self.backgrounds
        return replace(self, places=(*places, new), backgrounds=backgrounds)

    def with_background(self, ripple: Floats) -> Profile:
        """Mark a place as not the TV, and remove the loudspeaker that was known there."""
        known = self.place_of(ripple)
        return replace(
            self,
            places=tuple(place for place in self.places if place is not known),
            backgrounds=(*self._other_backgrounds(ripple), ripple)[-MAX_BACKGROUNDS:],
        )

    def aged(self, seconds: int, played_s: Mapping[Place, int]) -> Profile:
        """Let time pass, in which some places played. One that is no longer heard is dropped."""
        left = 0.5 ** (seconds / _HALF_LIFE_S)
        places = (replace(place, use_s=left * place.use_s + played_s.get(place, 0)) for place in self.places)
        return replace(self, places=tuple(place for place in places if place.taught or place.use_s > _FORGOTTEN_USE_S))

    def _other_backgrounds(self, ripple: Floats) -> tuple[Floats, ...]:
        return tuple(other for other in self.backgrounds if similarity(other, ripple) < SAME_PLACE)


def similarity(stored: Floats, ripple: Floats) -> float:
    """Return the `correlation` of two mean ripples at the temperature that fits best. Mono and a pair give 0."""
    if stored.shape != ripple.shape:
        return 0.0
    return max(correlation(each, ripple) for each in spectra.at_each_scale(stored, FIRST_BIN))


def _merged(old: Place, new: Place) -> Place:
    """Return the mean of two estimates, or the new one if the place has changed."""
    old_s = min(old.seconds, _MAX_OLD_S) if similarity(old.ripple, new.ripple) > UNCHANGED else 0
    share = old_s / (old_s + new.seconds)
    return Place(
        share * old.ripple + (1 - share) * new.ripple,
        old.bearings * (old_s / old.seconds) + new.bearings,
        old_s + new.seconds,
        share * old.strength + (1 - share) * new.strength,
        old.taught or new.taught,
        max(old.use_s, new.use_s),
    )
