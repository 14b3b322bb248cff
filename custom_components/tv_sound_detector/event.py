"""An event for each wake of a gated satellite while the TV plays."""

from homeassistant.components.event import EventEntity, EventEntityDescription
from homeassistant.const import ATTR_DEVICE_ID, ATTR_ENTITY_ID, ATTR_NAME
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import EVENT_WAKE
from .entity import DetectorEntity, DetectorEntry
from .gate.states import Wake, WakeOutcome

PARALLEL_UPDATES = 0

_WAKE = EventEntityDescription(key="wake", event_types=[outcome.value for outcome in WakeOutcome])


async def async_setup_entry(
    hass: HomeAssistant, entry: DetectorEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the event, if there are satellites."""
    if entry.runtime_data.gate.satellite_gates:
        async_add_entities([WakeEvent(entry, _WAKE)])


class WakeEvent(DetectorEntity, EventEntity):
    """Says which satellite woke, what became of it, and what the smart gate did or would have done."""

    async def async_added_to_hass(self) -> None:
        """Follow the wakes."""
        await super().async_added_to_hass()
        self.async_on_remove(self.gate.subscribe_wakes(self._on_wake))

    @callback
    def _on_wake(self, wake: Wake) -> None:
        attributes = {"satellite": wake.satellite_id}
        if wake.reason:
            attributes |= {"smart_gate": wake.reason.outcome.value, "reason": wake.reason.value}
        self._trigger_event(wake.outcome.value, attributes)
        self.async_write_ha_state()
        if wake.reason and self.device_entry:
            # The logbook shows no attributes of an entity, so the reason gets a line of its own.
            line = {
                ATTR_DEVICE_ID: self.device_entry.id,
                ATTR_ENTITY_ID: self.entity_id,
                ATTR_NAME: wake.satellite_name,
            }
            self.hass.bus.async_fire(EVENT_WAKE, {**line, **attributes, "outcome": wake.outcome.value})
