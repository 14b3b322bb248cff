"""The switch that makes the readings live for tuning."""

from typing import Any

from homeassistant.components.switch import SwitchEntity, SwitchEntityDescription
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .agent import AgentCoordinator
from .entity import DataEntity, DetectorEntry

PARALLEL_UPDATES = 0

_LIVE = SwitchEntityDescription(key="live", entity_category=EntityCategory.DIAGNOSTIC)


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the switch."""
    if agent := entry.runtime_data.agent:
        async_add_entities([LiveSwitch(entry, agent, _LIVE)])


class LiveSwitch(DataEntity[AgentCoordinator], SwitchEntity):
    """Turns itself off after ten minutes."""

    @property
    def is_on(self) -> bool:
        """Whether readings are live."""
        return self.coordinator.live

    async def async_turn_on(self, **kwargs: Any) -> None:
        """Start, or start the ten minutes again."""
        await self.coordinator.async_set_live(True)

    async def async_turn_off(self, **kwargs: Any) -> None:
        """Stop early."""
        await self.coordinator.async_set_live(False)
