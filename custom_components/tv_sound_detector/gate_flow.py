"""The steps that set up the voice gate, shared by the config flow and the options flow."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import voluptuous as vol
from homeassistant.config_entries import ConfigEntryBaseFlow, ConfigFlowResult
from homeassistant.const import CONF_ENTITIES, CONF_MODE, CONF_STATE, STATE_OFF, STATE_ON, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import selector

from .const import CONF_MAX_CLOSURE_HOURS, CONF_SATELLITES, CONF_STT_ENGINE, DEFAULT_MAX_CLOSURE_HOURS, DOMAIN
from .gate.policy import Mode
from .issues import as_text
from .registry import entity_id_of, pin, state_of
from .voice import controls
from .voice.satellite import Satellite

type UserInput = dict[str, Any] | None

_SWITCHES = [Platform.SWITCH.value, "input_boolean"]


def _choice(key: str, options: list[str]) -> selector.SelectSelector:
    return selector.SelectSelector(
        {"options": options, "translation_key": key, "mode": selector.SelectSelectorMode.LIST}
    )


def satellites_field(hass: HomeAssistant, area_id: str | None) -> dict[Any, Any]:
    """Return the form field that offers the satellites, those in the agent's area first; or none if there are none."""
    satellites = {each: Satellite(hass, each) for each in hass.states.async_entity_ids(Platform.ASSIST_SATELLITE)}
    ranked = sorted((area_id is None or each.area_id != area_id, each.name, key) for key, each in satellites.items())
    options = [selector.SelectOptionDict(value=entity_id, label=name) for _elsewhere, name, entity_id in ranked]
    field = selector.SelectSelector({"options": options, "multiple": True, "mode": selector.SelectSelectorMode.LIST})
    return {vol.Optional(CONF_SATELLITES): field} if options else {}


class GateSteps(ConfigEntryBaseFlow):
    """Asks for the mode, then for each satellite's control."""

    _options: dict[str, Any]
    _previous: Mapping[str, Any]
    _waiting: list[str]

    @abstractmethod
    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        """End the flow with these options."""

    async def _async_start_gate(
        self, satellites: list[str], options: dict[str, Any], previous: Mapping[str, Any]
    ) -> ConfigFlowResult:
        """Add the gate's options to `options`, proposing the `previous` ones."""
        if not satellites:
            return self._finish(options)
        self._options, self._previous = {**options, CONF_SATELLITES: {}}, previous
        self._waiting = [pin(self.hass, satellite) for satellite in satellites]
        return await self.async_step_gate()

    async def async_step_gate(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the mode and the longest closure."""
        if user_input is not None:
            self._options |= user_input
            if user_input[CONF_MODE] == Mode.SMART:
                return await self.async_step_smart()
            # The engine stays, so that the mode select can go back to smart.
            if CONF_STT_ENGINE in self._previous:
                self._options[CONF_STT_ENGINE] = self._previous[CONF_STT_ENGINE]
            return await self.async_step_control()
        hours = selector.NumberSelector(
            {"min": 0.25, "max": 24, "step": 0.25, "unit_of_measurement": "h", "mode": selector.NumberSelectorMode.BOX}
        )
        defaults = {CONF_MODE: Mode.OBSERVE.value, CONF_MAX_CLOSURE_HOURS: DEFAULT_MAX_CLOSURE_HOURS, **self._previous}
        fields = {CONF_MODE: _choice(CONF_MODE, [mode.value for mode in Mode]), CONF_MAX_CLOSURE_HOURS: hours}
        return self._form("gate", {vol.Required(key, default=defaults[key]): field for key, field in fields.items()})

    async def async_step_smart(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the engine to wrap. Another smart gate is not offered, so that none can lead back to itself."""
        if user_input is not None:
            self._options[CONF_STT_ENGINE] = pin(self.hass, user_input[CONF_STT_ENGINE])
            return await self.async_step_control()
        registry = er.async_get(self.hass)
        engines = [
            entity_id
            for entity_id in self.hass.states.async_entity_ids(Platform.STT)
            if (entry := registry.async_get(entity_id)) is None or entry.platform != DOMAIN
        ]
        if not engines:
            return await self.async_step_gate() | {"errors": {CONF_MODE: "no_engine"}}
        before = entity_id_of(self.hass, self._previous.get(CONF_STT_ENGINE))
        field = selector.EntitySelector({"domain": Platform.STT.value, "include_entities": engines})
        return self._form("smart", {vol.Required(CONF_STT_ENGINE, default=before or engines[0]): field})

    async def async_step_control(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask how to mute the next satellite. Only the silent control is ever proposed unasked."""
        satellite = self._waiting[0]
        ready: dict[str, Mapping[str, str]] = {}
        if selects := controls.wake_word_selects(self.hass, satellite):
            ready["wake_word"] = dict.fromkeys(selects, controls.NO_WAKE_WORD)
        if mute := controls.mute_switch(self.hass, satellite):
            ready["mute"] = {mute: STATE_ON}
        if self._options[CONF_MODE] != Mode.MUTE:
            ready["none"] = {}
        if user_input is not None:
            if (choice := user_input["control"]) in ready:
                return await self._async_next(ready[choice])
            return await (self.async_step_threshold() if choice == "threshold" else self.async_step_switch())

        if before := self._controls_before():
            custom = "switch" if set(before.values()) <= {STATE_ON, STATE_OFF} else "threshold"
            proposed: Any = next((choice for choice, chosen in ready.items() if chosen == before), custom)
        else:
            proposed = next((choice for choice in ("wake_word", "none") if choice in ready), vol.UNDEFINED)
        choices = ("wake_word", "threshold", "mute", "switch", "none")
        offered = [choice for choice in choices if choice in (*ready, "threshold", "switch")]
        return self._form("control", {vol.Required("control", default=proposed): _choice("control", offered)})

    async def async_step_threshold(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the threshold numbers and their stricter value."""
        errors = {}
        if user_input is not None:
            value, numbers = user_input["value"], user_input[CONF_ENTITIES]
            ranges = [state.attributes for number in numbers if (state := state_of(self.hass, number))]
            if ranges and all(limits.get("min", value) <= value <= limits.get("max", value) for limits in ranges):
                return await self._async_next({pin(self.hass, each): controls.number_text(value) for each in numbers})
            errors["base"] = "bad_threshold"
        else:
            before = self._entities_before([Platform.NUMBER])
            user_input = {CONF_ENTITIES: list(before), "value": max(map(float, before.values()), default=0.99)}
        fields = {
            vol.Required(CONF_ENTITIES): selector.EntitySelector({"domain": Platform.NUMBER.value, "multiple": True}),
            vol.Required("value"): selector.NumberSelector({"step": "any", "mode": selector.NumberSelectorMode.BOX}),
        }
        return self._form("threshold", fields, user_input) | {"errors": errors}

    async def async_step_switch(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for a switch and its position while closed."""
        if user_input is not None:
            return await self._async_next({pin(self.hass, user_input["entity"]): user_input[CONF_STATE]})
        fields = {
            vol.Required("entity"): selector.EntitySelector({"domain": _SWITCHES}),
            vol.Required(CONF_STATE, default=STATE_ON): _choice(CONF_STATE, [STATE_ON, STATE_OFF]),
        }
        before = [{"entity": entity, CONF_STATE: state} for entity, state in self._entities_before(_SWITCHES).items()]
        return self._form("switch", fields, before[0] if before else None)

    def _controls_before(self) -> Mapping[str, str]:
        chosen: Mapping[str, str] = self._previous.get(CONF_SATELLITES, {}).get(self._waiting[0], {})
        return {control: value for control, value in chosen.items() if entity_id_of(self.hass, control)}

    def _entities_before(self, domains: list[str]) -> dict[str, str]:
        states = ((state_of(self.hass, control), value) for control, value in self._controls_before().items())
        return {state.entity_id: value for state, value in states if state and state.domain in domains}

    async def _async_next(self, chosen: Mapping[str, str]) -> ConfigFlowResult:
        self._options[CONF_SATELLITES][self._waiting.pop(0)] = chosen
        return await self.async_step_control() if self._waiting else self._finish(self._options)

    def _form(self, step_id: str, fields: dict[Any, Any], suggested: UserInput = None) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(vol.Schema(fields), suggested),
            description_placeholders={"satellite": as_text(Satellite(self.hass, self._waiting[0]).name)},
        )
