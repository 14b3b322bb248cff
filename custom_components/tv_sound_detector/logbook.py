"""Says in the logbook why the voice gate moved."""

from collections.abc import Callable
from typing import Any

from homeassistant.components.logbook.const import LOGBOOK_ENTRY_ENTITY_ID, LOGBOOK_ENTRY_MESSAGE, LOGBOOK_ENTRY_NAME
from homeassistant.const import ATTR_ENTITY_ID, ATTR_NAME
from homeassistant.core import Event, HomeAssistant, callback

from .const import DOMAIN, EVENT_GATE_MOVED
from .gate.policy import Why

_BECAUSE = {
    Why.TV_PLAYING: "the TV is playing",
    Why.SCREENING: "the TV is playing, so only people get through",
    Why.NO_TV: "the TV sound stopped",
    Why.AGENT_LOST: "the agent is unavailable",
    Why.MODE: "the mode was changed",
    Why.STOPPED: "the integration is stopping",
    Why.PAUSED: "the voice was given back for a while",
    Why.TIMER: "a timer is about to ring",
    Why.BUSY: "the satellite is in use",
    Why.RESTING: "it moved a moment ago",
    Why.OFFLINE: "the satellite is offline",
    Why.BY_HAND: "a control was changed by hand",
    Why.TOO_LONG: "it reached the longest closure",
    Why.CONTROL_FAULT: "a control did not work",
}


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, Callable[[Event], dict[str, Any]]], None]
) -> None:
    """Register the description."""

    @callback
    def describe(event: Event) -> dict[str, Any]:
        why = Why(event.data["reason"])
        moved = "closed" if why.closed else "opened"
        return {
            LOGBOOK_ENTRY_NAME: "Voice gate",
            LOGBOOK_ENTRY_MESSAGE: f"{moved} for {event.data[ATTR_NAME]}: {_BECAUSE[why]}",
            LOGBOOK_ENTRY_ENTITY_ID: event.data[ATTR_ENTITY_ID],
        }

    async_describe_event(DOMAIN, EVENT_GATE_MOVED, describe)
