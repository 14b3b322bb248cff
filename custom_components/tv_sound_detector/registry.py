"""Refers to other integrations' entities in a way that survives their renaming."""

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er


def pin(hass: HomeAssistant, entity_id: str) -> str:
    """Return the lasting reference to an entity: its registry id, if it has one."""
    entry = er.async_get(hass).async_get(entity_id)
    return entry.id if entry else entity_id


def entity_id_of(hass: HomeAssistant, reference: str | None) -> str | None:
    """Return the present id of a pinned entity, or None once it has been deleted."""
    return er.async_resolve_entity_id(er.async_get(hass), reference) if reference else None


def state_of(hass: HomeAssistant, reference: str) -> State | None:
    """Return the state of a pinned entity."""
    entity_id = entity_id_of(hass, reference)
    return hass.states.get(entity_id) if entity_id else None


def name_of(hass: HomeAssistant, reference: str) -> str:
    """Return what the user calls a pinned entity."""
    state = state_of(hass, reference)
    return state.name if state else entity_id_of(hass, reference) or "A deleted entity"


def known(state: State | None) -> str | None:
    """Return a state's value, or None if it has none."""
    return None if state is None or state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN) else state.state


def siblings(hass: HomeAssistant, reference: str, domain: str) -> list[er.RegistryEntry]:
    """Return the enabled entities of one domain on the same device as a pinned entity."""
    registry = er.async_get(hass)
    entry = registry.async_get(reference)
    if entry is None or entry.device_id is None:
        return []
    found = (other for other in er.async_entries_for_device(registry, entry.device_id) if other.domain == domain)
    return sorted(found, key=lambda other: other.unique_id)
