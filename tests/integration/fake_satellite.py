"""A voice satellite with the controls, and the traps, of the real ones.

Names and habits are those of Home Assistant's ESPHome and Wyoming integrations, and of each device's firmware.
"""

import asyncio

from homeassistant.components.assist_pipeline import AssistPipelineSelect, PipelineStage, VadSensitivitySelect
from homeassistant.components.assist_satellite import (
    AssistSatelliteConfiguration,
    AssistSatelliteEntity,
    AssistSatelliteWakeWord,
)
from homeassistant.components.assist_satellite.entity import AssistSatelliteState
from homeassistant.components.media_player import MediaPlayerEntity, MediaPlayerEntityFeature, MediaPlayerState
from homeassistant.components.number import NumberEntity
from homeassistant.components.select import SelectEntity
from homeassistant.components.switch import SwitchEntity
from homeassistant.helpers.device_registry import DeviceInfo

DOMAIN = "fake"
NONE, NABU, JARVIS, MYCROFT = "no_wake_word", "Okay Nabu", "Hey Jarvis", "Hey Mycroft"
WORDS = [NABU, JARVIS, MYCROFT]
# For each make: its switches, the mute switch last, and its numbers.
MAKES = {
    "lva": (["Thinking Sound", "Mute"], ["Wake Word 1 Sensitivity", "Stop Word Sensitivity", "Mic Volume"]),
    "voice_pe": (["Wake sound", "Mute"], []),
    "satellite1": (["Wake sound", "Mute/unmute sound", "Mute Microphones"], []),
    "wyoming": (["Mute"], ["Auto gain", "Mic volume"]),
}


class FakeSatellite:
    """`words`, `muted` and `threshold` are the truth inside the device. The entities are Home Assistant's view."""

    def __init__(self, name, words=(JARVIS,), make="lva"):
        self.name = name
        self.words, self.muted, self.threshold = list(words), False, 0.85
        self.connected = True
        self.powered = True
        self.obeys = True
        self.writes = 0
        self.on_write = lambda: None
        self.events = []
        self.assist = _Assist(self, "assist_satellite", "Assist")
        self.selects = [] if make == "wyoming" else [_WakeWord(self, "select", f"Wake word{n}") for n in ("", " 2")]
        for select, word in zip(self.selects, [*words, NONE, NONE], strict=False):
            select._attr_current_option = word
        (*other_switches, mute), numbers = MAKES[make]
        self.mute = _Mute(self, "switch", mute)
        self.player = _Player(self, "media_player", "Media Player")
        self.entities = [*self.selects, self.mute, self.player, self.assist]
        self.entities += [_OtherSwitch(self, "switch", name) for name in other_switches]
        self.entities += [_OtherNumber(self, "number", name) for name in numbers if not name.startswith("Wake")]
        if make == "lva":
            self.sensitivity = _Sensitivity(self, "number", numbers[0])
            self.entities.append(self.sensitivity)
        self.make, self.assistant_selects, self.finished_speaking = make, [], None

    def add_assistant_selects(self, hass):
        """Give it Home Assistant's own selects for its assistants and for the end of speech."""
        count = 1 if self.make == "wyoming" else 2
        self.assistant_selects = [AssistPipelineSelect(hass, DOMAIN, self.name, index) for index in range(count)]
        self.finished_speaking = VadSensitivitySelect(hass, self.name)
        for select in (*self.assistant_selects, self.finished_speaking):
            select.domain, select._attr_device_info = "select", self.assist.device_info
            select._attr_name = select.unique_id
            self.entities.append(select)

    @property
    def entity_id(self):
        return self.assist.entity_id

    @property
    def deaf(self):
        return self.muted or not self.words

    def receive(self, **changes):
        self.on_write()
        if self.connected and self.powered:
            self.writes += 1
            if self.obeys:
                vars(self).update(changes)
            self.assist.hass.loop.call_soon(self.report)

    def report(self):
        """Answer as ESPHome's entities show it: a select follows the device's active words."""
        if self.connected and self.powered:
            for select in self.selects:
                if select is self.selects[0] and select.current_option == NONE and len(self.words) == 1:
                    select._attr_current_option = self.words[0]
                if select.current_option not in self.words:
                    select._attr_current_option = NONE
            self._write_states()

    def disconnect(self):
        self.connected = False
        self._write_states()

    def reconnect(self):
        self.connected = self.powered = True
        self.report()

    def restart(self):
        """Come back unmuted, and with the default wake word if there was none."""
        self.disconnect()
        self.muted, self.words = False, self.words or [NABU]
        self.reconnect()

    def show(self, activity):
        self.assist._set_state(AssistSatelliteState(activity))

    def play(self, playing):
        self.player._attr_state = MediaPlayerState.PLAYING if playing else MediaPlayerState.IDLE
        self.player.async_write_ha_state()

    async def request(self, audio=(b"\1\0" * 1600,) * 3):
        """Run a real pipeline as far as speech-to-text, and return the text, or the code of the error."""

        async def stream():
            for chunk in audio:
                await asyncio.sleep(0)
                yield chunk

        self.events.clear()
        chunks = audio if hasattr(audio, "__aiter__") else stream()
        await self.assist.async_accept_pipeline_from_satellite(chunks, end_stage=PipelineStage.STT)
        data = {event.type: event.data for event in self.events}
        return data["error"]["code"] if "error" in data else data["stt-end"]["stt_output"]["text"]

    def _write_states(self):
        for entity in self.entities:
            if entity.hass:
                entity.async_write_ha_state()


class _Part:
    _attr_has_entity_name = True
    _attr_should_poll = False

    def __init__(self, device, domain, name):
        self.device, self.domain = device, domain
        self._attr_name = name
        self._attr_unique_id = f"{device.name}-{name}"
        self._attr_device_info = DeviceInfo(identifiers={(DOMAIN, device.name)}, name=device.name)

    @property
    def available(self):
        return self.device.connected


class _Assist(_Part, AssistSatelliteEntity):
    wake_word_index = 0

    @property
    def pipeline_entity_id(self):
        return self.device.assistant_selects[self.wake_word_index].entity_id

    @property
    def vad_sensitivity_entity_id(self):
        return self.device.finished_speaking.entity_id

    def async_get_configuration(self):
        available = [AssistSatelliteWakeWord(word, word, ["en"]) for word in WORDS]
        return AssistSatelliteConfiguration(available, self.device.words if self.device.powered else [], 2)

    async def async_set_configuration(self, config):
        raise NotImplementedError

    def on_pipeline_event(self, event):
        self.device.events.append(event)


class _WakeWord(_Part, SelectEntity):
    """Shows a new value at once, and stays available while the device is away."""

    available = True
    options = (NONE, *WORDS)

    async def async_select_option(self, option):
        self._attr_current_option = option
        self.async_write_ha_state()
        shown = (select.current_option for select in self.device.selects)
        self.device.receive(words=list(dict.fromkeys(word for word in shown if word != NONE)))


class _Mute(_Part, SwitchEntity):
    @property
    def is_on(self):
        return self.device.muted

    async def async_turn_on(self, **kwargs):
        self.device.receive(muted=True)

    async def async_turn_off(self, **kwargs):
        self.device.receive(muted=False)


class _Sensitivity(_Part, NumberEntity):
    _attr_native_min_value, _attr_native_max_value = 0.0, 1.0

    @property
    def native_value(self):
        return self.device.threshold * (1 - 1e-8)  # As from a 32-bit float.

    async def async_set_native_value(self, value):
        self.device.receive(threshold=value)


class _OtherSwitch(_Part, SwitchEntity):
    _attr_is_on = False


class _OtherNumber(_Part, NumberEntity):
    _attr_native_value = 1


class _Player(_Part, MediaPlayerEntity):
    _attr_state = MediaPlayerState.IDLE
    _attr_supported_features = MediaPlayerEntityFeature.VOLUME_SET
    _attr_volume_level = 0.5

    async def async_set_volume_level(self, volume):
        self._attr_volume_level = volume
        self.async_write_ha_state()
