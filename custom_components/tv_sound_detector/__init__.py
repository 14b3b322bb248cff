"""TV Sound Detector: entities, conditions and a voice gate for detectors that know whether a TV plays."""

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

from .agent import AgentCoordinator
from .agreement import Agreement, agreement_store
from .binary_sensor import async_open_gate
from .const import CONF_AGENT_ID, CONF_STT_ENGINES, CONF_TV_ENTITY, DEFAULT_PAUSE_MINUTES, DOMAIN
from .discovery import async_get_removed_agents
from .entity import DetectorEntry, Runtime
from .entity_refs import last_entity_id_of
from .gate.detector_gate import DetectorGate
from .gate.gate_registry import DATA_GATES, GateRegistry
from .hints import TvEntityHint
from .tv_entity import TvEntity, TvEntityCoordinator

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)
_PLATFORMS = [
    Platform.BINARY_SENSOR,
    Platform.BUTTON,
    Platform.EVENT,
    Platform.NUMBER,
    Platform.SELECT,
    Platform.SENSOR,
    Platform.STT,
    Platform.SWITCH,
]


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Start the part of the gate that all detectors share, and register the action."""
    gates = hass.data[DATA_GATES] = GateRegistry(hass)
    await gates.async_start()
    minutes = vol.All(vol.Coerce(float), vol.Range(min=0, max=24 * 60))
    async_register_platform_entity_service(
        hass,
        DOMAIN,
        "open_gate",
        entity_domain=Platform.BINARY_SENSOR,
        func=async_open_gate,
        schema={vol.Optional("minutes", default=DEFAULT_PAUSE_MINUTES): minutes},
    )
    return True


async def async_setup_entry(hass: HomeAssistant, entry: DetectorEntry) -> bool:
    """Set up one detector."""
    agent = AgentCoordinator(hass, entry) if CONF_AGENT_ID in entry.data else None
    mqtt_ready = agent is not None and await mqtt.async_wait_for_mqtt_client(hass)
    # After a crash, assistants still use the smart gate's entities, so those must exist even without MQTT.
    if agent and not mqtt_ready and CONF_STT_ENGINES not in entry.data:
        raise ConfigEntryNotReady(translation_domain=DOMAIN, translation_key="mqtt_not_ready")
    coordinator = agent or TvEntityCoordinator(hass, entry)
    runtime = entry.runtime_data = Runtime(coordinator, agent, DetectorGate(coordinator))
    await hass.config_entries.async_forward_entry_setups(entry, _PLATFORMS)
    registry = er.async_get(hass)
    for entity in er.async_entries_for_config_entry(registry, entry.entry_id):
        if entity.unique_id not in runtime.unique_ids:
            registry.async_remove(entity.entity_id)

    if agent and CONF_TV_ENTITY in entry.options:
        linked = TvEntity(hass, entry)
        TvEntityHint(agent, linked).start()
        runtime.agreement = Agreement(agent, linked)
        await runtime.agreement.async_start()
    if agent:
        await agent.async_start(mqtt_ready=mqtt_ready)
    runtime.gate.start()
    return True


async def async_migrate_entry(hass: HomeAssistant, entry: DetectorEntry) -> bool:
    """Bring an entry of version 1.1 to 1.2. It had one engine in its options, named by registry id."""
    if entry.version > 1:
        return False
    if entry.minor_version == 1:
        data, options = dict(entry.data), dict(entry.options)
        if reference := options.pop("stt_engine", None):
            # An engine that was deleted long ago has no entity id. A repair then asks for another.
            data[CONF_STT_ENGINES] = [last_entity_id_of(hass, reference) or "stt.deleted"]
        hass.config_entries.async_update_entry(entry, data=data, options=options, minor_version=2)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: DetectorEntry) -> bool:
    """Open the gate, then unload."""
    await entry.runtime_data.gate.async_stop()
    return await hass.config_entries.async_unload_platforms(entry, _PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: DetectorEntry) -> None:
    """Clear the agent's retained topics, so that it is not discovered again until it next connects."""
    await agreement_store(hass, entry).async_remove()
    if agent_id := entry.data.get(CONF_AGENT_ID):
        await (await async_get_removed_agents(hass)).async_add(agent_id)


async def async_remove_config_entry_device(hass: HomeAssistant, entry: DetectorEntry, device: dr.DeviceEntry) -> bool:
    """Remove the entry along with its one device."""
    await hass.config_entries.async_remove(entry.entry_id)
    return True
