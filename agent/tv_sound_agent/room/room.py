"""The room as the pipeline and Home Assistant see it: a profile, its lessons and its status."""

import logging
from collections import deque
from pathlib import Path

from ..contract import Action, RoomPhase, RoomStatus, WakeOrigin
from ..features import Second
from . import store, teaching
from .attribution import RecentSound
from .examples import Examples, same_source
from .lessons import Lesson, Link
from .profile import Profile
from .signature import Ear, Example
from .tracker import Tracker

_LOGGER = logging.getLogger(__name__)
_STEADY_COUNT_S = 5
_PROGRESS_STEP = 5
_LESSONS = {Action.TEACH_TV: RoomPhase.LEARNING_TV, Action.TEACH_NOT_TV: RoomPhase.LEARNING_NOT_TV}
_FAULTS = {
    RoomPhase.MOVED: "a loudspeaker plays from a place that the room profile does not know",
    RoomPhase.CHANNELS_CHANGED: "the room profile was made with another number of microphones",
}


class Room:
    """Sharpens the general detector's score, and learns when it is told what it hears."""

    ACTIONS = frozenset({*_LESSONS, Action.REFERENCE_ON, Action.REFERENCE_OFF, Action.FORGET_ROOM})

    def __init__(self, profile: Profile | None = None, path: Path | None = None) -> None:
        """Start from a profile, and save each later one to `path` if there is one."""
        self.profile = profile or Profile()
        self.recent = RecentSound()
        self._path = path
        self._outcome: RoomPhase | None = None
        self._fault: RoomPhase | None = None
        self._link = Link()
        self._lesson: Lesson | None = None
        self._not_tv: list[Example] = []
        self._refused: Examples | None = None
        self.reset()

    @classmethod
    def fixed(cls, path: Path) -> "Room":
        """Return the room of a file that is only read. Raises `ProfileError`."""
        return cls(store.load(path))

    @classmethod
    def kept_in(cls, path: Path) -> "Room":
        """Return the room of the agent's own file, which may be missing or damaged."""
        profile, damaged = None, False
        try:
            profile, damaged = store.load_or_set_aside(path)
        except store.ProfileError as error:
            _LOGGER.warning("Going on without it: %s", error)
        room = cls(profile, path)
        room._outcome = RoomPhase.DAMAGED if damaged else None
        return room

    @property
    def status(self) -> RoomStatus:
        """What to tell Home Assistant."""
        phase, percent = (RoomPhase.LEARNED, 100) if self.profile.sources else (RoomPhase.NOT_LEARNED, 0)
        phase = self._outcome or self._fault or phase
        if self._lesson:
            phase, percent = self._lesson.phase, int(100 * self._lesson.progress / _PROGRESS_STEP) * _PROGRESS_STEP
        can_attribute = self.profile.can_attribute and not self._fault
        return RoomStatus(phase, percent, len(self.profile.sources), self._microphones, can_attribute)

    def reset(self) -> None:
        """Forget all sound, as before another file."""
        self.recent.clear()
        self._ear = Ear()
        self._microphones = self.profile.microphones
        self._counts: deque[int] = deque(maxlen=_STEADY_COUNT_S)
        self._track_afresh()

    def obey(self, action: Action) -> None:
        """Carry out one of `ACTIONS`."""
        if action in _LESSONS:
            self._lesson = Lesson(_LESSONS[action])
        elif action is Action.FORGET_ROOM:
            self._lesson, self._link, self._not_tv, self._refused = None, Link(), [], None
            self._adopt(Profile(self._microphones))
        else:
            self._link.report(on=action is Action.REFERENCE_ON)

    def who_spoke(self) -> WakeOrigin:
        """Tell who said the wake word that has just ended."""
        return WakeOrigin.UNKNOWN if self._fault else self.recent.who_spoke(self.profile)

    def count(self, microphones: int) -> None:
        """Take the number of working microphones in the next second. A brief change is ignored."""
        self._counts.append(microphones)
        if len(set(self._counts)) == 1:
            self._microphones = microphones

    def hear(self, second: Second, general: float) -> float:
        """Take the next second with the general detector's score, and return the score in this room."""
        for_teaching = bool(self._lesson) or self._link.wants_tv
        wanted = for_teaching or self._tracker or self._link.reporting
        return self.take(self._ear.listen(second, general, for_teaching=for_teaching) if wanted else None, general)

    def take(self, example: Example | None, general: float = 0.0) -> float:
        """Do as `hear` does, from the second's example; None stands for a second with nothing to hear."""
        score, heard = general, None
        if self._tracker:
            fits = (example.microphones if example else self._microphones) == self.profile.microphones
            tracked = self._tracker.step(example if fits else None, general)
            score = tracked if fits else general
            heard = None if self._tracker.heard is None else self.profile.sources[self._tracker.heard]
            self._note_fault(moved=self._tracker.moved)
        if self._lesson:
            self._lesson.add(example)
            if self._lesson.progress >= 1:
                self._finish(self._lesson)
        elif (profile := self._link.step(self.profile, example, heard, lost=bool(self._fault))) is not self.profile:
            self._adopt(profile)
        return score

    def _note_fault(self, *, moved: bool) -> None:
        changed = self._microphones != self.profile.microphones
        fault = RoomPhase.CHANNELS_CHANGED if changed else RoomPhase.MOVED if moved else None
        if fault is self._fault:
            return
        if fault:
            _LOGGER.warning("Using the general detector alone: %s. If that lasts, teach the room again", _FAULTS[fault])
        else:
            _LOGGER.info("The room profile fits again")
        self._fault, self._outcome = fault, None

    def _finish(self, lesson: Lesson) -> None:
        if lesson.phase is RoomPhase.LEARNING_TV:
            heard = Examples(lesson.examples, self._microphones)
            teacher = teaching.INSISTENT_USER if self._refused and same_source(heard, self._refused) else teaching.USER
            outcome = teaching.teach_tv(self.profile, lesson.examples, self._not_tv, teacher)
            self._refused = heard if outcome.phase is RoomPhase.NOT_A_LOUDSPEAKER else None
            if outcome.phase is RoomPhase.LEARNED:
                self._not_tv = []
        else:
            outcome, self._not_tv = teaching.teach_not_tv(self.profile, lesson.examples), lesson.examples
        _LOGGER.info("The lesson ended: %s", outcome.phase)
        if outcome.profile is not self.profile:
            self._adopt(outcome.profile)
        self._lesson, self._outcome = None, outcome.phase

    def _adopt(self, profile: Profile) -> None:
        self.profile, self._outcome = profile, None
        self._track_afresh()
        try:
            if self._path:
                store.save(self._path, profile)
        except store.ProfileError as error:
            _LOGGER.warning("%s. It holds until the agent stops", error)

    def _track_afresh(self) -> None:
        self._tracker = Tracker(self.profile) if self.profile.sources else None
        self._fault = None
