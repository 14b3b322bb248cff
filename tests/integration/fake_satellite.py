"""A voice satellite with the controls, and the traps, of Linux Voice Assistant under ESPHome."""

import asyncio

from homeassistant.components.assist_pipeline import PipelineStage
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


class FakeSatellite:
    """`words`, `muted` and `threshold` are the truth inside the device. The entities are Home Assistant's view."""

    def __init__(self, name, words=(JARVIS,)):
        self.name = name
        self.words, self.muted, self.threshold = list(words), False, 0.85
        self.connected = True
        self.powered = True
        self.obeys = True
        self.writes = 0
        self.on_write = lambda: None
        self.events = []
        self.assist = _Assist(self, "assist_satellite", "Assist")
        self.selects = [_WakeWord(self, "select", "Wake word"), _WakeWord(self, "select", "Wake word 2")]
        for select, word in zip(self.selects, [*words, NONE, NONE], strict=False):
            select._attr_current_option = word
        self.mute = _Mute(self, "switch", "Mute")
        self.sensitivity = _Sensitivity(self, "number", "Sensitivity")
        self.player = _Player(self, "media_player", "Player")
        self.entities = [*self.selects, self.mute, self.sensitivity, self.player, self.assist]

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
        await self.assist.async_accept_pipeline_from_satellite(stream(), end_stage=PipelineStage.STT)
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


class _Player(_Part, MediaPlayerEntity):
    _attr_state = MediaPlayerState.IDLE
    _attr_supported_features = MediaPlayerEntityFeature.VOLUME_SET
    _attr_volume_level = 0.5

    async def async_set_volume_level(self, volume):
        self._attr_volume_level = volume
        self.async_write_ha_state()
