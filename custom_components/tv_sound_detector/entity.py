"""The base of every entity, and what an entry holds while it is loaded."""

from dataclasses import dataclass, field

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import Platform
from homeassistant.core import callback
from homeassistant.helpers.device_registry import DeviceInfo
from homeassistant.helpers.entity import Entity, EntityDescription

from .const import DOMAIN
from .coordinator import AgentCoordinator
from .voice.detector import DetectorGate


@dataclass(frozen=True)
class Runtime:
    """A loaded detector. `unique_ids` gathers the entities that its present options call for."""

    coordinator: AgentCoordinator
    gate: DetectorGate
    platforms: list[Platform]
    unique_ids: set[str] = field(default_factory=set)


type DetectorEntry = ConfigEntry[Runtime]


class DetectorEntity(Entity):
    """An entity on an agent's device. As it is, it stays available without the agent, as the gate's entities must."""

    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, entry: DetectorEntry, description: EntityDescription) -> None:
        self.coordinator, self.gate = entry.runtime_data.coordinator, entry.runtime_data.gate
        self.entity_description = description
        self._attr_translation_key = description.key
        self._attr_unique_id = self.coordinator.unique_id(description.key)
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, self.coordinator.agent_id)})
        entry.runtime_data.unique_ids.add(self._attr_unique_id)


class AgentEntity(DetectorEntity):
    """Shows what the agent says, and is unavailable without it."""

    @property
    def available(self) -> bool:
        """Whether the agent is there."""
        return self.coordinator.data.available

    async def async_added_to_hass(self) -> None:
        """Follow the agent."""
        await super().async_added_to_hass()
        self.async_on_remove(self.coordinator.async_add_listener(self._on_agent_changed))

    @callback
    def _on_agent_changed(self) -> None:
        self.async_write_ha_state()


class GateEntity(DetectorEntity):
    """Shows the voice gate."""

    async def async_added_to_hass(self) -> None:
        """Follow the gate."""
        await super().async_added_to_hass()
        self.async_on_remove(self.gate.subscribe(self.async_write_ha_state))
