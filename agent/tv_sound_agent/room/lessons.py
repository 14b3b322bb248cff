"""Gathers examples: for a while after a button is pressed, and without end from a linked entity."""

from collections import deque
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ..contract import REFERENCE_STALE_S, RoomPhase
from . import teaching
from .profile import Profile, Source
from .signature import Example

_LONGEST_S = 180
_WANTED_S = {RoomPhase.LEARNING_TV: 120, RoomPhase.LEARNING_NOT_TV: 60}
_REST_S, _SHORT_REST_S = 900, 120
"""Between two looks at the TV, once it is known and until then. They bound the CPU time and the writes to disk."""
_MOST_DOUBT = 2400
"""Seconds of playing with the entity off. An entity may be wrong for half an hour."""
_CLEARLY_LIVE = 0.2


@dataclass
class Lesson:
    """Listens until it has enough audible seconds, or for three minutes."""

    phase: RoomPhase
    examples: list[Example] = field(default_factory=list)
    _elapsed_s: int = 0

    def add(self, example: Example | None) -> None:
        """Take the next second."""
        self._elapsed_s += 1
        if example and example.audible:
            self.examples.append(example)

    @property
    def progress(self) -> float:
        """From 0 to 1."""
        return max(self._elapsed_s / _LONGEST_S, len(self.examples) / _WANTED_S[self.phase])


class Link:
    """Learns from an entity's state, which is wrong for long stretches: a TV is on but muted while people talk."""

    def __init__(self) -> None:
        self._on = False
        self._fresh_s = self._rest_s = 0
        self._tv: list[Example] = []
        self._not_tv: deque[Example] = deque(maxlen=_WANTED_S[RoomPhase.LEARNING_TV])
        self._off_s = 0
        self._doubts: WeakKeyDictionary[Source, int] = WeakKeyDictionary()

    def report(self, *, on: bool) -> None:
        """Take the entity's state, which holds until it goes stale."""
        if not on:
            self._tv.clear()
        self._on, self._fresh_s = on, REFERENCE_STALE_S

    @property
    def reporting(self) -> bool:
        """Whether the entity's state is known."""
        return self._fresh_s > 0

    @property
    def wants_tv(self) -> bool:
        """Whether the next second would be kept as an example of the TV."""
        return self._on and self.reporting and not self._rest_s

    def step(self, profile: Profile, example: Example | None, heard: Source | None, *, lost: bool) -> Profile:
        """Take the next second and the source that it came from; return the profile, which seldom is a new one."""
        if not self.reporting:
            return profile
        wanted = self.wants_tv
        self._fresh_s -= 1
        self._rest_s = min(max(0, self._rest_s - 1), _SHORT_REST_S if lost else _REST_S)
        if not (example and example.audible):
            return profile
        if heard and heard.linked and self._doubt(heard, example) > _MOST_DOUBT:
            return teaching.dismiss(profile, heard)
        if wanted:
            self._tv.append(example)
        elif not self._on and not heard:
            # One second in five, so that the examples span several talkers.
            self._off_s += 1
            if self._off_s % 5 == 0:
                self._not_tv.append(example)
        if len(self._tv) < _WANTED_S[RoomPhase.LEARNING_TV]:
            return profile
        tv, self._tv = self._tv, []
        outcome = teaching.teach_tv(profile, tv, self._not_tv, teaching.LINK)
        self._rest_s = _SHORT_REST_S if outcome.phase is RoomPhase.NOT_A_LOUDSPEAKER else _REST_S
        return outcome.profile

    def _doubt(self, source: Source, example: Example) -> int:
        """Count against a source the time that it plays with the entity off, and more if it sounds like a person."""
        step = -1 if self._on else 4 if example.general < _CLEARLY_LIVE else 1
        self._doubts[source] = max(0, self._doubts.get(source, 0) + step)
        return self._doubts[source]
