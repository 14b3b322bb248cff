"""The base of every entity, and what an entry holds while it is loaded."""

from dataclasses import dataclass, field
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity import Entity, EntityDescription
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import CoordinatorEntity

from .agent import AgentCoordinator
from .agreement import Agreement
from .const import DOMAIN
from .coordinator import DetectorCoordinator
from .gate.detector_gate import DetectorGate

# A refused setting is shown as unknown for this long, which is enough for a page to draw that.
_BLANK_S = 0.5


@dataclass
class Runtime:
    """A loaded detector. `agent` is its coordinator, if that follows an agent."""

    coordinator: DetectorCoordinator
    agent: AgentCoordinator | None
    gate: DetectorGate
    agreement: Agreement | None = None
    unique_ids: set[str] = field(default_factory=set)
    """Those of the entities that were added. The entry's other entities are removed from the registry."""


type DetectorEntry = ConfigEntry[Runtime]


class DetectorEntity(Entity):
    """An entity on a detector's device. It stays available without the agent, as the gate's entities must."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, entry: DetectorEntry, description: EntityDescription) -> None:
        runtime = entry.runtime_data
        self.gate = runtime.gate
        self.entity_description = description
        self._attr_translation_key = description.translation_key or description.key
        self._attr_unique_id = runtime.coordinator.unique_id(description.key)
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, runtime.coordinator.detector_id)})
        runtime.unique_ids.add(self._attr_unique_id)


class DataEntity[CoordinatorT: DetectorCoordinator](CoordinatorEntity[CoordinatorT], DetectorEntity):
    """Shows what the agent or the TV entity says, and is unavailable without it."""

    def __init__(self, entry: DetectorEntry, coordinator: CoordinatorT, description: EntityDescription) -> None:
        CoordinatorEntity.__init__(self, coordinator)
        DetectorEntity.__init__(self, entry, description)

    @property
    def available(self) -> bool:
        """Whether the agent or the TV entity is there."""
        return self.coordinator.data.available


class GateEntity(DetectorEntity):
    """Shows the voice gate."""

    async def async_added_to_hass(self) -> None:
        """Follow the gate."""
        await super().async_added_to_hass()
        self.async_on_remove(self.gate.subscribe(self.async_write_ha_state))


class SettingEntity(DataEntity[AgentCoordinator]):
    """Shows the field of the agent's settings that it is named for, as the agent has confirmed it."""

    _blank = False

    @property
    def setting(self) -> Any:
        """The value in force."""
        return None if self._blank else getattr(self.coordinator.data.settings, self.entity_description.key, None)

    async def async_change_setting(self, value: float | str) -> None:
        """Ask the agent to change it."""
        try:
            await self.coordinator.async_configure(**{self.entity_description.key: value})
        except HomeAssistantError:
            # A page keeps what was typed in the box until the state changes, so make it change.
            self._show(blank=True)
            async_call_later(self.hass, _BLANK_S, callback(lambda _now: self._show(blank=False)))
            raise

    def _show(self, *, blank: bool) -> None:
        self._blank = blank
        self.async_write_ha_state()
