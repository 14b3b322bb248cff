"""The smart gate's place in the voice assistants."""

from unittest.mock import patch

import pytest
from homeassistant.components import assist_pipeline, mqtt, persistent_notification, stt
from homeassistant.components.mqtt.const import MQTT_CONNECTION_STATE
from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.dt import utcnow

from custom_components.tv_sound_detector.contract import RoomStatus, Topic, WakeOrigin
from custom_components.tv_sound_detector.gate.screening.assistants import REPAIR_AFTER_S

from .home import GATE, MODE, SOUND, FakeEngine, settle
from .test_smart_gate import METADATA, REFUSED, SMART_GATE, from_a_phone

WHISPER = "stt.whisper"


@pytest.fixture
async def engine(home, agent, satellite):
    agent.origin = WakeOrigin.TV
    await agent.hear(True)
    return await home.add_engine()


@pytest.fixture
async def smart(home, agent, satellite, engine):
    await home.gate(agent, satellite, mode="smart")
    assert home.engines == [SMART_GATE]


async def add_assistant(hass, name, engine):
    fields = assist_pipeline.async_get_pipeline(hass).to_json() | {"name": name, "stt_engine": engine}
    del fields["id"]
    await hass.data["assist_pipeline"].pipeline_store.async_create_item(fields)


async def test_set_up_names_the_assistants_and_changes_none_without_consent(home, agent, satellite, engine):
    answers = {"satellites": [satellite.entity_id]}, {"mode": "smart"}
    assert (await home.set_options(agent, *answers))["description_placeholders"] == {"assistants": "Home Assistant"}
    assert (await home.set_options(agent, *answers, {"consent": False}))["step_id"] == "gate"
    await home.wait(5)
    assert home.engines == [WHISPER]


async def test_gate_mode_puts_the_gate_in_says_so_once_and_takes_it_out(hass, home, agent, satellite, engine):
    await home.gate(agent, satellite, mode="observe")
    for _ in range(2):
        await home.do("select.select_option", MODE, option="smart")
        assert (home.engines, await satellite.request()) == ([SMART_GATE], REFUSED)
        await home.do("select.select_option", MODE, option="observe")
        assert home.engines == [WHISPER]
    (notification,) = persistent_notification._async_get_or_create_notifications(hass).values()
    assert "Home Assistant" in notification["message"]


async def test_smart_is_refused_with_its_cause_for_one_microphone(home, agent, satellite, engine):
    agent.room = RoomStatus(microphones=1)
    await home.gate(agent, satellite, mode="observe")
    agent.publish(Topic.ROOM, agent.room)
    with pytest.raises(ServiceValidationError, match="needs two microphones"):
        await home.do("select.select_option", MODE, option="smart")
    result = await home.set_options(agent, {"satellites": [satellite.entity_id]}, {"mode": "smart"})
    assert (result["errors"], home.engines) == ({"mode": "one_microphone"}, [WHISPER])


async def test_both_assistants_of_a_satellite_are_gated_and_keep_their_engines(hass, home, agent, satellite, smart):
    await home.add_entities([cloud := FakeEngine("cloud")])
    await add_assistant(hass, "Second", cloud.entity_id)
    await add_assistant(hass, "Unused", WHISPER)
    await home.do("select.select_option", satellite.assistant_selects[1].entity_id, option="Second")
    await home.wait(2)
    assert home.engines == [SMART_GATE, f"{SMART_GATE}_2", WHISPER]
    satellite.assist.wake_word_index = 1
    assert await satellite.request() == REFUSED
    agent.origin = WakeOrigin.PERSON
    assert (await satellite.request(), len(cloud.heard)) == ("hello", 1)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await hass.async_block_till_done()
    assert home.engines == [SMART_GATE, f"{SMART_GATE}_2", WHISPER]
    await home.do("select.select_option", MODE, option="mute")
    assert home.engines == [WHISPER, cloud.entity_id, WHISPER]


@pytest.mark.parametrize("end", ["remove", "disable", "no_satellites", "stop"])
async def test_assistants_get_their_engine_back_when_the_gate_goes(hass, home, agent, smart, end):
    match end:
        case "remove":
            await hass.config_entries.async_remove(agent.entry.entry_id)
        case "disable":
            await hass.config_entries.async_set_disabled_by(agent.entry.entry_id, ConfigEntryDisabler.USER)
        case "no_satellites":
            await home.set_options(agent, {"satellites": []})
        case "stop":
            await hass.async_stop()
    assert home.engines == [WHISPER]


async def test_an_offline_satellite_opens_the_gate_and_leaves_its_assistant_alone(home, satellite, smart):
    satellite.disconnect()
    await home.wait(5)
    assert (home.state(GATE), home.reason, home.engines) == ("off", "offline", [SMART_GATE])


async def test_another_detector_takes_over_a_shared_assistant(hass, home, agent, smart):
    await home.gate(await home.add_agent("Den"), await home.add_satellite("Hall"), mode="smart")
    assert home.engines == [SMART_GATE]
    await hass.config_entries.async_remove(agent.entry.entry_id)
    await home.wait(2)
    assert home.engines == ["stt.den_smart_gate"]


@pytest.mark.parametrize("meanwhile", ["nothing", "waiting", "disabled"])
async def test_voice_comes_back_when_the_engine_is_deleted_and_added_again(
    hass, home, agent, satellite, engine, smart, meanwhile
):
    await hass.config_entries.async_remove(engine.entry.entry_id)
    if meanwhile == "waiting":
        await home.wait(REPAIR_AFTER_S + 10)
        assert (set(home.issues), home.reason) == ({"engine_missing"}, "not_in_assistant")
    elif meanwhile == "disabled":
        await hass.config_entries.async_set_disabled_by(agent.entry.entry_id, ConfigEntryDisabler.USER)
    await home.add_entities([FakeEngine()])
    agent.origin = WakeOrigin.PERSON
    assert await satellite.request() == "hello"
    await home.wait(2)
    assert (home.engines, home.issues) == ([WHISPER if meanwhile == "disabled" else SMART_GATE], {})


@pytest.mark.parametrize("renamed", [WHISPER, SMART_GATE])
async def test_renaming_the_engine_or_the_gate_breaks_nothing(hass, home, agent, satellite, smart, renamed):
    er.async_get(hass).async_update_entity(renamed, new_entity_id="stt.renamed")
    await hass.async_block_till_done()
    await home.wait(2)
    assert await satellite.request() == REFUSED
    agent.origin = WakeOrigin.PERSON
    assert await satellite.request() == "hello"


async def test_a_disabled_gate_entity_leaves_voice_working_and_says_so(hass, home, satellite, smart):
    er.async_get(hass).async_update_entity(SMART_GATE, disabled_by=er.RegistryEntryDisabler.USER)
    await home.wait(2)
    assert await satellite.request() == "hello"
    await settle()
    assert (home.state(GATE), home.reason) == ("off", "not_in_assistant")
    await home.wait(1)
    assert home.wake == ("allowed", "allowed", "not_screened")
    await home.wait(2 * REPAIR_AFTER_S)
    names = home.issues["not_in_assistant"].translation_placeholders
    assert names == {"assistants": "Home Assistant", "detector": "Living room"}


async def test_the_gate_has_the_needs_of_the_engine_and_fails_with_it(hass, home, engine, smart):
    gate = stt.async_get_speech_to_text_entity(hass, SMART_GATE)
    assert (gate.supported_languages, gate.audio_processing) == (("en",), engine.audio_processing)
    await home.wait(5)
    await from_a_phone(hass)
    assert home.state(SMART_GATE) == utcnow().isoformat()
    await hass.config_entries.async_unload(engine.entry.entry_id)
    assert not gate.check_metadata(METADATA)
    assert (await from_a_phone(hass)).result is stt.SpeechResultState.ERROR


class NewerEngine(FakeEngine):
    """Written for Home Assistant 2026.12: it has only the newer methods."""

    audio_processing = stt.SpeechToTextEntity.audio_processing
    async_process_audio_stream = stt.SpeechToTextEntity.async_process_audio_stream

    def async_get_audio_processing(self, metadata):
        return FakeEngine.audio_processing

    async def async_process_audio_stream_with_progress(self, metadata, stream):
        yield stt.PartialSpeechResult("hel")
        yield await FakeEngine.async_process_audio_stream(self, metadata, stream)


if hasattr(stt, "PartialSpeechResult"):

    async def test_an_engine_with_only_the_newer_methods_works(home, agent, satellite, smart):
        await home.add_engine(NewerEngine("newer"))
        await home.wait(2)
        agent.origin = WakeOrigin.PERSON
        assert (home.engines, await satellite.request()) == ([f"{SMART_GATE}_2"], "hello")
        started = next(event for event in satellite.events if event.type == "stt-start")
        assert not any(started.data["audio_processing"].values())


async def test_the_gate_works_while_mqtt_is_not_ready(hass, home, agent, satellite, smart):
    with patch.object(mqtt, "async_wait_for_mqtt_client", return_value=False):
        await hass.config_entries.async_reload(agent.entry.entry_id)
    await hass.async_block_till_done()
    assert (home.engines, await satellite.request()) == ([SMART_GATE], "hello")
    async_dispatcher_send(hass, MQTT_CONNECTION_STATE, True)
    await agent.connect()
    assert home.state(SOUND) == "on"
