"""Refers to other integrations' entities in a way that survives their renaming."""

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er

from .const import DOMAIN


def reference_to(hass: HomeAssistant, entity_id: str) -> str:
    """Return the lasting reference to an entity: its registry id, if it has one."""
    entry = er.async_get(hass).async_get(entity_id)
    return entry.id if entry else entity_id


def entity_id_of(hass: HomeAssistant, reference: str | None) -> str | None:
    """Return an entity's present id, or None once it has been deleted."""
    return er.async_resolve_entity_id(er.async_get(hass), reference) if reference else None


def last_entity_id_of(hass: HomeAssistant, reference: str) -> str | None:
    """Return an entity's present id, or the one that it had when it was deleted."""
    deleted = (entry.entity_id for entry in er.async_get(hass).deleted_entities.values() if entry.id == reference)
    return entity_id_of(hass, reference) or next(deleted, None)


def state_of(hass: HomeAssistant, reference: str) -> State | None:
    """Return an entity's state."""
    entity_id = entity_id_of(hass, reference)
    return hass.states.get(entity_id) if entity_id else None


def name_of(hass: HomeAssistant, reference: str) -> str:
    """Return what the user calls an entity. Home Assistant remembers a deleted one's id for a month."""
    state = state_of(hass, reference)
    return state.name if state else last_entity_id_of(hass, reference) or "an entity that was deleted long ago"


def area_id_of(hass: HomeAssistant, reference: str) -> str | None:
    """Return the area of an entity, or else that of its device."""
    entry = er.async_get(hass).async_get(reference)
    device = dr.async_get(hass).async_get(entry.device_id or "") if entry else None
    return (entry and entry.area_id) or (device.area_id if device else None)


def known_value(state: State | None) -> str | None:
    """Return a state's value, or None if it has none."""
    return None if state is None or state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN) else state.state


def siblings(hass: HomeAssistant, reference: str, domain: str) -> list[er.RegistryEntry]:
    """Return the enabled entities of one domain on the same device as an entity, in the order of their unique ids."""
    registry = er.async_get(hass)
    entry = registry.async_get(reference)
    if entry is None or entry.device_id is None:
        return []
    found = (other for other in er.async_entries_for_device(registry, entry.device_id) if other.domain == domain)
    return sorted(found, key=lambda other: other.unique_id)


def is_ours(hass: HomeAssistant, entity_id: str | None) -> bool:
    """Return whether an entity belongs to this integration."""
    entry = er.async_get(hass).async_get(entity_id or "")
    return entry is not None and entry.platform == DOMAIN


def our_entities(hass: HomeAssistant) -> list[str]:
    """Return the entities of all detectors. No form offers them, since a detector must not follow or mute itself."""
    return [entry.entity_id for entry in er.async_get(hass).entities.values() if entry.platform == DOMAIN]
