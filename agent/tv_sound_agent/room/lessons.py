"""Learning when the user says what is heard: the TV, or not the TV."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..contract import LessonOutcome, RoomPhase
from .observations import Observation, Stretch, median_judgement
from .profile import UNCHANGED, Profile, similarity

_MIN_S = 12
"""Audible seconds below which nothing is learned."""
_LONGEST_S = 180
_WANTED_S = {RoomPhase.LEARNING_TV: 90, RoomPhase.LEARNING_NOT_TV: 60}
"""Audible seconds after which a lesson ends."""
_MIN_STILLNESS = 0.3
"""A correlation. Below it, the sound did not come from a single place."""
_LIKELY_LOGIT = -2.0
"""Median log odds from the default detector, above which a source is likely a loudspeaker. Real ones reach it."""
_POSSIBLE_LOGIT = -7.0
"""Above this it is possibly one. Real people give -8.5 or less."""
_STRICT_STILLNESS = 0.8
"""The stillness and the persistence that a source needs if it is only possibly a loudspeaker."""


@dataclass
class Lesson:
    """Listens until it has enough audible seconds, or for three minutes."""

    phase: RoomPhase
    observations: list[Observation] = field(default_factory=list)
    elapsed_s: int = 0

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return max(self.elapsed_s / _LONGEST_S, len(self.observations) / _WANTED_S[self.phase])


class LessonResult(NamedTuple):
    """How a lesson ended, and the profile to go on with."""

    outcome: LessonOutcome
    profile: Profile


def teach_tv(profile: Profile, observations: Sequence[Observation], *, insist: bool) -> LessonResult:
    """Add the loudspeaker that was heard, or update it. With `insist`, even if it sounds like a person."""
    if len(observations) < _MIN_S:
        return LessonResult(LessonOutcome.TOO_QUIET, profile)
    stretch = Stretch(observations)
    known = profile.place_of(stretch.mean)
    if stretch.stillness < _MIN_STILLNESS or not (known or insist or _is_loudspeaker(stretch)):
        return LessonResult(LessonOutcome.NOT_A_LOUDSPEAKER, profile)
    place = stretch.place(taught=True)
    unchanged = known and similarity(known.ripple, place.ripple) > UNCHANGED
    return LessonResult(LessonOutcome.ALREADY_KNOWN if unchanged else LessonOutcome.LEARNED, profile.with_place(place))


def teach_not_tv(profile: Profile, observations: Sequence[Observation], *, insist: bool) -> LessonResult:
    """Mark what was heard as not the TV. A loudspeaker may be a mistake, so that is marked only with `insist`."""
    if len(observations) < _MIN_S:
        return LessonResult(LessonOutcome.TOO_QUIET, profile)
    stretch = Stretch(observations)
    known = profile.place_of(stretch.mean)
    if not insist and (known or _is_loudspeaker(stretch)):
        return LessonResult(LessonOutcome.TV_WAS_PLAYING, profile)
    return LessonResult(LessonOutcome.REMOVED if known else LessonOutcome.NOTED, profile.with_background(stretch.mean))


def _is_loudspeaker(stretch: Stretch) -> bool:
    logit = median_judgement(stretch.observations).logit
    if logit > _LIKELY_LOGIT:
        return stretch.stillness > _MIN_STILLNESS
    return logit > _POSSIBLE_LOGIT and min(stretch.stillness, stretch.persistence) > _STRICT_STILLNESS
