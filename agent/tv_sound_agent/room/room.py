"""Scores sound by its place first, and by the default detector where the place is unknown."""

from collections import deque
from typing import NamedTuple

from ..contract import RoomPhase, RoomStatus
from ..detectors.default import DefaultDetector, Judgement
from ..features import Second
from ..signature import SignatureExtractor
from .learning import Learning
from .observations import observe
from .operating_point import OperatingPoint
from .prior import Prior
from .tracker import PlaceTracker


class _Skip(NamedTuple):
    """How many seconds to skip while the verdict is sure, and the change of level that ends the skip early."""

    seconds: int
    unless_db: float


_SURELY_LIVE = -7.5
"""Log odds from the default detector, so low that one more second cannot change the verdict."""
_KNOWN_PLACE = _Skip(seconds=3, unless_db=10.0)
_NO_SOUND = _Skip(seconds=3, unless_db=3.0)
_LONG_QUIET = _Skip(seconds=19, unless_db=3.0)
_LONG_QUIET_AFTER_S = 30
"""Without any sign of media. By then the default detector has forgotten the last programme."""
_LIVE_SOUND = _Skip(seconds=1, unless_db=10.0)
_IN_DOUBT = _Skip(seconds=0, unless_db=0.0)
_FORGET_AFTER_S = 5
"""The default detector is reset when it has not run for this long, so that old evidence is not used on new sound."""
_SURE_LOGIT = 3.0
"""Log odds of 20 to 1."""
_STEADY_COUNT_S = 5
"""A new number of microphones is reported once it has lasted for this many audible seconds."""
_MOVED_AFTER_S = 30
"""Of media from an unknown place, before the phase is `moved`. Longer than a video on a phone usually plays."""
_PROGRESS_STEP_PERCENT = 5


class Room:
    """Gives the log odds of media for each second of one stream, and passes its observations to `Learning`."""

    def __init__(self, detector: DefaultDetector, learning: Learning) -> None:
        self._learning = learning
        self._detector, self._signatures, self._tracker = detector, SignatureExtractor(), PlaceTracker()
        self.logit = 0.0
        """The log odds of media in the last second."""
        self._heard_dbfs = 0.0
        self._skipped_s = self._unjudged_s = self._unknown_place_s = self._surely_off_s = 0
        self._prior, self._moved = Prior(), False
        self._skip = _IN_DOUBT
        self._counts: deque[int] = deque(maxlen=_STEADY_COUNT_S)
        self.microphones: int | None = None
        """1, or 2 for a pair or more. None until sound has been heard."""

    @property
    def status(self) -> RoomStatus:
        """What to tell Home Assistant."""
        learning, profile = self._learning, self._learning.profile
        microphones = self.microphones or max((place.microphones for place in profile.places), default=1)
        places = sum(place.microphones == microphones for place in profile.places)
        if places:
            phase = RoomPhase.MOVED if self._moved else RoomPhase.LEARNED
        elif profile.places:
            phase = RoomPhase.CHANNELS_CHANGED
        else:
            phase = RoomPhase.DAMAGED if learning.damaged else RoomPhase.NOT_LEARNED
        ready = phase is RoomPhase.LEARNED and microphones > 1 and bool(profile.bearings)
        percent = 100 * bool(places)
        if lesson := learning.lesson:
            phase, percent = lesson.phase, int(100 * lesson.progress // _PROGRESS_STEP_PERCENT) * _PROGRESS_STEP_PERCENT
        return RoomStatus(
            phase, percent, places, microphones, ready, learning.last_lesson, bool(learning.before_lesson)
        )

    def try_to_skip(self, level_dbfs: float) -> bool:
        """Let the next second pass if the last verdict still holds for it. If not, it has to be given to `hear`."""
        self._surely_off_s = self._surely_off_s + 1 if self.logit < -_SURE_LOGIT else 0
        if self._skipped_s >= self._skip.seconds or abs(level_dbfs - self._heard_dbfs) >= self._skip.unless_db:
            self._skipped_s, self._heard_dbfs = 0, level_dbfs
            return False
        self._skipped_s += 1
        self._tracker.skip()
        if self._tracker.sure:
            self._idle_detector()
        elif self._skip is _LIVE_SOUND:
            self._prior.step(self.logit)
        self._learning.step(None, self._tracker.heard)
        return True

    def hear(self, second: Second) -> None:
        """Judge the next second."""
        tracker, learning = self._tracker, self._learning
        signature = self._signatures.extract(second)
        tracker.step(learning.profile, signature)
        if tracker.sure and not learning.lesson:
            judgement, self.logit = None, tracker.evidence
            self._idle_detector()
        else:
            judgement, self._unjudged_s = self._detector.judge(second, signature), 0
            prior = self._prior.logit(judgement.stillness, learned=bool(learning.profile.places))
            self.logit = tracker.combine(judgement.logit, prior)
        self._watch_for_move()
        observation, audible = None, bool(signature and signature.audible)
        if signature and audible:
            self._prior.step(self.logit)
            self._count_microphones(len(second.samples))
            if learning.wants_sound(from_known_place=tracker.sure):
                observation = observe(second, signature, judgement, with_bearings=learning.wants_bearings)
        learning.step(observation, tracker.heard)
        self._skip = _IN_DOUBT if learning.lesson else self._seconds_to_skip(judgement, audible=audible)

    def hear_nothing(self) -> None:
        """Let a second pass that is not to be judged."""
        self.logit, self._skip = -_SURE_LOGIT, _IN_DOUBT
        self._idle_detector()
        self._tracker.step(self._learning.profile, None)
        self._watch_for_move()
        self._learning.step(None, None)

    def adjust(self, model: str, logit: float) -> float:
        """Calibrate a paper model's log odds for the second just heard, and add the evidence of a known place.

        If the class of that second is sure, it also updates the model's operating point.
        """
        point = self._learning.operating_points.get(model, OperatingPoint())
        if self._tracker.heard or self.logit < -_SURE_LOGIT:
            self._learning.operating_points[model] = point.with_second(logit, tv=bool(self._tracker.heard))
        return self._tracker.combine(point.apply(logit))

    def _seconds_to_skip(self, judgement: Judgement | None, *, audible: bool) -> _Skip:
        if not judgement and self._tracker.heard and not self._learning.wants_sound(from_known_place=True):
            return _KNOWN_PLACE
        if not judgement or self._tracker.evidence > 0:
            return _IN_DOUBT
        if not audible and judgement.logit < -_SURE_LOGIT:
            return _LONG_QUIET if self._surely_off_s > _LONG_QUIET_AFTER_S else _NO_SOUND
        return _LIVE_SOUND if judgement.logit < _SURELY_LIVE else _IN_DOUBT

    def _idle_detector(self) -> None:
        self._unjudged_s += 1
        if self._unjudged_s == _FORGET_AFTER_S:
            self._detector.reset()
            self._prior.end_of_sound()

    def _watch_for_move(self) -> None:
        """Notice a loudspeaker that keeps playing from an unknown place."""
        unknown_place = self.logit > 0 > self._tracker.evidence
        step = 1 if unknown_place else -5 if self._tracker.heard else -1
        self._unknown_place_s = min(max(self._unknown_place_s + step, 0), _MOVED_AFTER_S)
        if self._unknown_place_s in (0, _MOVED_AFTER_S):
            self._moved = bool(self._unknown_place_s)

    def _count_microphones(self, count: int) -> None:
        self._counts.append(count)
        if len(set(self._counts)) == 1:
            self.microphones = count
