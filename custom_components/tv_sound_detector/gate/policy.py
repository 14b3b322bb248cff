"""Whether one satellite should be gated now, and why."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Self

# A chime or a short announcement is not worth two writes to flash. Anything longer must be open to "stop".
BUSY_OPENS_AFTER_S = 5.0
FIRST_REST_S = 15.0
LONGEST_REST_S = 300.0
REST_MEMORY_S = 1800.0


class Mode(StrEnum):
    """What a detector does to its satellites while the TV plays."""

    OFF = "off"
    OBSERVE = "observe"
    MUTE = "mute"
    SMART = "smart"


class Why(StrEnum):
    """Why the gate is as it is."""

    TV_PLAYING = "tv_playing"
    SCREENING = "screening"
    NO_TV = "no_tv"
    AGENT_LOST = "agent_lost"
    MODE = "mode"
    STOPPED = "stopped"
    PAUSED = "paused"
    TIMER = "timer"
    BUSY = "busy"
    RESTING = "resting"
    OFFLINE = "offline"
    BY_HAND = "by_hand"
    TOO_LONG = "too_long"
    CONTROL_FAULT = "control_fault"

    @property
    def closed(self) -> bool:
        """Whether this is a reason to be closed."""
        return self in (Why.TV_PLAYING, Why.SCREENING)


@dataclass(frozen=True)
class Demand:
    """Some detector hears a TV and wants the satellite muted.

    `tail_s` is how long a detector may go on reporting a sound that has ended.
    """

    longest_closure_s: float
    tail_s: float

    @classmethod
    def of_all(cls, demands: Sequence[Self]) -> Self | None:
        """Return the gentlest terms of several detectors, or None if there is no demand."""
        if not demands:
            return None
        return cls(min(each.longest_closure_s for each in demands), max(each.tail_s for each in demands))


@dataclass(frozen=True)
class Situation:
    """The satellite now. `busy` is a request, a reply or any sound of its own."""

    online: bool = True
    busy: bool = False
    timer: bool = False
    has_control: bool = True


class Policy:
    """Opens at once for any reason, and closes only when there is none."""

    def __init__(self) -> None:
        self.closed = False
        self._paused_until = -math.inf
        self._busy_since: float | None = None
        self._busy_until = -math.inf
        self._opened_at = -math.inf
        self._closures: list[float] = []
        self._first_closed_at: float | None = None
        self._given_up: Why | None = None

    def pause(self, until: float) -> None:
        """Give the voice back until a time."""
        self._paused_until = until

    def give_up(self, why: Why) -> None:
        """Stay open for as long as the present demand lasts."""
        self._given_up = self._given_up or why

    def exemption(self, now: float, situation: Situation) -> Why | None:
        """Return the reason, if any, for which no mode may hold back a wake word."""
        if now < self._paused_until:
            return Why.PAUSED
        return Why.TIMER if situation.timer else None

    def step(self, now: float, demand: Demand | None, situation: Situation) -> Why:
        """Take the present facts, move, and return the reason. Call it at every change and as time passes."""
        if situation.busy or self._busy_since is not None:
            self._busy_until = now
        if not situation.busy:
            self._busy_since = None
        elif self._busy_since is None:
            self._busy_since = now

        if demand is None:
            self._first_closed_at = self._given_up = None
            why = Why.NO_TV
        else:
            why = self._reason_to_be_open(now, demand, situation) or Why.TV_PLAYING

        if why.closed and not self.closed:
            self._closures = [*(at for at in self._closures if now - at < REST_MEMORY_S), now]
            if self._first_closed_at is None:
                self._first_closed_at = now
        elif self.closed and not why.closed:
            self._opened_at = now
        self.closed = why.closed
        return why

    def _reason_to_be_open(self, now: float, demand: Demand, situation: Situation) -> Why | None:
        if self._first_closed_at is not None and now - self._first_closed_at >= demand.longest_closure_s:
            self.give_up(Why.TOO_LONG)
        if why := self._given_up or self.exemption(now, situation):
            return why
        if not situation.has_control:
            return Why.CONTROL_FAULT if situation.online else Why.OFFLINE
        if self.closed:
            return Why.BUSY if self._busy_since is not None and now - self._busy_since >= BUSY_OPENS_AFTER_S else None
        obstacles = {
            Why.OFFLINE: not situation.online,
            Why.BUSY: now - self._busy_until < demand.tail_s,
            # Each recent closure doubles the rest, so a wavering detector cannot wear out a flash memory.
            Why.RESTING: now - self._opened_at < min(LONGEST_REST_S, FIRST_REST_S * 2 ** (len(self._closures) - 1)),
        }
        return next((why for why, present in obstacles.items() if present), None)
