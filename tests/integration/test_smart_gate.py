"""The speech-to-text wrapper, inside Home Assistant's real pipeline."""

import asyncio
from unittest.mock import patch

import pytest
from homeassistant.components import assist_pipeline, mqtt, stt
from homeassistant.components.mqtt.const import MQTT_CONNECTION_STATE
from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.dispatcher import async_dispatcher_send

from custom_components.tv_sound_detector.contract import Action, Answer, RoomStatus, Topic, WakeOrigin
from custom_components.tv_sound_detector.coordinator import ANSWER_TIMEOUT_S
from custom_components.tv_sound_detector.gate.wakes import SECOND_TRY_S, Wakes

from .home import GATE, SOUND, FakeEngine

WRAPPER = "stt.living_room_smart_gate"
REFUSED = "stt-no-text-recognized"
METADATA = stt.SpeechMetadata("en", "wav", "pcm", 16, 16000, 1)


async def use_engine(hass, entity_id):
    pipeline = assist_pipeline.async_get_pipeline(hass)
    await assist_pipeline.async_update_pipeline(hass, pipeline, stt_engine=entity_id, stt_language="en")


async def from_a_phone(hass):
    async def audio():
        yield b"\0\0"

    return await stt.async_get_speech_to_text_entity(hass, WRAPPER).async_process_audio_stream(METADATA, audio())


@pytest.fixture(autouse=True)
async def engine(hass, home, agent, satellite):
    """The real engine behind a smart gate, while a TV plays and says the wake word."""
    engine = FakeEngine()
    engine.entry = await home.add_entities([engine])
    await home.gate(agent, satellite, mode="smart")
    await use_engine(hass, WRAPPER)
    agent.speaker = WakeOrigin.TV
    await agent.hear(True)
    return engine


async def test_a_wake_from_the_tv_ends_quietly_and_a_person_is_transcribed(hass, home, agent, satellite, engine):
    assert (home.state(GATE), home.reason, satellite.writes) == ("on", "screening", 0)
    assert await satellite.request() == REFUSED
    assert (engine.heard, home.state(satellite.entity_id)) == ([], "idle")
    event = hass.states.get("event.living_room_wake").attributes
    assert (event["event_type"], event["satellite"]) == ("blocked", satellite.entity_id)

    await home.wait(SECOND_TRY_S)
    agent.speaker = WakeOrigin.PERSON
    audio = [bytes([sample, 0]) * 1600 for sample in range(5)]
    assert await satellite.request(audio) == "hello"
    assert engine.heard == [b"".join(audio)]
    counts = [home.state(f"sensor.living_room_wakes_{name}") for name in ("blocked", "allowed", "during_tv")]
    assert counts == ["1", "1", "2"]


@pytest.mark.parametrize("doubt", ["unknown", "no_tv", "agent_lost", "paused", "observe", "broker", "bug"])
async def test_every_doubt_lets_the_request_through(home, agent, satellite, mqtt_mock, monkeypatch, doubt):
    match doubt:
        case "unknown":
            agent.speaker = WakeOrigin.UNKNOWN
        case "no_tv":
            await agent.hear(False)
        case "agent_lost":
            await agent.die()
        case "paused":
            await home.do("tv_sound_detector.open_gate", GATE)
        case "observe":
            await home.do("select.select_option", "select.living_room_gate_mode", option="observe")
        case "broker":
            mqtt_mock.async_publish.side_effect = HomeAssistantError
        case "bug":
            monkeypatch.setattr(Wakes, "judge", lambda *_: int("on purpose"))
    assert await satellite.request() == "hello"


async def test_a_late_answer_or_one_to_another_question_blocks_nothing(home, agent, satellite):
    agent.answers = False
    request = asyncio.ensure_future(satellite.request())
    while Action.WHO_SPOKE not in agent.actions:
        await asyncio.sleep(0)
    agent.publish(Topic.ANSWER, Answer("another", WakeOrigin.TV))
    await home.wait(ANSWER_TIMEOUT_S)
    assert await request == "hello"
    agent.publish(Topic.ANSWER, Answer(agent.commands[-1].request, WakeOrigin.TV))


async def test_a_second_try_passes(home, satellite):
    assert await satellite.request() == REFUSED
    await home.wait(SECOND_TRY_S - 1)
    assert await satellite.request() == "hello"
    await home.wait(1)
    assert await satellite.request() == REFUSED


@pytest.mark.parametrize("before", [["responding"], ["responding", "idle"]])
async def test_a_follow_up_turn_passes_unasked(agent, satellite, before):
    for activity in before:
        satellite.show(activity)
    assert await satellite.request() == "hello"
    assert not agent.commands


async def test_phones_and_other_satellites_pass_at_the_same_moment(hass, home, agent, satellite):
    other = await home.add_satellite("Hall")
    ours, others, phones = await asyncio.gather(satellite.request(), other.request(), from_a_phone(hass))
    assert (ours, others, phones.text, agent.actions) == (REFUSED, "hello", "hello", [Action.WHO_SPOKE])


async def test_two_detectors_must_agree_on_the_tv(home, satellite):
    den = await home.add_agent("Den")
    await home.gate(den, satellite, mode="smart")
    await den.hear(True)
    assert await satellite.request() == "hello"
    den.speaker = WakeOrigin.TV
    assert await satellite.request() == REFUSED


async def test_the_wrapper_has_the_needs_of_the_engine_and_fails_with_it(hass, engine):
    wrapper = stt.async_get_speech_to_text_entity(hass, WRAPPER)
    assert (wrapper.supported_languages, wrapper.audio_processing) == (("en",), engine.audio_processing)
    await hass.config_entries.async_unload(engine.entry.entry_id)
    assert not wrapper.check_metadata(METADATA)
    assert (await from_a_phone(hass)).result is stt.SpeechResultState.ERROR


@pytest.mark.parametrize("end", ["remove", "disable", "no_satellites"])
async def test_pipelines_get_their_engine_back_when_the_wrapper_goes(hass, home, agent, satellite, end):
    match end:
        case "remove":
            await hass.config_entries.async_remove(agent.entry.entry_id)
        case "disable":
            await hass.config_entries.async_set_disabled_by(agent.entry.entry_id, ConfigEntryDisabler.USER)
        case "no_satellites":
            await home.set_options(agent, {"satellites": []})
    assert await satellite.request() == "hello"


async def test_a_reload_keeps_the_wrapper_in_the_pipeline(hass, home, agent, satellite):
    await home.gate(agent, satellite, mode="observe")
    await home.do("select.select_option", "select.living_room_gate_mode", option="smart")
    assert await satellite.request() == REFUSED


async def test_the_wrapper_works_while_mqtt_is_not_ready(hass, home, agent, satellite):
    with patch.object(mqtt, "async_wait_for_mqtt_client", return_value=False):
        await hass.config_entries.async_reload(agent.entry.entry_id)
    assert assist_pipeline.async_get_pipeline(hass).stt_engine == WRAPPER
    assert await satellite.request() == "hello"
    async_dispatcher_send(hass, MQTT_CONNECTION_STATE, True)
    await agent.connect()
    assert home.state(SOUND) == "on"


async def test_a_repair_says_when_the_pipeline_was_missed(hass, home, satellite):
    await use_engine(hass, "stt.whisper")
    await home.wait(30)
    assert home.issues["pipeline_not_chosen"].translation_placeholders == {
        "pipelines": "Home Assistant",
        "wrapper": "Living room Smart gate",
    }
    await use_engine(hass, WRAPPER)
    await home.wait(30)
    assert not home.issues


@pytest.mark.parametrize(("microphones", "issue"), [(1, "one_microphone"), (2, "room_not_learned")])
async def test_a_repair_says_when_the_agent_cannot_tell_who_spoke(home, agent, microphones, issue):
    agent.publish(Topic.ROOM, RoomStatus(microphones=microphones))
    assert issue in home.issues
    agent.publish(Topic.ROOM, RoomStatus(microphones=2, can_attribute=True))
    assert issue not in home.issues
