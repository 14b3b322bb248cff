"""Adds an agent, found by discovery or from a list; replaces it; and edits its options."""

from typing import Any

import voluptuous as vol
from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry, ConfigFlow, ConfigFlowResult, OptionsFlowWithReload
from homeassistant.const import Platform
from homeassistant.core import callback
from homeassistant.data_entry_flow import AbortFlow
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import selector
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo

from .const import (
    CONF_AGENT_ID,
    CONF_REFERENCE_ENTITY,
    CONF_REFERENCE_WATTS,
    CONF_SATELLITES,
    DEFAULT_REFERENCE_WATTS,
    DOMAIN,
)
from .contract import Topic
from .discovery import async_find_agents, async_forget_agent, read_announcement
from .gate_flow import GateSteps, UserInput, satellites_field
from .issues import as_text
from .registry import entity_id_of, pin, state_of

_REFERENCE_FIELDS = {
    vol.Optional(CONF_REFERENCE_ENTITY): selector.EntitySelector(
        {
            "filter": [
                {"domain": [Platform.MEDIA_PLAYER, Platform.SWITCH, Platform.BINARY_SENSOR, "input_boolean"]},
                {"domain": Platform.SENSOR, "device_class": "power"},
            ]
        }
    ),
    vol.Optional(CONF_REFERENCE_WATTS): selector.NumberSelector(
        {"min": 0, "max": 1000, "unit_of_measurement": "W", "mode": selector.NumberSelectorMode.BOX}
    ),
}


class DetectorConfigFlow(GateSteps, ConfigFlow, domain=DOMAIN):
    """One entry for each agent."""

    _agent_id: str
    _names: dict[str, str]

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
        self._agent_id, name = announced
        self._names = {self._agent_id: name}
        await self.async_set_unique_id(self._agent_id)
        self.context["title_placeholders"] = {"name": name}
        return await self.async_step_confirm()

    async def async_step_user(self, user_input: UserInput = None) -> ConfigFlowResult:
        """List the agents on the broker."""
        if user_input is None:
            return await self._async_agents_form("user")
        await self._async_choose(user_input)
        return await self.async_step_confirm()

    async def async_step_confirm(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Confirm, and offer the satellites. No input is needed."""
        if user_input is not None:
            return await self._async_start_gate(user_input.get(CONF_SATELLITES, []), {}, {})
        name = self._names[self._agent_id]
        # The agent has no device yet, but is usually named for its room.
        area = ar.async_get(self.hass).async_get_area_by_name(name)
        return self.async_show_form(
            step_id="confirm",
            data_schema=vol.Schema(satellites_field(self.hass, area.id if area else None)),
            description_placeholders={"agent": as_text(name)},
        )

    async def async_step_reconfigure(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Put another agent in this one's place, keeping the device, entities and options."""
        if user_input is None:
            return await self._async_agents_form("reconfigure")
        await self._async_choose(user_input)
        entry = self._get_reconfigure_entry()
        old_id, new_id = entry.data[CONF_AGENT_ID], self._agent_id
        await self.hass.config_entries.async_unload(entry.entry_id)
        await er.async_migrate_entries(
            self.hass, entry.entry_id, lambda entity: {"new_unique_id": new_id + entity.unique_id.removeprefix(old_id)}
        )
        devices = dr.async_get(self.hass)
        for device in dr.async_entries_for_config_entry(devices, entry.entry_id):
            devices.async_update_device(device.id, new_identifiers={(DOMAIN, new_id)})
        await async_forget_agent(self.hass, old_id)
        self._withdraw_offer(Topic.INFO.of(new_id))
        return self.async_update_reload_and_abort(entry, unique_id=new_id, data={CONF_AGENT_ID: new_id})

    def _withdraw_offer(self, topic: str) -> None:
        for flow in self._async_in_progress():
            if Topic.INFO.of(str(flow["context"].get("unique_id"))) == topic:
                self.hass.config_entries.flow.async_abort(flow["flow_id"])

    async def _async_agents_form(self, step_id: str) -> ConfigFlowResult:
        if not await mqtt.async_wait_for_mqtt_client(self.hass):
            raise AbortFlow("mqtt_missing")
        taken = self._async_current_ids(include_ignore=False)
        self._names = {key: name for key, name in (await async_find_agents(self.hass)).items() if key not in taken}
        if not self._names:
            raise AbortFlow("no_agents")
        options = [selector.SelectOptionDict(value=key, label=f"{name} ({key})") for key, name in self._names.items()]
        field = selector.SelectSelector({"options": options, "sort": True})
        return self.async_show_form(step_id=step_id, data_schema=vol.Schema({vol.Required(CONF_AGENT_ID): field}))

    async def _async_choose(self, user_input: dict[str, Any]) -> None:
        self._agent_id = user_input[CONF_AGENT_ID]
        await self.async_set_unique_id(self._agent_id, raise_on_progress=False)
        self._abort_if_unique_id_configured()

    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        title = self._names[self._agent_id]
        return self.async_create_entry(title=title, data={CONF_AGENT_ID: self._agent_id}, options=options)


class DetectorOptionsFlow(GateSteps, OptionsFlowWithReload):
    """Chooses the satellites to gate and the entity to learn from."""

    async def async_step_init(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for both."""
        hass, previous = self.hass, self.config_entry.options
        if user_input is not None:
            options = {}
            if reference := user_input.get(CONF_REFERENCE_ENTITY):
                options[CONF_REFERENCE_ENTITY] = pin(hass, reference)
                options[CONF_REFERENCE_WATTS] = user_input.get(CONF_REFERENCE_WATTS, DEFAULT_REFERENCE_WATTS)
            return await self._async_start_gate(user_input.get(CONF_SATELLITES, []), options, previous)

        devices = dr.async_entries_for_config_entry(dr.async_get(hass), self.config_entry.entry_id)
        fields = satellites_field(hass, devices[0].area_id if devices else None) | _REFERENCE_FIELDS
        satellites = (state_of(hass, satellite) for satellite in previous.get(CONF_SATELLITES, {}))
        suggested = {
            CONF_SATELLITES: [state.entity_id for state in satellites if state],
            CONF_REFERENCE_ENTITY: entity_id_of(hass, previous.get(CONF_REFERENCE_ENTITY)),
            CONF_REFERENCE_WATTS: previous.get(CONF_REFERENCE_WATTS, DEFAULT_REFERENCE_WATTS),
        }
        schema = self.add_suggested_values_to_schema(vol.Schema(fields), suggested)
        return self.async_show_form(step_id="init", data_schema=schema)

    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        return self.async_create_entry(data=options)
