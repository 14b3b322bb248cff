"""Says in the logbook why the voice gate moved, and what the smart gate made of each wake."""

from collections.abc import Callable
from typing import Any

from homeassistant.components.logbook.const import LOGBOOK_ENTRY_ENTITY_ID, LOGBOOK_ENTRY_MESSAGE, LOGBOOK_ENTRY_NAME
from homeassistant.const import ATTR_ENTITY_ID, ATTR_NAME
from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.helpers.translation import async_get_cached_translations

from .const import DOMAIN, EVENT_GATE_MOVED, EVENT_WAKE
from .gate.states import GateReason, WakeOutcome


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, Callable[[Event], dict[str, Any]]], None]
) -> None:
    """Register the descriptions. The reasons are in the words that the entities show."""

    def line(event: Event, name: str, what: str, reasons_key: str) -> dict[str, Any]:
        texts = async_get_cached_translations(hass, hass.config.language, "entity", DOMAIN)
        reason = texts.get(f"component.{DOMAIN}.entity.{reasons_key}.{event.data['reason']}", event.data["reason"])
        return {
            LOGBOOK_ENTRY_NAME: name,
            LOGBOOK_ENTRY_MESSAGE: f"{what} for {event.data[ATTR_NAME]}: {reason}",
            LOGBOOK_ENTRY_ENTITY_ID: event.data[ATTR_ENTITY_ID],
        }

    @callback
    def describe_movement(event: Event) -> dict[str, Any]:
        moved = "closed" if GateReason(event.data["reason"]).closed else "opened"
        return line(event, "Voice gate", moved, "sensor.gate_reason.state")

    @callback
    def describe_wake(event: Event) -> dict[str, Any]:
        would_have = "would have " if event.data["outcome"] == WakeOutcome.OBSERVED else ""
        what = f"{would_have}{event.data['smart_gate']} a wake"
        return line(event, "Smart gate", what, "event.wake.state_attributes.reason.state")

    async_describe_event(DOMAIN, EVENT_GATE_MOVED, describe_movement)
    async_describe_event(DOMAIN, EVENT_WAKE, describe_wake)
