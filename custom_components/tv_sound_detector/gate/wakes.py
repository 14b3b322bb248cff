"""Which requests of a satellite began with a wake word, and which of those may be refused."""

import math
from collections.abc import Sequence
from enum import StrEnum

from ..contract import WakeOrigin

# Between a reply and its follow-up turn a satellite reports idle for a moment.
FOLLOW_UP_S = 5.0
# A button press looks like a wake word, and a person may be misjudged: trying again always works.
SECOND_TRY_S = 10.0


class Activity(StrEnum):
    """The states of an Assist satellite that tell a wake from a follow-up."""

    IDLE = "idle"
    LISTENING = "listening"


class Outcome(StrEnum):
    """What became of a wake while the TV played."""

    OBSERVED = "observed"
    BLOCKED = "blocked"
    ALLOWED = "allowed"


class Wakes:
    """Follows the state of one satellite."""

    def __init__(self, activity: str | None) -> None:
        self._activity = activity
        self._in_dialogue_until = -math.inf
        self._refused_at = -math.inf
        self.woken = False

    def follow(self, now: float, activity: str | None) -> bool:
        """Take the satellite's state, and return whether it has just woken. `woken` holds while it then listens."""
        before, self._activity = self._activity, activity
        if activity == before:
            return False
        if before not in (Activity.IDLE, Activity.LISTENING):
            self._in_dialogue_until = now + FOLLOW_UP_S
        self.woken = activity == Activity.LISTENING and now >= self._in_dialogue_until
        return self.woken

    def is_second_try(self, now: float) -> bool:
        """Whether a wake was refused a moment ago."""
        return now - self._refused_at < SECOND_TRY_S

    def judge(self, now: float, answers: Sequence[WakeOrigin]) -> Outcome:
        """Block a wake only if every detector that was asked puts it on the TV."""
        if set(answers) != {WakeOrigin.TV}:
            return Outcome.ALLOWED
        self._refused_at = now
        return Outcome.BLOCKED
