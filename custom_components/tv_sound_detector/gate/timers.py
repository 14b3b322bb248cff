"""Whether a voice timer may be ringing. Home Assistant has no state for that, so it is inferred."""

import math
from collections.abc import Mapping

# Time for the satellite to have its ears back before the first ring.
LEAD_S = 10.0
# Nothing reports that a timer was stopped, so the gate allows this long for it.
RING_S = 15 * 60.0


class Timers:
    """Follows the running timers of one satellite."""

    def __init__(self) -> None:
        self._due_at: dict[str, float] = {}
        self._ringing_until = -math.inf

    def step(self, now: float, seconds_left: Mapping[str, float]) -> bool:
        """Take the timers that count down now, and return whether one is about to ring or may be ringing."""
        # One that vanishes near its end has rung. One that vanishes earlier was cancelled or paused.
        if any(timer not in seconds_left and due_at - now <= LEAD_S for timer, due_at in self._due_at.items()):
            self._ringing_until = now + RING_S
        self._due_at = {timer: now + left for timer, left in seconds_left.items()}
        return now < self._ringing_until or any(left <= LEAD_S for left in seconds_left.values())
