"""Answers who is speaking in voice requests, from the last few seconds of sound, which stay in memory."""

import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ..blocks import Block
from ..contract import FOLLOW_S, MAX_FOLLOWED, Answer, WakeOrigin
from ..features import Floats
from .detector import LATE_WAKE_WORD_S, PersonDetector

_HELD_S = 6.0
"""Enough for a late wake word, and for some sound before it in which the detector finds the noise floor."""
_WAKE_WORD_TAIL_S = 0.3
"""This much of a request may still be the wake word or its echo, since the detector judges a little late."""
_MIN_CLEAR_S = 0.5
"""The end of speech is reported only after this much clear speech. In a fainter voice, whole words could be missed."""


class _Request:
    """One request that is being followed."""

    def __init__(self, detector: PersonDetector | None) -> None:
        self.detector = detector
        self.deadline = time.monotonic() + FOLLOW_S
        self._elapsed_s = 0.0
        self._opened_s = detector.judged_s if detector else 0.0
        self._earlier_clear_s = 0.0

    def feed(self, pair: Block) -> None:
        if self.detector:
            self.detector.feed(pair)
            if self._elapsed_s < _WAKE_WORD_TAIL_S:
                self._earlier_clear_s = self.detector.clear_s
        self._elapsed_s += pair.length_s

    def answer(self, request: str) -> Answer:
        elapsed_s = round(self._elapsed_s, 2)
        if not self.detector:
            return Answer(request, WakeOrigin.UNKNOWN, elapsed_s)
        spoke = self._elapsed_s and self.detector.clear_s - self._earlier_clear_s >= _MIN_CLEAR_S
        quiet_s = round(self.detector.quiet_s, 2) if spoke else None
        return Answer(request, self.detector.origin(self._opened_s - LATE_WAKE_WORD_S), elapsed_s, quiet_s)


class VoiceRequests:
    """The requests of one input. The person detector runs only while one is open."""

    def __init__(self, weights: Path) -> None:
        self._weights = weights
        self._recent: deque[Block] = deque()
        self._recent_s = 0.0
        self._own_sound, self._since_own_sound_s = False, _HELD_S
        self._open: dict[str, _Request] = {}

    def __bool__(self) -> bool:
        return bool(self._open)

    def feed(self, pair: Block) -> None:
        """Take the next block of two channels. It is kept, not copied."""
        self._recent.append(pair)
        self._recent_s += pair.length_s
        self._since_own_sound_s += pair.length_s
        while self._recent_s - self._recent[0].length_s >= _HELD_S:
            self._recent_s -= self._recent.popleft().length_s
        for request in self._open.values():
            request.feed(pair)

    def interrupt(self) -> None:
        """Note that sound was lost, or that there is no pair of microphones. Open requests are in doubt from now on."""
        self._recent.clear()
        self._recent_s = 0.0
        for request in self._open.values():
            request.detector = None

    def note_own_sound(self, *, playing: bool) -> None:
        """Note that the satellite has started or stopped speaking. Its voice does not come from the TV either."""
        if self._own_sound and not playing:
            self._since_own_sound_s = 0.0
        self._own_sound = playing

    def who_spoke(self, summaries: Sequence[Floats]) -> WakeOrigin:
        """Tell who said the wake word that has just ended, given the bearings of the known loudspeakers."""
        detector = self._caught_up(summaries)
        return detector.who_said_wake_word() if detector else WakeOrigin.UNKNOWN

    def follow(self, request: str, summaries: Sequence[Floats]) -> None:
        """Open a request, unless it is open or too many are."""
        if request not in self._open and len(self._open) < MAX_FOLLOWED:
            self._open[request] = _Request(self._caught_up(summaries))

    def unfollow(self, request: str) -> None:
        """Close a request, if it is open."""
        self._open.pop(request, None)

    def answers(self) -> list[Answer]:
        """Return the present answer for each open request."""
        self._open = {name: each for name, each in self._open.items() if time.monotonic() < each.deadline}
        return [request.answer(name) for name, request in self._open.items()]

    def _caught_up(self, summaries: Sequence[Floats]) -> PersonDetector | None:
        # With less sound than this, a wake word may have been said before it began.
        if not summaries or self._recent_s < LATE_WAKE_WORD_S:
            return None
        detector = PersonDetector(summaries, self._weights)
        since_reply_s = min(self._since_own_sound_s, _HELD_S)
        if since_reply_s < min(self._recent_s, _HELD_S):
            self._replay(detector, _HELD_S, since_reply_s)
            detector.end_own_sound()
        self._replay(detector, since_reply_s, 0)
        return detector

    def _replay(self, detector: PersonDetector, from_age_s: float, to_age_s: float) -> None:
        age_s = self._recent_s
        for block in self._recent:
            start, end = (max(0, round((age_s - each) * block.rate)) for each in (from_age_s, to_age_s))
            detector.feed(block.cut(start, end))
            age_s -= block.length_s
