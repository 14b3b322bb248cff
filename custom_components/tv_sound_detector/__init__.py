"""TV Sound Detector: entities, conditions and a voice gate for agents that hear whether a TV plays."""

import voluptuous as vol
from homeassistant.components import mqtt
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import ConfigEntryNotReady
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service import async_register_platform_entity_service
from homeassistant.helpers.typing import ConfigType

from .const import CONF_AGENT_ID, DEFAULT_PAUSE_MINUTES, DOMAIN
from .coordinator import AgentCoordinator
from .discovery import async_forget_agent
from .entity import DetectorEntry, Runtime
from .reference import follow_reference
from .voice.detector import DetectorGate
from .voice.hub import DATA_HUB, Hub

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
_PLATFORMS = [
    Platform.BINARY_SENSOR,
    Platform.BUTTON,
    Platform.EVENT,
    Platform.NUMBER,
    Platform.SELECT,
    Platform.SENSOR,
    Platform.SWITCH,
]


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Start the part of the gate that all detectors share, and register the action."""
    hub = hass.data[DATA_HUB] = Hub(hass)
    await hub.async_start()
    minutes = vol.All(vol.Coerce(float), vol.Range(min=0, max=24 * 60))
    async_register_platform_entity_service(
        hass,
        DOMAIN,
        "open_gate",
        entity_domain=Platform.BINARY_SENSOR,
        func="async_open_gate",
        schema={vol.Optional("minutes", default=DEFAULT_PAUSE_MINUTES): minutes},
    )
    return True


async def async_setup_entry(hass: HomeAssistant, entry: DetectorEntry) -> bool:
    """Set up one agent."""
    mqtt_ready = await mqtt.async_wait_for_mqtt_client(hass)
    coordinator = AgentCoordinator(hass, entry)
    gate = DetectorGate(coordinator)
    # Pipelines depend on the smart gate's speech-to-text entity, so that must exist even without MQTT.
    if not mqtt_ready and not gate.can_be_smart:
        raise ConfigEntryNotReady(translation_domain=DOMAIN, translation_key="mqtt_not_ready")
    platforms = [*_PLATFORMS, Platform.STT] if gate.can_be_smart else _PLATFORMS
    runtime = entry.runtime_data = Runtime(coordinator, gate, platforms)
    await hass.config_entries.async_forward_entry_setups(entry, platforms)
    registry = er.async_get(hass)
    for entity in er.async_entries_for_config_entry(registry, entry.entry_id):
        if entity.unique_id not in runtime.unique_ids:
            registry.async_remove(entity.entity_id)
    follow_reference(coordinator)
    await coordinator.async_start(mqtt_ready=mqtt_ready)
    gate.start()
    return True


async def async_unload_entry(hass: HomeAssistant, entry: DetectorEntry) -> bool:
    """Open the gate, then unload."""
    await entry.runtime_data.gate.async_stop()
    return await hass.config_entries.async_unload_platforms(entry, entry.runtime_data.platforms)


async def async_remove_entry(hass: HomeAssistant, entry: DetectorEntry) -> None:
    """Clear the agent's retained topics, so that it is not discovered again until it next connects."""
    await async_forget_agent(hass, entry.data[CONF_AGENT_ID])


async def async_remove_config_entry_device(hass: HomeAssistant, entry: DetectorEntry, device: dr.DeviceEntry) -> bool:
    """Remove the entry along with its one device."""
    await hass.config_entries.async_remove(entry.entry_id)
    return True
