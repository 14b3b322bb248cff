"""Reads and writes the entities that stop a wake word: selects, threshold numbers and switches."""

import asyncio

import voluptuous as vol
from homeassistant.const import ATTR_ENTITY_ID, STATE_ON, Platform
from homeassistant.core import Context, HomeAssistant, State, split_entity_id
from homeassistant.exceptions import HomeAssistantError

from ..const import LOGGER
from ..registry import entity_id_of, known, siblings, state_of

NO_WAKE_WORD = "no_wake_word"
_WRITE_TIMEOUT_S = 5.0
_SELECTS = (Platform.SELECT, "input_select")
_NUMBERS = (Platform.NUMBER, "input_number")


def wake_word_selects(hass: HomeAssistant, satellite: str) -> list[str]:
    """Return a satellite's wake-word selects, the first one first."""
    return [
        entry.id
        for entry in siblings(hass, satellite, Platform.SELECT)
        if NO_WAKE_WORD in (entry.capabilities or {}).get("options", ())
    ]


def mute_switch(hass: HomeAssistant, satellite: str) -> str | None:
    """Return a satellite's mute switch."""
    for entry in siblings(hass, satellite, Platform.SWITCH):
        if (entry.translation_key or entry.original_name or "").casefold() == "mute":
            return entry.id
    return None


def is_optimistic(hass: HomeAssistant, control: str) -> bool:
    """Whether a control looks alive and obedient whatever its device does, as ESPHome's wake-word selects do."""
    return (state := state_of(hass, control)) is not None and state.domain in _SELECTS


def number_text(value: float) -> str:
    """Return a number as a control's value. Devices keep 32 bits, and give 0.95 back as 0.949999988."""
    return f"{value:.6g}"


def value_of(state: State | None) -> str | None:
    """Return a control's value, or None while it has none."""
    value = known(state)
    return number_text(float(value)) if state and value and state.domain in _NUMBERS else value


def gated_value(hass: HomeAssistant, control: str, chosen: str, own: str | None) -> str:
    """Return a control's value while closed: the chosen one, unless the user's own threshold is stricter."""
    state = state_of(hass, control)
    return max(chosen, own, key=float) if state and own and state.domain in _NUMBERS else chosen


async def async_write(hass: HomeAssistant, control: str, value: str, context: Context) -> None:
    """Set a control. A failure is only logged: what counts is the value that is read back."""
    entity_id = entity_id_of(hass, control) or control
    domain = split_entity_id(entity_id)[0]
    if domain in _SELECTS:
        action, data = "select_option", {"option": value}
    elif domain in _NUMBERS:
        action, data = "set_value", {"value": value}
    else:
        action, data = "turn_on" if value == STATE_ON else "turn_off", {}
    try:
        async with asyncio.timeout(_WRITE_TIMEOUT_S):
            await hass.services.async_call(
                domain, action, {ATTR_ENTITY_ID: entity_id, **data}, blocking=True, context=context
            )
    except (HomeAssistantError, TimeoutError, vol.Invalid) as error:
        LOGGER.warning("Could not set %s to %s: %r", entity_id, value, error)
    except Exception:
        # Another integration's bug must not keep the remaining controls from being restored.
        LOGGER.exception("Could not set %s to %s", entity_id, value)
