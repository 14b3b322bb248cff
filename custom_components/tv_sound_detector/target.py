"""Which entities the conditions and triggers apply to."""

from homeassistant.components.binary_sensor import BinarySensorDeviceClass
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.automation import DomainSpec

from .const import DOMAIN

DOMAIN_SPECS: dict[str, DomainSpec] = {Platform.BINARY_SENSOR: DomainSpec()}


def tv_sound_sensors(hass: HomeAssistant, entity_ids: set[str]) -> set[str]:
    """Return our sound sensors among a target's entities. A camera's in the same area is not one."""
    registry = er.async_get(hass)
    return {
        entity_id
        for entity_id in entity_ids
        if (entry := registry.async_get(entity_id))
        and entry.platform == DOMAIN
        and entry.original_device_class == BinarySensorDeviceClass.SOUND
    }
