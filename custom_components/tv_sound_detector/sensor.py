"""Readings for tuning, the state of room learning, and counters of wakes."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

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

from .contract import MicrophoneHealth, Reason, RoomPhase
from .coordinator import AgentData
from .entity import AgentEntity, DetectorEntity, DetectorEntry
from .gate.wakes import Outcome
from .voice.satellite import Satellite

PARALLEL_UPDATES = 0

# Four restless sensors and the statistics of two then stay under 100 recorder rows an hour.
THROTTLE_S = 300.0
_PROGRESS_STEP_PERCENT = 5


@dataclass(frozen=True, kw_only=True)
class ReadingDescription(SensorEntityDescription):
    """How a sensor gets its value from what the agent says."""

    value: Callable[[AgentData], StateType]
    throttled: bool = True
    shown_without_agent: tuple[str, ...] = ()


_READINGS = (
    ReadingDescription(
        key="score",
        entity_category=EntityCategory.DIAGNOSTIC,
        state_class=SensorStateClass.MEASUREMENT,
        suggested_display_precision=2,
        value=lambda data: round(data.state.score, 2) if data.state else None,
    ),
    ReadingDescription(
        key="level",
        entity_category=EntityCategory.DIAGNOSTIC,
        native_unit_of_measurement="dBFS",
        state_class=SensorStateClass.MEASUREMENT,
        suggested_display_precision=0,
        value=lambda data: data.state.level_dbfs if data.state else None,
    ),
    ReadingDescription(
        key="reason",
        device_class=SensorDeviceClass.ENUM,
        entity_category=EntityCategory.DIAGNOSTIC,
        options=[reason.value for reason in Reason],
        value=lambda data: data.state.reason if data.state else None,
    ),
    ReadingDescription(
        key="microphone",
        device_class=SensorDeviceClass.ENUM,
        entity_category=EntityCategory.DIAGNOSTIC,
        options=[health.value for health in MicrophoneHealth],
        value=lambda data: data.microphone,
        # The agent goes offline for these, and this sensor is what says why.
        shown_without_agent=(MicrophoneHealth.MISSING, MicrophoneHealth.SILENT),
    ),
    ReadingDescription(
        key="room",
        device_class=SensorDeviceClass.ENUM,
        entity_category=EntityCategory.DIAGNOSTIC,
        options=[phase.value for phase in RoomPhase],
        value=lambda data: data.room.phase if data.room else None,
        throttled=False,
    ),
    ReadingDescription(
        key="learning_progress",
        entity_category=EntityCategory.DIAGNOSTIC,
        native_unit_of_measurement=PERCENTAGE,
        value=lambda data: (
            data.room.progress_percent // _PROGRESS_STEP_PERCENT * _PROGRESS_STEP_PERCENT if data.room else None
        ),
        throttled=False,
    ),
)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the sensors. Blocked and allowed wakes are counted only where there is a smart gate."""
    async_add_entities(ReadingSensor(entry, description) for description in _READINGS)
    if (gate := entry.runtime_data.gate).keepers:
        async_add_entities([WakeCounter(entry, "wakes_during_tv", *Outcome)])
    if gate.can_be_smart:
        async_add_entities(
            [WakeCounter(entry, "wakes_blocked", Outcome.BLOCKED), WakeCounter(entry, "wakes_allowed", Outcome.ALLOWED)]
        )


class ReadingSensor(AgentEntity, SensorEntity):
    """Changes at most every five minutes, except while readings are live and when the TV or agent comes or goes."""

    entity_description: ReadingDescription
    _changed_at = -math.inf
    _occasion: tuple[bool, ...] = ()

    @property
    def available(self) -> bool:
        """Whether the agent is there, or this value explains why not."""
        return super().available or self.native_value in self.entity_description.shown_without_agent

    @callback
    def _on_agent_changed(self) -> None:
        data, now = self.coordinator.data, time.monotonic()
        value, occasion = self.entity_description.value(data), (data.available, data.playing, data.state is None)
        urgent = self.coordinator.live or not self.entity_description.throttled or occasion != self._occasion
        if value != self.native_value and (urgent or not data.available or now - self._changed_at >= THROTTLE_S):
            self._attr_native_value, self._changed_at = value, now
        self._occasion = occasion
        self.async_write_ha_state()


class WakeCounter(DetectorEntity, RestoreSensor):
    """Counts the wakes, while the TV played, that had certain outcomes.

    It has no state class, since statistics would add 13 recorder rows to every idle hour.
    """

    _attr_native_value: int = 0

    def __init__(self, entry: DetectorEntry, key: str, *outcomes: Outcome) -> None:
        super().__init__(entry, SensorEntityDescription(key=key))
        self._outcomes = outcomes

    async def async_added_to_hass(self) -> None:
        """Go on from the last count."""
        await super().async_added_to_hass()
        if (last := await self.async_get_last_sensor_data()) and isinstance(last.native_value, int):
            self._attr_native_value = last.native_value
        self.async_on_remove(self.gate.subscribe_wakes(self._on_wake))

    @callback
    def _on_wake(self, _satellite: Satellite, outcome: Outcome) -> None:
        if outcome in self._outcomes:
            self._attr_native_value += 1
            self.async_write_ha_state()
