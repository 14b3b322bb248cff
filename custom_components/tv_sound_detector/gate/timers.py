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
        self._known: set[str] = set()
        self._ringing_until = -math.inf

    def step(self, now: float, seconds_left: Mapping[str, float]) -> bool:
        """Take the unfinished timers, a paused one with infinite time, and return whether one may be ringing."""
        # A timer that was cut short rings without warning, and looks like a cancelled one. Both count as ringing.
        if self._known - seconds_left.keys():
            self._ringing_until = now + RING_S
        self._known = set(seconds_left)
        return now < self._ringing_until or any(left <= LEAD_S for left in seconds_left.values())
