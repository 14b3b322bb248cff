"""Reads and writes the entities that stop a wake word: selects, threshold numbers and switches."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from typing import Any

import voluptuous as vol
from homeassistant.const import (
    ATTR_DOMAIN,
    ATTR_ENTITY_ID,
    ATTR_SERVICE,
    ATTR_SERVICE_DATA,
    ENTITY_MATCH_ALL,
    STATE_OFF,
    STATE_ON,
    Platform,
)
from homeassistant.core import Context, HomeAssistant, State, split_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ...const import LOGGER
from ...entity_refs import entity_id_of, known_value, siblings, state_of

NO_WAKE_WORD = "no_wake_word"
_WRITE_TIMEOUT_S = 5.0
_SELECTS = (Platform.SELECT, "input_select")
_NUMBERS = (Platform.NUMBER, "input_number")
# "Mute" on Linux Voice Assistant, Voice PE and Wyoming, and "Mute Microphones" on Satellite1; not "Mute/unmute sound".
_MUTE_NAME = re.compile(r"(mic(rophone)?s? )?mute( mic(rophone)?s?)?", re.IGNORECASE)
# Linux Voice Assistant's "Wake Word 1 Sensitivity", which is a threshold; not its "Stop Word Sensitivity".
_THRESHOLD_NAME = re.compile(r"wake.*(sensitivity|threshold)", re.IGNORECASE)
_TARGET_SCHEMA = vol.Schema(cv.ENTITY_SERVICE_FIELDS, extra=vol.REMOVE_EXTRA)


def wake_word_selects(hass: HomeAssistant, satellite: str) -> list[str]:
    """Return a satellite's wake-word selects, in order."""
    return [
        entry.id
        for entry in siblings(hass, satellite, Platform.SELECT)
        if NO_WAKE_WORD in (entry.capabilities or {}).get("options", ())
    ]


def mute_switch(hass: HomeAssistant, satellite: str) -> str | None:
    """Return a satellite's mute switch."""
    switches = siblings(hass, satellite, Platform.SWITCH)
    return next((entry.id for entry in switches if _MUTE_NAME.fullmatch(_given_name(entry))), None)


def wake_thresholds(hass: HomeAssistant, satellite: str) -> list[str]:
    """Return the entity ids of a satellite's wake thresholds."""
    numbers = siblings(hass, satellite, Platform.NUMBER)
    return [entry.entity_id for entry in numbers if _THRESHOLD_NAME.fullmatch(_given_name(entry))]


def in_order(hass: HomeAssistant, controls: Iterable[str]) -> list[str]:
    """Return controls in the order of their unique ids, in which the first wake word comes before the second."""
    registry = er.async_get(hass)
    return sorted(controls, key=lambda control: entry.unique_id if (entry := registry.async_get(control)) else control)


def is_optimistic(hass: HomeAssistant, control: str) -> bool:
    """Whether a control shows a written value even if its device never got it, as ESPHome's wake-word selects do."""
    return (state := state_of(hass, control)) is not None and state.domain in _SELECTS


def number_text(value: float) -> str:
    """Return a number as a control's value. Devices keep 32 bits, and give 0.95 back as 0.949999988."""
    return f"{value:.6g}"


def value_of(state: State | None) -> str | None:
    """Return a control's value, or None while it has none."""
    value = known_value(state)
    return number_text(float(value)) if state and value and state.domain in _NUMBERS else value


def gated_value(hass: HomeAssistant, control: str, chosen: str, own: str | None) -> str:
    """Return a control's value while closed: the chosen one, unless the user's own threshold is stricter."""
    state = state_of(hass, control)
    return max(chosen, own, key=float) if state and own and state.domain in _NUMBERS else chosen


def value_set_by(hass: HomeAssistant, call: Mapping[str, Any], control: str) -> str | None:
    """Return the value that an action call gives a control, or None if it gives it none."""
    entity_id, data = entity_id_of(hass, control), call[ATTR_SERVICE_DATA]
    if entity_id is None or split_entity_id(entity_id)[0] != call[ATTR_DOMAIN]:
        return None
    try:
        target = _TARGET_SCHEMA(dict(data))
        value = number_text(float(data["value"])) if call[ATTR_SERVICE] == "set_value" else data.get("option")
    except vol.Invalid, KeyError, TypeError, ValueError:
        return None
    selected = async_extract_referenced_entity_ids(hass, TargetSelection(target))
    to_all = target.get(ATTR_ENTITY_ID) == ENTITY_MATCH_ALL
    if not to_all and entity_id not in selected.referenced | selected.indirectly_referenced:
        return None
    return {"turn_on": STATE_ON, "turn_off": STATE_OFF}.get(call[ATTR_SERVICE], value)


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


def _given_name(entry: er.RegistryEntry) -> str:
    """Return the name that the device gave an entity, whatever the user's language or own name for it."""
    return entry.translation_key or entry.original_name or ""
