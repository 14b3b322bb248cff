"""An event for each wake of a gated satellite while the TV plays."""

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import DetectorEntity, DetectorEntry
from .gate.wakes import Outcome
from .voice.satellite import Satellite

PARALLEL_UPDATES = 0

_WAKE = EventEntityDescription(key="wake", event_types=[outcome.value for outcome in Outcome])


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the event, if there are satellites."""
    if entry.runtime_data.gate.keepers:
        async_add_entities([WakeEvent(entry, _WAKE)])


class WakeEvent(DetectorEntity, EventEntity):
    """Says which satellite woke, and what became of it."""

    async def async_added_to_hass(self) -> None:
        """Follow the wakes."""
        await super().async_added_to_hass()
        self.async_on_remove(self.gate.subscribe_wakes(self._on_wake))

    @callback
    def _on_wake(self, satellite: Satellite, outcome: Outcome) -> None:
        self._trigger_event(outcome.value, {"satellite": satellite.entity_id})
        self.async_write_ha_state()
