"""The steps that set up the voice gate, shared by the config flow and the options flow."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import voluptuous as vol
from homeassistant.config_entries import ConfigEntryBaseFlow, ConfigFlowResult
from homeassistant.const import CONF_ENTITIES, CONF_MODE, CONF_STATE, STATE_OFF, STATE_ON, Platform
from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.helpers import selector

from ..const import CONF_MAX_CLOSURE_HOURS, CONF_SATELLITES, DEFAULT_MAX_CLOSURE_HOURS
from ..entity_refs import entity_id_of, our_entities, reference_to, state_of
from ..issues import as_text
from .muting import controls
from .satellite import Satellite
from .states import Mode

type UserInput = dict[str, Any] | None

_SWITCHES = [Platform.SWITCH.value, "input_boolean"]
# From the least harm to the most. A threshold leaves a lasting trace on Linux Voice Assistant, which saves the value
# that is put back, and a mute switch chimes. The first that a satellite has is proposed.
_PROPOSED = ("wake_word", "mute", "threshold", "none")
_OFFERED = ("keep", "wake_word", "mute", "threshold", "switch", "none")
# The highest on Linux Voice Assistant, at which no wake word is heard.
_STRICTEST_THRESHOLD = 1.0


def _choice(key: str, options: list[str]) -> selector.SelectSelector:
    return selector.SelectSelector(
        {"options": options, "translation_key": key, "mode": selector.SelectSelectorMode.LIST}
    )


def satellites_field(hass: HomeAssistant, area_id: str | None, chosen: Sequence[str] = ()) -> dict[Any, Any]:
    """Return the form field that offers the satellites, if there are any. `chosen` ones are offered while disabled."""
    entity_ids = {*hass.states.async_entity_ids(Platform.ASSIST_SATELLITE), *chosen}
    satellites = {entity_id: Satellite(hass, entity_id) for entity_id in entity_ids}
    # Those in the detector's area come first.
    ranked = sorted((area_id is None or each.area_id != area_id, each.name, key) for key, each in satellites.items())
    options = [selector.SelectOptionDict(value=entity_id, label=name) for _elsewhere, name, entity_id in ranked]
    field = selector.SelectSelector({"options": options, "multiple": True, "mode": selector.SelectSelectorMode.LIST})
    return {vol.Optional(CONF_SATELLITES): field} if options else {}


class GateSteps(ConfigEntryBaseFlow):
    """Asks for the mode, then for each satellite's control. Every step can be submitted as it is proposed."""

    _options: dict[str, Any]
    _previous: Mapping[str, Any]
    _waiting: list[str]

    @abstractmethod
    def _finish(self, options: dict[str, Any]) -> ConfigFlowResult:
        """End the flow with these options."""

    @abstractmethod
    def _has_agent(self) -> bool:
        """Return whether the detector listens through an agent."""

    def _has_one_microphone(self) -> bool:
        """Return whether the agent is known to have too few microphones for the smart gate."""
        return False

    async def _async_start_gate(
        self, satellites: list[str], options: dict[str, Any], previous: Mapping[str, Any]
    ) -> ConfigFlowResult:
        """Add the gate's options to `options`, proposing the `previous` ones."""
        if not satellites:
            return self._finish(options)
        self._options, self._previous = {**options, CONF_SATELLITES: {}}, previous
        self._waiting = [reference_to(self.hass, satellite) for satellite in satellites]
        return await self.async_step_gate()

    async def async_step_gate(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the mode and the longest closure."""
        errors = {}
        if user_input is not None:
            self._options |= user_input
            if user_input[CONF_MODE] != Mode.SMART or self._previous.get(CONF_MODE) == Mode.SMART:
                return await self.async_step_control()
            if not self._has_one_microphone():
                return await self.async_step_smart()
            errors[CONF_MODE] = "one_microphone"
        hours = selector.NumberSelector(
            {"min": 0.25, "max": 24, "step": 0.25, "unit_of_measurement": "h", "mode": selector.NumberSelectorMode.BOX}
        )
        modes = [mode.value for mode in Mode if mode is not Mode.SMART or self._has_agent()]
        defaults = {CONF_MODE: Mode.OBSERVE.value, CONF_MAX_CLOSURE_HOURS: DEFAULT_MAX_CLOSURE_HOURS, **self._previous}
        fields = {CONF_MODE: _choice(CONF_MODE, modes), CONF_MAX_CLOSURE_HOURS: hours}
        schema = {vol.Required(key, default=defaults[key]): field for key, field in fields.items()}
        return self._form("gate", schema, user_input) | {"errors": errors}

    async def async_step_smart(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for consent to change the assistants. Without it, go back to the modes."""
        if user_input is not None:
            return await (self.async_step_control() if user_input["consent"] else self.async_step_gate())
        names = {assistant.name for each in self._waiting for assistant in Satellite(self.hass, each).assistants}
        return self.async_show_form(
            step_id="smart",
            data_schema=vol.Schema({vol.Required("consent", default=True): selector.BooleanSelector()}),
            description_placeholders={"assistants": as_text(", ".join(sorted(names))) or "none"},
        )

    async def async_step_control(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask how to mute the next satellite, among the ways that it has."""
        satellite, before = self._waiting[0], self._controls_before()
        # Each choice with its controls, or with None if a further step asks for them.
        choices: dict[str, Mapping[str, str] | None] = {"switch": None, "none": {}}
        if selects := controls.wake_word_selects(self.hass, satellite):
            choices["wake_word"] = dict.fromkeys(selects, controls.NO_WAKE_WORD)
        if mute := controls.mute_switch(self.hass, satellite):
            choices["mute"] = {mute: STATE_ON}
        if self._entities_before([Platform.NUMBER]) or controls.wake_thresholds(self.hass, satellite):
            choices["threshold"] = None

        if before is None:
            proposed = next(choice for choice in _PROPOSED if choice in choices)
        elif before in choices.values():
            proposed = next(choice for choice, chosen in choices.items() if chosen == before)
        elif self._entities_before([Platform.NUMBER]):
            proposed = "threshold"
        elif self._entities_before(_SWITCHES):
            proposed = "switch"
        else:
            proposed, choices["keep"] = "keep", before

        if user_input is None:
            offered = [choice for choice in _OFFERED if choice in choices]
            return self._form("control", {vol.Required("control", default=proposed): _choice("control", offered)})
        if (chosen := choices.get(user_input["control"])) is not None:
            return await self._async_next(chosen)
        return await (self.async_step_threshold() if user_input["control"] == "threshold" else self.async_step_switch())

    async def async_step_threshold(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for the threshold numbers and their stricter value. Without a number, go back to the controls."""
        errors = {}
        if user_input is None:
            before = self._entities_before([Platform.NUMBER])
            user_input = {
                CONF_ENTITIES: list(before) or controls.wake_thresholds(self.hass, self._waiting[0]),
                "value": max(map(float, before.values()), default=_STRICTEST_THRESHOLD),
            }
        elif numbers := user_input.get(CONF_ENTITIES):
            value = user_input["value"]
            ranges = [state.attributes for number in numbers if (state := state_of(self.hass, number))]
            if all(limits.get("min", value) <= value <= limits.get("max", value) for limits in ranges):
                references = (reference_to(self.hass, number) for number in numbers)
                return await self._async_next(dict.fromkeys(references, controls.number_text(value)))
            errors["base"] = "bad_threshold"
        else:
            return await self.async_step_control()
        fields = {
            vol.Optional(CONF_ENTITIES): self._entity_field([Platform.NUMBER.value], multiple=True),
            vol.Required("value", default=user_input["value"]): selector.NumberSelector(
                {"step": "any", "mode": selector.NumberSelectorMode.BOX}
            ),
        }
        return self._form("threshold", fields, user_input) | {"errors": errors}

    async def async_step_switch(self, user_input: UserInput = None) -> ConfigFlowResult:
        """Ask for a switch and its position while closed. Without a switch, go back to the controls."""
        if user_input is not None:
            if switch := user_input.get("entity"):
                return await self._async_next({reference_to(self.hass, switch): user_input[CONF_STATE]})
            return await self.async_step_control()
        fields = {
            vol.Optional("entity"): self._entity_field(_SWITCHES, multiple=False),
            vol.Required(CONF_STATE, default=STATE_ON): _choice(CONF_STATE, [STATE_ON, STATE_OFF]),
        }
        before = [{"entity": entity, CONF_STATE: state} for entity, state in self._entities_before(_SWITCHES).items()]
        return self._form("switch", fields, before[0] if before else None)

    def _controls_before(self) -> Mapping[str, str] | None:
        """Return the next satellite's stored controls. None if it is new, or if they have all been deleted."""
        if not (stored := self._previous.get(CONF_SATELLITES, {}).get(self._waiting[0])):
            return None if stored is None else {}
        return {control: value for control, value in stored.items() if entity_id_of(self.hass, control)} or None

    def _entities_before(self, domains: list[str]) -> dict[str, str]:
        before = {str(entity_id_of(self.hass, each)): value for each, value in (self._controls_before() or {}).items()}
        return {entity_id: value for entity_id, value in before.items() if split_entity_id(entity_id)[0] in domains}

    def _entity_field(self, domains: list[str], *, multiple: bool) -> selector.EntitySelector:
        ours = our_entities(self.hass)
        return selector.EntitySelector({"domain": domains, "multiple": multiple, "exclude_entities": ours})

    async def _async_next(self, chosen: Mapping[str, str]) -> ConfigFlowResult:
        self._options[CONF_SATELLITES][self._waiting.pop(0)] = chosen
        return await self.async_step_control() if self._waiting else self._finish(self._options)

    def _form(self, step_id: str, fields: dict[Any, Any], suggested: UserInput = None) -> ConfigFlowResult:
        return self.async_show_form(
            step_id=step_id,
            data_schema=self.add_suggested_values_to_schema(vol.Schema(fields), suggested),
            description_placeholders={"satellite": as_text(Satellite(self.hass, self._waiting[0]).name)},
        )
