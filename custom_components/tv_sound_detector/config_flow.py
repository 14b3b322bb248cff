"""Adds a detector, with an agent or a TV entity; gives it another agent; and edits its options."""

from collections.abc import Mapping
from typing import Any

import voluptuous as vol
from homeassistant.components import mqtt
from homeassistant.config_entries import (
    SOURCE_IGNORE,
    ConfigEntry,
    ConfigEntryState,
    ConfigFlow,
    ConfigFlowResult,
    OptionsFlowWithReload,
)
from homeassistant.const import CONF_NAME, Platform
from homeassistant.core import HomeAssistant, callback
from homeassistant.data_entry_flow import AbortFlow
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import selector
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo

from .const import (
    CONF_AGENT_ID,
    CONF_SATELLITES,
    CONF_TV_ENTITY,
    CONF_TV_WATTS,
    DEFAULT_TV_WATTS,
    DOMAIN,
)
from .contract import Topic
from .coordinator import detector_id_of, detector_name_of, device_of
from .discovery import async_find_agents, async_get_removed_agents, read_announcement
from .entity_refs import area_id_of, entity_id_of, name_of, our_entities, reference_to
from .gate.flow import GateSteps, UserInput, satellites_field
from .issues import as_text


def _tv_entity_fields(hass: HomeAssistant, *, required: bool) -> dict[Any, Any]:
    entity: selector.EntitySelectorConfig = {
        "filter": [
            {"domain": [Platform.MEDIA_PLAYER, Platform.SWITCH, Platform.BINARY_SENSOR, "input_boolean"]},
            {"domain": Platform.SENSOR, "device_class": "power"},
        ],
        "exclude_entities": our_entities(hass),
    }
    return {
        (vol.Required if required else vol.Optional)(CONF_TV_ENTITY): selector.EntitySelector(entity),
        vol.Optional(CONF_TV_WATTS, default=DEFAULT_TV_WATTS): selector.NumberSelector(
            {"min": 0, "max": 1000, "unit_of_measurement": "W", "mode": selector.NumberSelectorMode.BOX}
        ),
    }


def _tv_entity_options(hass: HomeAssistant, user_input: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options for those fields. The power is kept without an entity too."""
    options = {CONF_TV_WATTS: user_input[CONF_TV_WATTS]}
    if entity_id := user_input.get(CONF_TV_ENTITY):
        options[CONF_TV_ENTITY] = reference_to(hass, entity_id)
    return options


class DetectorConfigFlow(GateSteps, ConfigFlow, domain=DOMAIN):
    """One entry for each detector."""

    MINOR_VERSION = 2

    _agent_id: str | None = None
    _agent_names: dict[str, str]
    _title: str

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> DetectorOptionsFlow:
        """Return the options flow."""
        return DetectorOptionsFlow()

    async def async_step_mqtt(self, discovery_info: MqttServiceInfo) -> ConfigFlowResult:
        """Offer an agent that has announced itself."""
        if any(Topic.INFO.of(str(known)) == discovery_info.topic for known in self._async_current_ids()):
            return self.async_abort(reason="already_configured")
        if not (announced := read_announcement(self.hass, discovery_info.topic, discovery_info.payload)):
            # Deleting an entry makes Home Assistant offer the agent again, just before its topics are cleared.
            if not discovery_info.payload:
                self._withdraw_offer(discovery_info.topic)
            return self.async_abort(reason="invalid_discovery_info")
        self._agent_id, self._title = announced
        if self._agent_id in (removed := await async_get_removed_agents(self.hass)).pending:
            await removed.async_clear()
            return self.async_abort(reason="invalid_discovery_info")
        await self.async_set_unique_id(self._agent_id)
        self.context["title_placeholders"] = {"name": self._title}
        return await self.async_step_confirm()

    async def async_step_user(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the kind of detector."""
        return self.async_show_menu(step_id="user", menu_options=["agent", "tv_entity"])

    async def async_step_agent(self, user_input: UserInput = None) -> ConfigFlowResult:
        """List the agents on the broker that have no detector."""
        if user_input is None:
            return await self._async_agents_form("agent", self._async_current_ids(include_ignore=False))
        self._agent_id = agent_id = user_input[CONF_AGENT_ID]
        self._title = self._agent_names[agent_id]
        await self.async_set_unique_id(agent_id, raise_on_progress=False)
        self._abort_if_unique_id_configured()
        return await self.async_step_confirm()

    async def async_step_confirm(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Confirm an agent, and offer the satellites. No input is needed."""
        if user_input is not None:
            return await self._async_start_gate(user_input.get(CONF_SATELLITES, []), {}, {})
        # The agent has no device yet, but is usually named for its room.
        area = ar.async_get(self.hass).async_get_area_by_name(self._title)
        return self.async_show_form(
            step_id="confirm",
            data_schema=vol.Schema(satellites_field(self.hass, area.id if area else None)),
            description_placeholders={"agent": as_text(self._title)},
        )

    async def async_step_tv_entity(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the entity to follow, and offer the satellites."""
        hass = self.hass
        if user_input is None:
            name = {vol.Optional(CONF_NAME): selector.TextSelector()}
            fields = _tv_entity_fields(hass, required=True) | name | satellites_field(hass, None)
            return self.async_show_form(step_id="tv_entity", data_schema=vol.Schema(fields))
        entity_id = user_input[CONF_TV_ENTITY]
        area = ar.async_get(hass).async_get_area(area_id_of(hass, entity_id) or "")
        self._title = user_input.get(CONF_NAME, "").strip() or (area.name if area else name_of(hass, entity_id))
        options = _tv_entity_options(hass, user_input)
        return await self._async_start_gate(user_input.get(CONF_SATELLITES, []), options, {})

    async def async_step_reconfigure(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the agent that takes this detector over."""
        if user_input is None:
            return await self._async_agents_form("reconfigure", {self._get_reconfigure_entry().unique_id})
        self._agent_id = user_input[CONF_AGENT_ID]
        if (other := self._entry_of(self._agent_id)) and other.source != SOURCE_IGNORE:
            return await self.async_step_take_over()
        return await self._async_replace_agent()

    async def async_step_take_over(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask before the chosen agent's own detector is deleted."""
        if user_input is not None or (other := self._entry_of(self._agent_id)) is None:
            return await self._async_replace_agent()
        entries = {"other": other, "detector": self._get_reconfigure_entry()}
        names = {key: as_text(detector_name_of(self.hass, entry)) for key, entry in entries.items()}
        return self.async_show_form(step_id="take_over", description_placeholders=names)

    async def _async_replace_agent(self) -> ConfigFlowResult:
        """Put the chosen agent behind this detector's device, entities and options."""
        entries, entry, new_id = self.hass.config_entries, self._get_reconfigure_entry(), str(self._agent_id)
        if other := self._entry_of(new_id):
            # Without the agent's id, deleting the entry leaves the agent's topics on the broker.
            entries.async_update_entry(other, data={k: v for k, v in other.data.items() if k != CONF_AGENT_ID})
            await entries.async_remove(other.entry_id)
        old_id, old_agent = detector_id_of(entry), entry.data.get(CONF_AGENT_ID)
        await entries.async_unload(entry.entry_id)
        await er.async_migrate_entries(
            self.hass, entry.entry_id, lambda entity: {"new_unique_id": new_id + entity.unique_id.removeprefix(old_id)}
        )
        if device := device_of(self.hass, entry):
            dr.async_get(self.hass).async_update_device(device.id, new_identifiers={(DOMAIN, new_id)})
        if old_agent:
            await (await async_get_removed_agents(self.hass)).async_add(old_agent)
        self._withdraw_offer(Topic.INFO.of(new_id))
        return self.async_update_reload_and_abort(entry, unique_id=new_id, data_updates={CONF_AGENT_ID: new_id})

    def _entry_of(self, agent_id: str | None) -> ConfigEntry | None:
        return self.hass.config_entries.async_entry_for_domain_unique_id(DOMAIN, str(agent_id))

    def _withdraw_offer(self, topic: str) -> None:
        for flow in self._async_in_progress():
            if Topic.INFO.of(str(flow["context"].get("unique_id"))) == topic:
                self.hass.config_entries.flow.async_abort(flow["flow_id"])

    async def _async_agents_form(self, step_id: str, left_out: set[str | None]) -> ConfigFlowResult:
        """List the running agents. The form preselects the first, so those without a detector come first."""
        if not await mqtt.async_wait_for_mqtt_client(self.hass):
            raise AbortFlow("mqtt_missing")
        self._agent_names = await async_find_agents(self.hass)
        taken = self._async_current_ids(include_ignore=False)
        ranked = sorted((key in taken, name, key) for key, name in self._agent_names.items() if key not in left_out)
        if not ranked:
            raise AbortFlow("no_agents")
        options = [
            selector.SelectOptionDict(value=key, label=f"{name} ({key}){', already set up' if is_taken else ''}")
            for is_taken, name, key in ranked
        ]
        field = selector.SelectSelector({"options": options})
        return self.async_show_form(step_id=step_id, data_schema=vol.Schema({vol.Required(CONF_AGENT_ID): field}))

    def _has_agent(self) -> bool:
        return self._agent_id is not None

    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        data = {CONF_AGENT_ID: self._agent_id} if self._agent_id else {}
        return self.async_create_entry(title=self._title, data=data, options=options)


class DetectorOptionsFlow(GateSteps, OptionsFlowWithReload):
    """Chooses the satellites to gate, and the entity that knows when the TV is on."""

    async def async_step_init(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for both."""
        hass, previous = self.hass, self.config_entry.options
        if user_input is not None:
            options = _tv_entity_options(hass, user_input)
            return await self._async_start_gate(user_input.get(CONF_SATELLITES, []), options, previous)

        device = device_of(hass, self.config_entry)
        chosen = [entity_id for each in previous.get(CONF_SATELLITES, {}) if (entity_id := entity_id_of(hass, each))]
        fields = satellites_field(hass, device.area_id if device else None, chosen)
        fields |= _tv_entity_fields(hass, required=not self._has_agent())
        suggested = {
            CONF_SATELLITES: chosen,
            CONF_TV_ENTITY: entity_id_of(hass, previous.get(CONF_TV_ENTITY)),
            CONF_TV_WATTS: previous.get(CONF_TV_WATTS, DEFAULT_TV_WATTS),
        }
        schema = self.add_suggested_values_to_schema(vol.Schema(fields), suggested)
        return self.async_show_form(step_id="init", data_schema=schema)

    def _has_agent(self) -> bool:
        return CONF_AGENT_ID in self.config_entry.data

    def _has_one_microphone(self) -> bool:
        entry = self.config_entry
        return entry.state is ConfigEntryState.LOADED and entry.runtime_data.coordinator.data.has_one_microphone

    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        return self.async_create_entry(data=options)
