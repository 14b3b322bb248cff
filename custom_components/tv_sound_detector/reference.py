"""Tells the agent what the linked entity says of the TV. That is a hint for learning: it never moves the sensor."""

from datetime import timedelta

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, Platform, UnitOfPower
from homeassistant.core import State, callback
from homeassistant.helpers.event import async_track_state_change_event, async_track_time_interval
from homeassistant.util.unit_conversion import PowerConverter

from .const import CONF_REFERENCE_ENTITY, CONF_REFERENCE_WATTS, DEFAULT_REFERENCE_WATTS
from .contract import REFERENCE_REPEAT_S, Action
from .coordinator import AgentCoordinator
from .registry import entity_id_of, known

# `idle` is left out: some players report it all through a film, so it is no label either way.
_SOUNDING = {"on": True, "playing": True, "buffering": True, "off": False, "standby": False, "paused": False}


def _sounding(state: State | None, on_above_watts: float) -> bool | None:
    """Return whether an entity says that the TV makes sound, or None if it does not say."""
    if state is None or known(state) is None:
        return None
    if state.domain != Platform.SENSOR:
        return False if state.attributes.get("is_volume_muted") else _SOUNDING.get(state.state)
    if (unit := state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)) not in PowerConverter.VALID_UNITS:
        return None
    return PowerConverter.convert(float(state.state), unit, UnitOfPower.WATT) > on_above_watts


@callback
def follow_reference(coordinator: AgentCoordinator) -> None:
    """Send the label at each change and at intervals, until the entry is unloaded."""
    hass, entry = coordinator.hass, coordinator.config_entry
    if (entity_id := entity_id_of(hass, entry.options.get(CONF_REFERENCE_ENTITY))) is None:
        return
    on_above_watts = entry.options.get(CONF_REFERENCE_WATTS, DEFAULT_REFERENCE_WATTS)
    sent: bool | None = None

    @callback
    def send_if_new(_event: object = None) -> None:
        nonlocal sent
        label = _sounding(hass.states.get(entity_id), on_above_watts) if coordinator.data.available else None
        before, sent = sent, label
        if label not in (None, before):
            coordinator.notify(Action.REFERENCE_ON if label else Action.REFERENCE_OFF)

    @callback
    def repeat(_now: object) -> None:
        nonlocal sent
        sent = None
        send_if_new()

    interval = timedelta(seconds=REFERENCE_REPEAT_S)
    entry.async_on_unload(async_track_time_interval(hass, repeat, interval, cancel_on_shutdown=True))
    entry.async_on_unload(async_track_state_change_event(hass, entity_id, send_if_new))
    entry.async_on_unload(coordinator.async_add_listener(send_if_new))
