"""Keeps a room's profile up to date, from self-teaching and from the user's lessons, and stores it."""

import logging
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ..contract import REFERENCE_STALE_S, Action, LessonOutcome, RoomPhase
from ..features import Floats
from . import lessons, profile_file
from .lessons import Lesson
from .observations import Observation, Stretch
from .profile import SAME_PLACE, Place, Profile, similarity
from .self_teaching import SelfTeacher

_LOGGER = logging.getLogger(__name__)
_LESSONS = {Action.TEACH_TV: RoomPhase.LEARNING_TV, Action.TEACH_NOT_TV: RoomPhase.LEARNING_NOT_TV}
_REFUSALS = {
    RoomPhase.LEARNING_TV: LessonOutcome.NOT_A_LOUDSPEAKER,
    RoomPhase.LEARNING_NOT_TV: LessonOutcome.TV_WAS_PLAYING,
}
_SAVE_EVERY_S = 6 * 3600
"""A new place and a lesson are stored at once. Small updates wait this long, or for the agent to stop."""


class Learning:
    """Holds the profile, runs lessons and self-teaching, and saves what they change."""

    ACTIONS = frozenset(
        {*_LESSONS, Action.CANCEL_LESSON, Action.UNDO, Action.FORGET_ROOM}
        | {Action.REFERENCE_ON, Action.REFERENCE_OFF, Action.OWN_SOUND_ON, Action.OWN_SOUND_OFF}
    )

    def __init__(self, profile: Profile, path: Path | None = None) -> None:
        """Start from a profile, and store later ones at `path` if there is one."""
        self.profile = self._stored = profile
        self.lesson: Lesson | None = None
        self.last_lesson: LessonOutcome | None = None
        self.before_lesson: Profile | None = None
        """What `undo` brings back."""
        self.damaged = False
        """Whether the file was set aside, and nothing has been learned since."""
        self.operating_points = dict(profile.operating_points)
        self._path, self._teacher = path, SelfTeacher()
        self._last_ripple: Floats | None = None
        self._played_s: Counter[Place] = Counter()
        self._now_s = self._aged_at_s = self._linked_on_until_s = self._own_sound_until_s = 0

    @classmethod
    def stored_at(cls, path: Path) -> Learning:
        """Go on from the agent's own file, which may be missing or damaged."""
        profile, damaged = Profile(), False
        try:
            profile, damaged = profile_file.load_or_set_aside(path)
        except profile_file.ProfileError as error:
            _LOGGER.warning("Going on without it: %s", error)
            if os.path.lexists(path):  # It may hold what the user taught, so it is not overwritten.
                return cls(profile)
        learning = cls(profile, path)
        learning.damaged = damaged
        return learning

    def wants_sound(self, *, from_known_place: bool) -> bool:
        """Tell whether an observation of the next second would be used."""
        up_to_date = from_known_place and not self.lesson and self._teacher.is_up_to_date(self._now_s)
        return not up_to_date and self._now_s >= self._own_sound_until_s

    @property
    def wants_bearings(self) -> bool:
        """Whether to compute the bearings. They are costly, so self-teaching takes them every 2 s."""
        return bool(self.lesson) or (self._teacher.promising and self._now_s % 2 == 0)

    def step(self, observation: Observation | None, heard: Place | None) -> None:
        """Let one second pass, in which a known place may have been heard."""
        self._now_s += 1
        if heard:
            self._played_s[heard] += 1
        if self.lesson:
            self.lesson.elapsed_s += 1
            self.lesson.observations += [observation] if observation else []
            if self.lesson.progress >= 1:
                self._finish(self.lesson)
        elif observation:
            self._teach_itself(observation)
        if self._now_s % _SAVE_EVERY_S == 0 and self.profile.places:
            self.save()

    def carry_out(self, action: Action) -> None:
        """Carry out one of `ACTIONS`. Each is safe to repeat."""
        match action:
            case Action.REFERENCE_ON | Action.REFERENCE_OFF:
                self._linked_on_until_s = self._now_s + REFERENCE_STALE_S * (action is Action.REFERENCE_ON)
            case Action.OWN_SOUND_ON | Action.OWN_SOUND_OFF:
                self._own_sound_until_s = self._now_s + REFERENCE_STALE_S * (action is Action.OWN_SOUND_ON)
            case Action.CANCEL_LESSON if self.lesson:
                self.lesson, self.last_lesson = None, LessonOutcome.CANCELLED
            case Action.UNDO if self.before_lesson:
                self._change(self.before_lesson)
                self.before_lesson = None
            case Action.FORGET_ROOM if self.profile.places or self.profile.backgrounds:
                self._change(Profile())
            case _ if action in _LESSONS and not (self.lesson and self.lesson.phase is _LESSONS[action]):
                self.lesson = Lesson(_LESSONS[action])

    def save(self) -> None:
        """Bring the places' ages up to date, and store the profile. One with no place and no change is not written."""
        unchanged = self.profile is self._stored and self.operating_points == self.profile.operating_points
        if unchanged and not self.profile.places:
            return
        self.profile = self._stored = self._aged()
        try:
            if self._path:
                profile_file.save(self._path, self.profile)
        except profile_file.ProfileError as error:
            _LOGGER.warning("%s. It holds until the agent stops", error)

    def _aged(self) -> Profile:
        """Return the profile with the elapsed time, each place's playing time and the operating points applied."""
        profile = self.profile.aged(self._now_s - self._aged_at_s, self._played_s)
        self._aged_at_s, self._played_s = self._now_s, Counter()
        return replace(profile, operating_points=dict(self.operating_points))

    def _teach_itself(self, observation: Observation) -> None:
        old = self.profile
        place = self._teacher.step(old, observation, self._now_s, linked_on=self._now_s < self._linked_on_until_s)
        if place:
            self.profile, self.damaged = self._aged().with_place(place), False
            if not (known := old.place_of(place.ripple)):
                _LOGGER.info("Learned the place of a loudspeaker")
            if not known or len(self.profile.bearings) > len(old.bearings):
                self.save()

    def _finish(self, lesson: Lesson) -> None:
        # A user who repeats a refused lesson at the same place means it, so it is then accepted.
        ripple = Stretch(lesson.observations).mean if lesson.observations else None
        before, self._last_ripple = self._last_ripple, ripple
        same_place = ripple is not None and before is not None and similarity(before, ripple) > SAME_PLACE
        repeated = same_place and self.last_lesson is _REFUSALS[lesson.phase]
        teach = lessons.teach_tv if lesson.phase is RoomPhase.LEARNING_TV else lessons.teach_not_tv
        outcome, profile = teach(self.profile, lesson.observations, insist=repeated)
        _LOGGER.info("The lesson ended: %s", outcome)
        if profile is not self.profile:
            self._change(profile)
        self.lesson, self.last_lesson = None, outcome

    def _change(self, profile: Profile) -> None:
        """Replace the profile at the user's request, and keep the old one for `undo`."""
        self.before_lesson, self.profile, self.operating_points = self.profile, profile, dict(profile.operating_points)
        self.lesson, self.last_lesson, self.damaged, self._teacher = None, None, False, SelfTeacher()
        self.save()
