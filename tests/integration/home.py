"""A home for the tests: Home Assistant with agents, satellites and a clock."""

import asyncio
from functools import partial
from pathlib import Path
from uuid import uuid4

from homeassistant.components import assist_pipeline, stt
from homeassistant.config_entries import ConfigFlow
from homeassistant.core import Context
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    MockModule,
    MockPlatform,
    async_fire_time_changed,
    mock_config_flow,
    mock_integration,
    mock_platform,
)

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.gate.gate_registry import DATA_GATES, GateRegistry
from custom_components.tv_sound_detector.logbook import async_describe_events

from . import fake_satellite
from .fake_agent import FakeAgent

REPOSITORY = Path(__file__).parents[2]
SOUND = "binary_sensor.living_room_tv_sound"
GATE = "binary_sensor.living_room_voice_gate"
MODE = "select.living_room_gate_mode"
THRESHOLD = "number.kitchen_wake_word_1_sensitivity"
_PLATFORMS = ["select", "switch", "number", "media_player", "assist_satellite", "stt"]


async def settle():
    """Let every task run that can, without waiting for those that cannot."""
    for _ in range(30):
        await asyncio.sleep(0)


class FakeEngine(stt.SpeechToTextEntity):
    """Hears "hello", and keeps the audio."""

    domain = "stt"
    supported_languages = ("en",)
    supported_formats = tuple(stt.AudioFormats)
    supported_codecs = tuple(stt.AudioCodecs)
    supported_bit_rates = tuple(stt.AudioBitRates)
    supported_sample_rates = tuple(stt.AudioSampleRates)
    supported_channels = tuple(stt.AudioChannels)
    audio_processing = stt.SpeechAudioProcessing(False, False, False)

    def __init__(self, name="whisper"):
        self._attr_name, self._attr_unique_id = name, uuid4().hex  # Wyoming's is made of the entry's id.
        self.heard = []

    async def async_process_audio_stream(self, metadata, stream):
        self.heard.append(b"".join([chunk async for chunk in stream]))
        return stt.SpeechResult("hello", stt.SpeechResultState.SUCCESS)


class Home:
    def __init__(self, hass, freezer, user):
        self.hass, self._freezer, self._user = hass, freezer, user
        self.agents = []
        self._entities = {}

    async def add_agent(self, name="Living room", connect=True):
        agent = FakeAgent(self.hass, name)
        agent.entry = MockConfigEntry(domain=DOMAIN, title=name, unique_id=agent.id, data={"agent_id": agent.id})
        agent.entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(agent.entry.entry_id)
        await agent.listen()
        if connect:
            await agent.connect()
        self.agents.append(agent)
        return agent

    async def add_satellite(self, name="Kitchen", **settings):
        satellite = fake_satellite.FakeSatellite(name, **settings)
        await self._mock_integration()
        satellite.add_assistant_selects(self.hass)
        satellite.entry = await self.add_entities(satellite.entities)
        return satellite

    async def add_engine(self, engine=None):
        """Add a speech-to-text engine, and use it in the preferred assistant."""
        engine = engine or FakeEngine()
        engine.entry = await self.add_entities([engine])
        await self.use_engine(engine.entity_id)
        return engine

    async def use_engine(self, entity_id):
        assistant = assist_pipeline.async_get_pipeline(self.hass)
        await assist_pipeline.async_update_pipeline(self.hass, assistant, stt_engine=entity_id, stt_language="en")

    @property
    def engines(self):
        """The speech-to-text entity of each assistant."""
        return [assistant.stt_engine for assistant in assist_pipeline.async_get_pipelines(self.hass)]

    async def add_entities(self, entities):
        """Load entities under a config entry of their own, and return that."""
        await self._mock_integration()
        entry = MockConfigEntry(domain=fake_satellite.DOMAIN)
        entry.add_to_hass(self.hass)
        self._entities[entry.entry_id] = entities
        with mock_config_flow(fake_satellite.DOMAIN, ConfigFlow):
            assert await self.hass.config_entries.async_setup(entry.entry_id)
        return entry

    async def set_options(self, agent, *answers):
        """Go through the options flow, and return its last result."""
        flows = self.hass.config_entries.options
        result = await flows.async_init(agent.entry.entry_id)
        for answer in answers:
            result = await flows.async_configure(result["flow_id"], answer)
        await self.hass.async_block_till_done()
        if agent.online:
            await agent.connect()
        return result

    async def gate(self, agent, *satellites, mode="mute", control="wake_word", details=(), **more):
        answers = [{"satellites": [satellite.entity_id for satellite in satellites]}, {"mode": mode, **more}]
        answers += [{}] * (mode == "smart" != agent.entry.options.get("mode")) + [{"control": control}, *details] * len(
            satellites
        )
        assert (await self.set_options(agent, *answers))["type"] == "create_entry"

    async def wait(self, seconds, step=None):
        """Let time pass, with heartbeats."""
        while seconds > 0:
            passed = min(seconds, step or (1 if seconds <= 30 else 10))
            seconds -= passed
            self._freezer.tick(passed)
            for agent in self.agents:
                agent.beat()
            async_fire_time_changed(self.hass)
            await self.hass.async_block_till_done()

    async def wait_until(self, condition, seconds=5):
        """Let time pass while an automation is in the middle of its run."""
        for _ in range(seconds * 100):
            if condition():
                return
            self._freezer.tick(0.01)
            await asyncio.sleep(0)
        raise AssertionError("it did not happen")

    async def do(self, action, entity_id, **data):
        """Call an action as a user does."""
        await self.hass.services.async_call(
            *action.split("."), {"entity_id": entity_id, **data}, blocking=True, context=Context(user_id=self._user.id)
        )
        await self.hass.async_block_till_done()

    async def crash(self, meanwhile=lambda: None):
        """Lose all that the integration holds in memory, without letting it act, and start it again."""
        await self.hass.async_block_till_done()

        async def nothing():
            pass

        for gate in self.hass.data[DATA_GATES].gates.values():
            gate.stop()
            gate.refresh, gate.muter.refresh, gate.muter.async_act = lambda *_: None, lambda: None, nothing
        for agent in self.agents:
            await self.hass.config_entries.async_unload(agent.entry.entry_id)
        meanwhile()
        gates = self.hass.data[DATA_GATES] = GateRegistry(self.hass)
        await gates.async_start()
        for agent in self.agents:
            await self.hass.config_entries.async_setup(agent.entry.entry_id)
        await self.hass.async_block_till_done()

    def state(self, entity_id):
        return self.hass.states.get(entity_id).state

    @property
    def reason(self):
        reason = self.state("sensor.living_room_gate_reason")
        assert self.hass.states.get(GATE).attributes["reason"] == reason
        return reason

    @property
    def wake(self):
        """The last wake: what became of it, what the smart gate makes of it, and why."""
        attributes = self.hass.states.get("event.living_room_wake").attributes
        return tuple(attributes.get(key) for key in ("event_type", "smart_gate", "reason"))

    def logbook(self, events):
        """Return the logbook's line for each event."""
        describers = {}
        async_describe_events(self.hass, lambda _domain, kind, describe: describers.update({kind: describe}))
        return [describers[event.event_type](event)["message"] for event in events]

    @property
    def issues(self):
        issues = ir.async_get(self.hass).issues.values()
        return {issue.translation_key: issue for issue in issues if issue.domain == DOMAIN}

    async def _mock_integration(self):
        if "assist_pipeline" in self.hass.config.components:
            return

        async def set_up(hass, entry):
            await hass.config_entries.async_forward_entry_setups(entry, _PLATFORMS)
            return True

        async def unload(hass, entry):
            return await hass.config_entries.async_unload_platforms(entry, _PLATFORMS)

        async def add(domain, hass, entry, async_add_entities):
            async_add_entities(entity for entity in self._entities[entry.entry_id] if entity.domain == domain)

        assert await async_setup_component(self.hass, "homeassistant", {})
        assert await async_setup_component(self.hass, "assist_pipeline", {})
        module = MockModule(fake_satellite.DOMAIN, async_setup_entry=set_up, async_unload_entry=unload)
        mock_integration(self.hass, module, built_in=False)
        mock_platform(self.hass, f"{fake_satellite.DOMAIN}.config_flow")
        for domain in _PLATFORMS:
            platform = MockPlatform(async_setup_entry=partial(add, domain))
            mock_platform(self.hass, f"{fake_satellite.DOMAIN}.{domain}", platform)
