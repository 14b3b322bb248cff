"""The gate's modes, and the words in which it says what it did and why."""

from dataclasses import dataclass
from enum import StrEnum


class Mode(StrEnum):
    """What a detector does to its satellites while the TV plays."""

    OFF = "off"
    OBSERVE = "observe"
    MUTE = "mute"
    SMART = "smart"


class GateReason(StrEnum):
    """Why the gate is open or closed."""

    TV_PLAYING = "tv_playing"
    SCREENING = "screening"
    NO_TV = "no_tv"
    MODE = "mode"
    PAUSED = "paused"
    STOPPED = "stopped"
    OFFLINE = "offline"
    # The detector cannot say whether the TV plays.
    STARTING = "starting"
    AGENT_LOST = "agent_lost"
    AGENT_OUTDATED = "agent_outdated"
    TV_ENTITY_LOST = "tv_entity_lost"
    # Only in mute mode.
    TIMER = "timer"
    BUSY = "busy"
    RESTING = "resting"
    BY_HAND = "by_hand"
    TOO_LONG = "too_long"
    NEVER_MUTED = "never_muted"
    CONTROL_FAULT = "control_fault"
    # Only in smart mode.
    ONE_MICROPHONE = "one_microphone"
    ROOM_NOT_LEARNED = "room_not_learned"
    NOT_IN_ASSISTANT = "not_in_assistant"

    @property
    def closed(self) -> bool:
        """Whether this is a reason to be closed."""
        return self in (GateReason.TV_PLAYING, GateReason.SCREENING)


class WakeOutcome(StrEnum):
    """What became of a wake while the TV played."""

    OBSERVED = "observed"
    BLOCKED = "blocked"
    ALLOWED = "allowed"


class WakeReason(StrEnum):
    """Why the smart gate blocks or allows a request."""

    TV_ONLY = "tv_only"
    PERSON = "person"
    UNSURE = "unsure"
    NO_ANSWER = "no_answer"
    NOT_READY = "not_ready"
    PAUSED = "paused"
    NOT_SCREENED = "not_screened"

    @property
    def outcome(self) -> WakeOutcome:
        """What the smart gate does for this reason."""
        return WakeOutcome.BLOCKED if self is WakeReason.TV_ONLY else WakeOutcome.ALLOWED


@dataclass(frozen=True)
class Wake:
    """One wake while the TV played. `reason` is None for a detector without an agent."""

    satellite_id: str | None
    satellite_name: str
    outcome: WakeOutcome
    reason: WakeReason | None
