"""Whether one satellite should be muted now, and why. Plain Python, in which time is an argument."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from ..states import GateReason

# A chime or a short announcement is not worth two writes to flash. During a longer sound, the user may say "stop".
BUSY_OPENS_AFTER_S = 5.0
# After it opens, the gate rests before it closes again. Each recent closure doubles the rest, so that a wavering
# detector cannot wear out a flash memory: it causes about 17 closures an hour at most.
FIRST_REST_S = 15.0
LONGEST_REST_S = 300.0
RECENT_CLOSURES_S = 1800.0


@dataclass(frozen=True)
class MuteLimits:
    """The limits of a detector that wants the satellite muted."""

    longest_closure_s: float
    tail_s: float
    """How long the detector may go on reporting a sound that has ended."""

    @classmethod
    def most_cautious(cls, limits: Sequence[Self]) -> Self | None:
        """Return the limits that mute least among several detectors, or None if there is no detector."""
        if not limits:
            return None
        return cls(min(each.longest_closure_s for each in limits), max(each.tail_s for each in limits))


@dataclass(frozen=True)
class SatelliteStatus:
    """The satellite now. `busy` is a request, a reply or any sound of its own."""

    online: bool
    busy: bool
    paused: bool
    timer_may_ring: bool
    has_control: bool


class MutePolicy:
    """Opens at once for any reason, and closes only when there is none."""

    def __init__(self) -> None:
        self.closed = False
        self._busy_since: float | None = None
        self._busy_until = -math.inf
        self._opened_at = -math.inf
        self._closures: list[float] = []
        self._first_closed_at: float | None = None
        self._held_open: GateReason | None = None

    def hold_open(self, reason: GateReason) -> None:
        """Stay open until the TV stops."""
        self._held_open = self._held_open or reason

    def step(self, now: float, limits: MuteLimits | None, status: SatelliteStatus) -> GateReason:
        """Open or close, and return the reason. `limits` is None while no detector wants the satellite muted."""
        if status.busy or self._busy_since is not None:
            self._busy_until = now
        if not status.busy:
            self._busy_since = None
        elif self._busy_since is None:
            self._busy_since = now

        if limits is None:
            self._first_closed_at = self._held_open = None
            reason = GateReason.NO_TV
        else:
            reason = self._reason_to_be_open(now, limits, status) or GateReason.TV_PLAYING

        if reason.closed and not self.closed:
            self._closures = [*(at for at in self._closures if now - at < RECENT_CLOSURES_S), now]
            if self._first_closed_at is None:
                self._first_closed_at = now
        elif self.closed and not reason.closed:
            self._opened_at = now
        self.closed = reason.closed
        return reason

    def skip_rest(self) -> None:
        """Allow the gate to close again at once."""
        self._opened_at = -math.inf

    def _reason_to_be_open(self, now: float, limits: MuteLimits, status: SatelliteStatus) -> GateReason | None:
        if self._first_closed_at is not None and now - self._first_closed_at >= limits.longest_closure_s:
            self.hold_open(GateReason.TOO_LONG)
        if self._held_open:
            return self._held_open
        if status.paused:
            return GateReason.PAUSED
        if status.timer_may_ring:
            return GateReason.TIMER
        if not status.has_control:
            return GateReason.CONTROL_FAULT if status.online else GateReason.OFFLINE
        if self.closed:
            busy_s = 0.0 if self._busy_since is None else now - self._busy_since
            return GateReason.BUSY if busy_s >= BUSY_OPENS_AFTER_S else None
        rest_s = min(LONGEST_REST_S, FIRST_REST_S * 2 ** (len(self._closures) - 1))
        obstacles = {
            GateReason.OFFLINE: not status.online,
            GateReason.BUSY: now - self._busy_until < limits.tail_s,
            GateReason.RESTING: now - self._opened_at < rest_s,
        }
        return next((reason for reason, present in obstacles.items() if present), None)
