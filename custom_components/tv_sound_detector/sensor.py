"""Readings for tuning, what the agent knows of its room, the state of the gate, and counters of wakes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any

from homeassistant.components.sensor import (
    RestoreSensor,
    SensorDeviceClass,
    SensorEntity,
    SensorEntityDescription,
    SensorStateClass,
)
from homeassistant.const import PERCENTAGE, EntityCategory
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.typing import StateType

from .agent import AgentCoordinator
from .contract import LessonOutcome, MicrophoneHealth, Reason, RoomPhase, RoomStatus
from .coordinator import DetectorData
from .entity import DataEntity, DetectorEntity, DetectorEntry, GateEntity
from .gate.states import GateReason, Wake, WakeOutcome

PARALLEL_UPDATES = 0

# With this, the four readings and the statistics of two of them add under 100 recorder rows an hour.
THROTTLE_S = 300.0
# These last a few seconds, and would be shown for minutes.
_BRIEF_REASONS = (Reason.TURNING_ON, Reason.TURNING_OFF, Reason.OWN_SOUND)
_PROGRESS_STEP_PERCENT = 5
_NO_LESSON = "none"


class Readiness(StrEnum):
    """Whether the agent can serve the smart gate."""

    READY = "ready"
    LEARNING = "learning"
    ONE_MICROPHONE = "one_microphone"


@dataclass(frozen=True, kw_only=True)
class ReadingDescription(SensorEntityDescription):
    """How a sensor gets its value from what the agent hears."""

    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC
    value: Callable[[DetectorData], StateType]
    shown_without_agent: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RoomDescription(SensorEntityDescription):
    """How a sensor gets its value from what the agent knows of its room."""

    entity_category: EntityCategory = EntityCategory.DIAGNOSTIC
    value: Callable[[RoomStatus], StateType]


def _one_of(values: type[StrEnum], *more: str) -> dict[str, Any]:
    return {"device_class": SensorDeviceClass.ENUM, "options": [*map(str, values), *more]}


def _readiness(room: RoomStatus) -> Readiness:
    if room.microphones == 1:
        return Readiness.ONE_MICROPHONE
    return Readiness.READY if room.can_attribute else Readiness.LEARNING


_READINGS = (
    ReadingDescription(
        key="score",
        state_class=SensorStateClass.MEASUREMENT,
        suggested_display_precision=2,
        value=lambda data: round(data.state.score, 2) if data.state else None,
    ),
    ReadingDescription(
        key="level",
        native_unit_of_measurement="dBFS",
        state_class=SensorStateClass.MEASUREMENT,
        suggested_display_precision=0,
        value=lambda data: data.state.level_dbfs if data.state else None,
    ),
    ReadingDescription(key="reason", **_one_of(Reason), value=lambda data: data.state.reason if data.state else None),
    ReadingDescription(
        key="microphone",
        **_one_of(MicrophoneHealth),
        value=lambda data: data.microphone,
        # The agent goes offline for these, and this sensor is what says why.
        shown_without_agent=(MicrophoneHealth.MISSING, MicrophoneHealth.SILENT),
    ),
)
_ROOM = (
    RoomDescription(key="room", **_one_of(RoomPhase), value=lambda room: room.phase),
    RoomDescription(key="loudspeakers", value=lambda room: room.sources),
    RoomDescription(key="smart_gate_readiness", **_one_of(Readiness), value=_readiness),
    RoomDescription(
        key="last_lesson", **_one_of(LessonOutcome, _NO_LESSON), value=lambda room: room.last_lesson or _NO_LESSON
    ),
    RoomDescription(
        key="learning_progress",
        native_unit_of_measurement=PERCENTAGE,
        value=lambda room: room.progress_percent // _PROGRESS_STEP_PERCENT * _PROGRESS_STEP_PERCENT,
    ),
)
_GATE_REASON = SensorEntityDescription(key="gate_reason", **_one_of(GateReason))
_PAUSE_ENDS = SensorEntityDescription(key="pause_ends", device_class=SensorDeviceClass.TIMESTAMP)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors. Only a detector with an agent can block a wake."""
    agent, has_gate = entry.runtime_data.agent, entry.runtime_data.gate.satellite_gates
    if agent:
        async_add_entities(ReadingSensor(entry, agent, description) for description in _READINGS)
        async_add_entities(RoomSensor(entry, agent, description) for description in _ROOM)
    if has_gate:
        async_add_entities([GateReasonSensor(entry, _GATE_REASON), PauseSensor(entry, _PAUSE_ENDS)])
        async_add_entities([WakeCounter(entry, "wakes_during_tv", *WakeOutcome)])
    if agent and has_gate:
        async_add_entities(
            WakeCounter(entry, f"wakes_{outcome}", outcome) for outcome in (WakeOutcome.BLOCKED, WakeOutcome.ALLOWED)
        )


class ReadingSensor(DataEntity[AgentCoordinator], SensorEntity):
    """Changes at most every five minutes, except while readings are live and when the TV or agent comes or goes."""

    entity_description: ReadingDescription
    _changed_at = -math.inf
    _situation: tuple[bool | None, ...] = ()

    @property
    def available(self) -> bool:
        """Whether the agent is there, or this value explains why not."""
        return super().available or self.native_value in self.entity_description.shown_without_agent

    @callback
    def _handle_coordinator_update(self) -> None:
        data, live, now = self.coordinator.data, self.coordinator.live, time.monotonic()
        if live or data.state is None or data.state.reason not in _BRIEF_REASONS:
            value, situation = self.entity_description.value(data), (data.playing, data.state is None, live)
            urgent = live or not data.available or situation != self._situation
            if value != self.native_value and (urgent or now - self._changed_at >= THROTTLE_S):
                self._attr_native_value, self._changed_at = value, now
            self._situation = situation
        super()._handle_coordinator_update()


class RoomSensor(DataEntity[AgentCoordinator], SensorEntity):
    """Shows what the agent knows of its room, or how a lesson goes."""

    entity_description: RoomDescription

    @property
    def native_value(self) -> StateType:
        """The value."""
        room = self.coordinator.data.room
        return self.entity_description.value(room) if room else None


class GateReasonSensor(GateEntity, SensorEntity):
    """Says why the gate is open or closed."""

    @property
    def native_value(self) -> str:
        """The reason of an open satellite, if there is one."""
        return self.gate.reason.value

    @property
    def extra_state_attributes(self) -> dict[str, Any]:
        """The reason of each satellite."""
        reasons = {gate.satellite.entity_id: reason.value for gate, reason in self.gate.reasons.items()}
        return {"satellites": {entity_id: reason for entity_id, reason in reasons.items() if entity_id}}


class PauseSensor(GateEntity, SensorEntity):
    """Says when the gate's pause ends."""

    @property
    def native_value(self) -> datetime | None:
        """The time, while there is a pause."""
        return self.gate.pause_ends


class WakeCounter(DetectorEntity, RestoreSensor):
    """Counts the wakes, while the TV played, that had certain outcomes.

    It has no state class, since statistics would add 13 recorder rows to every idle hour.
    """

    _attr_native_value: int = 0

    def __init__(self, entry: DetectorEntry, key: str, *outcomes: WakeOutcome) -> None:
        super().__init__(entry, SensorEntityDescription(key=key))
        self._outcomes = outcomes

    async def async_added_to_hass(self) -> None:
        """Go on from the last count."""
        await super().async_added_to_hass()
        if (last := await self.async_get_last_sensor_data()) and isinstance(last.native_value, int):
            self._attr_native_value = last.native_value
        self.async_on_remove(self.gate.subscribe_wakes(self._on_wake))

    @callback
    def _on_wake(self, wake: Wake) -> None:
        if wake.outcome in self._outcomes:
            self._attr_native_value += 1
            self.async_write_ha_state()
