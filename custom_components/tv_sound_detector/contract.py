"""The MQTT topics and messages that the agent and the integration share.

The two halves upgrade separately: every message carries a version, and readers ignore fields and values
that they do not know.
Standard library only, because the agent ships this same file.
"""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import MISSING, asdict, dataclass, fields, replace
from enum import StrEnum
from types import NoneType, UnionType
from typing import Any, get_args, get_origin

VERSION = 1
"""Increased only when an older reader would misunderstand a message."""
REVISION = 2
"""Increased when the agent gains a feature that the integration relies on. Messages only gain fields."""
ROOT = "tv_sound_detector"
HEARTBEAT_S = 10
STALE_S = 3 * HEARTBEAT_S
"""An agent that has sent no state for this long counts as unavailable."""
LIVE_S = 600
"""How long `live_on` lasts."""
FOLLOW_S = 30
"""How long `follow` lasts without `unfollow`."""
FOLLOW_INTERVAL_S = 0.1
MAX_FOLLOWED = 4
REFERENCE_REPEAT_S = 60
"""How often the hints are repeated: `reference_*`, which is the linked TV entity's state, and `own_sound_on`."""
REFERENCE_STALE_S = 3 * REFERENCE_REPEAT_S
MAX_PAYLOAD_BYTES = 4096
MAX_TEXT_LENGTH = 100
ONLINE, OFFLINE = "online", "offline"
AGENT_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
MODELS = ("default", "ebm", "yamnet-tv", "yamnet-lstm", "ensemble", "slst", "slst-xcorr", "slst-mono")
SETTING_RANGES = {
    "on_threshold": (0.01, 0.99),
    "off_threshold": (0.01, 0.99),
    "on_delay_s": (0.0, 120.0),
    "off_delay_s": (0.0, 600.0),
    "min_level_dbfs": (-100.0, -10.0),
}


class ContractError(ValueError):
    """A topic, message or value breaks the contract."""


class VersionError(ContractError):
    """A message is of another version of the contract."""

    def __init__(self, version: int, name: str | None) -> None:
        super().__init__(f"the message is of contract version {version}, and this side speaks {VERSION}")
        self.version = version
        self.name = name
        """The agent's name, if the message has one."""


class ThresholdOrderError(ContractError):
    """The off threshold is above the on threshold."""


class Topic(StrEnum):
    """The last level of `tv_sound_detector/<id>/...`."""

    INFO = "info"
    STATUS = "status"
    STATE = "state"
    SETTINGS = "settings"
    ROOM = "room"
    ANSWER = "answer"
    COMMAND = "command"

    def of(self, agent_id: str) -> str:
        """Return this topic for one agent, or for all of them with `+`."""
        return f"{ROOT}/{agent_id}/{self}"


RETAINED = (Topic.INFO, Topic.STATUS, Topic.SETTINGS, Topic.ROOM)


class Reason(StrEnum):
    """Why the sensor is in its state."""

    STARTING = "starting"
    TOO_QUIET = "too_quiet"
    NO_MEDIA = "no_media"
    UNCONFIRMED = "unconfirmed"
    TURNING_ON = "turning_on"
    MEDIA = "media"
    TURNING_OFF = "turning_off"
    OWN_SOUND = "own_sound"
    NO_AUDIO = "no_audio"


class MicrophoneHealth(StrEnum):
    """The health of the sound input."""

    OK = "ok"
    CLIPPING = "clipping"
    DEAD_CHANNEL = "dead_channel"
    DUPLICATED_CHANNEL = "duplicated_channel"
    SILENT = "silent"
    MISSING = "missing"


class WakeOrigin(StrEnum):
    """Who said a wake word, or is speaking in the request that follows it."""

    TV = "tv"
    PERSON = "person"
    UNKNOWN = "unknown"


class RoomPhase(StrEnum):
    """What the agent knows of its room, or which lesson is running."""

    NOT_LEARNED = "not_learned"
    LEARNING_TV = "learning_tv"
    LEARNING_NOT_TV = "learning_not_tv"
    LEARNED = "learned"
    MOVED = "moved"
    CHANNELS_CHANGED = "channels_changed"
    DAMAGED = "damaged"


class LessonOutcome(StrEnum):
    """How a lesson ended."""

    LEARNED = "learned"
    ALREADY_KNOWN = "already_known"
    NOTED = "noted"
    TV_WAS_PLAYING = "tv_was_playing"
    REMOVED = "removed"
    TOO_QUIET = "too_quiet"
    NOT_A_LOUDSPEAKER = "not_a_loudspeaker"
    CANCELLED = "cancelled"


class Action(StrEnum):
    """What a command asks of the agent."""

    REFRESH = "refresh"
    CONFIGURE = "configure"
    LIVE_ON = "live_on"
    LIVE_OFF = "live_off"
    TEACH_TV = "teach_tv"
    TEACH_NOT_TV = "teach_not_tv"
    CANCEL_LESSON = "cancel_lesson"
    UNDO = "undo"
    REFERENCE_ON = "reference_on"
    REFERENCE_OFF = "reference_off"
    OWN_SOUND_ON = "own_sound_on"
    OWN_SOUND_OFF = "own_sound_off"
    FORGET_ROOM = "forget_room"
    WHO_SPOKE = "who_spoke"
    FOLLOW = "follow"
    UNFOLLOW = "unfollow"


@dataclass(frozen=True)
class Info:
    """Who the agent is. Retained; it starts discovery."""

    name: str
    agent_version: str = ""
    models: tuple[str, ...] = MODELS
    revision: int = 1


@dataclass(frozen=True)
class State:
    """What the agent hears. Sent at each change and as a heartbeat; never retained."""

    playing: bool
    score: float
    level_dbfs: float | None = None
    reason: Reason | None = None
    microphone: MicrophoneHealth | None = None
    known: bool = True
    """False after a start or a gap in the sound, until the agent has heard enough. `playing` is false meanwhile."""
    sender: str | None = None
    """A random id of the running agent, by which it knows its own states when a broker sends them back."""

    def __post_init__(self) -> None:
        _check_range("score", self.score, 0, 1)


@dataclass(frozen=True)
class Settings:
    """How scores become on and off. The agent publishes, retained, the ones in force."""

    on_threshold: float = 0.5
    off_threshold: float = 0.3
    on_delay_s: float = 4.0
    off_delay_s: float = 7.0
    min_level_dbfs: float = -70.0
    model: str = "default"

    def __post_init__(self) -> None:
        for name, (lowest, highest) in SETTING_RANGES.items():
            _check_range(name, getattr(self, name), lowest, highest)
        if self.off_threshold > self.on_threshold:
            raise ThresholdOrderError(
                f"off_threshold ({self.off_threshold:g}) must not be above on_threshold ({self.on_threshold:g})"
            )

    def changed(self, change: SettingsChange) -> Settings:
        """Return these settings with a change applied. One threshold moves the other along when it passes it."""
        values = _without_none(asdict(change).items())
        if change.on_threshold is not None:
            values.setdefault("off_threshold", min(self.off_threshold, change.on_threshold))
        if change.off_threshold is not None:
            values.setdefault("on_threshold", max(self.on_threshold, change.off_threshold))
        return replace(self, **values)


@dataclass(frozen=True)
class SettingsChange:
    """The settings to change. Those left out keep their values."""

    on_threshold: float | None = None
    off_threshold: float | None = None
    on_delay_s: float | None = None
    off_delay_s: float | None = None
    min_level_dbfs: float | None = None
    model: str | None = None

    def __post_init__(self) -> None:
        # A change that is valid for the defaults is valid for any settings.
        Settings().changed(self)


@dataclass(frozen=True)
class RoomStatus:
    """What the agent knows of its room. Retained."""

    phase: RoomPhase | None = RoomPhase.NOT_LEARNED
    """None only for a reader that does not know the phase."""
    progress_percent: int = 0
    sources: int = 0
    """The number of known loudspeakers."""
    microphones: int = 1
    can_attribute: bool = False
    """Whether the smart gate is ready. Never with one microphone."""
    last_lesson: LessonOutcome | None = None
    can_undo: bool = False


@dataclass(frozen=True)
class Command:
    """A request to the agent; never retained."""

    action: Action
    settings: SettingsChange | None = None
    """For `configure`."""
    request: str | None = None
    """For `who_spoke`, `follow` and `unfollow`: an id that the sender chooses."""


@dataclass(frozen=True)
class Answer:
    """Who is speaking. Sent once for `who_spoke`, and every `FOLLOW_INTERVAL_S` while a request is followed."""

    request: str
    source: WakeOrigin = WakeOrigin.UNKNOWN
    elapsed_s: float = 0.0
    """Seconds of sound judged since `follow`."""
    quiet_s: float | None = None
    """Seconds since the person stopped; 0 while they speak. None before they have spoken, and in any doubt."""


Message = Info | State | Settings | SettingsChange | RoomStatus | Command | Answer


def agent_id_of(topic: str) -> str:
    """Return the agent's id in one of our topics."""
    levels = topic.split("/")
    if len(levels) != 3 or levels[0] != ROOT or not AGENT_ID.fullmatch(levels[1]):
        raise ContractError("the topic has no valid agent id")
    return levels[1]


def encode(message: Message) -> str:
    """Return a message as versioned JSON."""
    present = asdict(message, dict_factory=_without_none)
    return json.dumps({"version": VERSION, **present}, separators=(",", ":"), allow_nan=False)


def decode[MessageT: Message](kind: type[MessageT], payload: bytes | bytearray | str) -> MessageT:
    """Return the message in a payload, or raise `ContractError`, whose text never quotes the payload."""
    if len(payload) > MAX_PAYLOAD_BYTES:
        raise ContractError(f"the message is longer than {MAX_PAYLOAD_BYTES} bytes")
    try:
        data = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise ContractError("the message is not JSON") from error
    if isinstance(data, dict) and (version := _convert("version", int, data.get("version", VERSION))) != VERSION:
        name = data.get("name")
        raise VersionError(version, name[:MAX_TEXT_LENGTH] if isinstance(name, str) and name.isprintable() else None)
    message: MessageT = _convert("the message", kind, data)
    return message


def _without_none(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value for key, value in items if value is not None}


def _check_range(name: str, value: float, lowest: float, highest: float) -> None:
    if not lowest <= value <= highest:
        raise ContractError(f"{name} must be from {lowest:g} to {highest:g}")


def _convert(name: str, kind: Any, value: Any) -> Any:
    """Return a JSON value as the annotated type."""
    if isinstance(kind, UnionType):
        (required,) = (option for option in get_args(kind) if option is not NoneType)
        # A newer peer may know more values than we do; an optional one is then simply absent.
        unknown_choice = issubclass(required, StrEnum) and value not in list(required)
        return None if value is None or unknown_choice else _convert(name, required, value)
    if get_origin(kind) is tuple:
        if isinstance(value, list):
            return tuple(_convert(name, get_args(kind)[0], item) for item in value)
    elif issubclass(kind, StrEnum):
        if value in list(kind):
            return kind(value)
        if kind is WakeOrigin and isinstance(value, str):
            return WakeOrigin.UNKNOWN
    elif issubclass(kind, Message):
        if isinstance(value, dict):
            wanted = [field for field in fields(kind) if field.name in value or field.default is MISSING]
            return kind(**{field.name: _convert(field.name, field.type, value.get(field.name)) for field in wanted})
    elif kind is str:
        if isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH and not re.search(r"[\0-\x1f\ud800-\udfff]", value):
            return value
    elif kind is bool:
        if isinstance(value, bool):
            return value
    elif type(value) in (int, kind) and abs(value) < 2**31 and math.isfinite(value):
        return kind(value)
    raise ContractError(f"{name} is missing or not valid")
