"""The sensor follows the agent, and is unavailable whenever it cannot."""

import json
import logging

import pytest
from homeassistant.components.mqtt.const import MQTT_CONNECTION_STATE
from homeassistant.config_entries import ConfigEntryState
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_capture_events

from custom_components.tv_sound_detector import async_remove_config_entry_device
from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import RETAINED, STALE_S, Action, Info, MicrophoneHealth, State, Topic
from custom_components.tv_sound_detector.diagnostics import async_get_config_entry_diagnostics

from .home import SOUND


def device_of(hass, agent):
    (device,) = dr.async_entries_for_config_entry(dr.async_get(hass), agent.entry.entry_id)
    return device


async def test_sensor_follows_the_agent(hass, home, agent):
    assert home.state(SOUND) == "off"
    assert hass.states.get(SOUND).attributes["device_class"] == "sound"
    assert (device_of(hass, agent).name, device_of(hass, agent).sw_version) == ("Living room", "1.2.3")
    await agent.hear(True)
    assert home.state(SOUND) == "on"
    await agent.die()
    assert home.state(SOUND) == "unavailable"


async def test_a_minimal_agent_works(home):
    agent = await home.add_agent(connect=False)
    assert home.state(SOUND) == "unavailable"
    agent.publish(Topic.INFO, '{"name": "Living room"}')
    agent.publish(Topic.STATUS, "online")
    agent.publish(Topic.STATE, '{"playing": true, "score": 1, "from_the_future": []}')
    assert home.state(SOUND) == "on"
    assert home.state("number.living_room_on_threshold") == home.state("sensor.living_room_level") == "unknown"


async def test_an_older_agent_raises_the_repair_and_leaves_the_gate_open(home, agent, gated):
    agent.publish(Topic.INFO, Info(agent.name, "0.1.0"))
    await home.wait(1)
    assert home.issues["version_mismatch"].translation_placeholders == {"agent": "Living room", "older": "agent"}
    assert (home.state(SOUND), gated.deaf, home.reason) == ("on", False, "agent_outdated")
    with pytest.raises(HomeAssistantError, match="Update it"):
        await home.do("number.set_value", "number.living_room_on_threshold", value=0.9)
    await agent.connect()
    await home.wait(30)
    assert (gated.deaf, home.issues) == (True, {})


async def test_a_restarted_agent_is_unknown_until_it_has_heard_enough(hass, home, agent, gated):
    changes = async_capture_events(hass, "state_changed")
    await agent.die()
    agent.state = State(False, 0.0, known=False)
    await agent.connect()
    assert (gated.deaf, home.reason) == (False, "starting")
    await agent.hear(True)
    shown = [event.data["new_state"].state for event in changes if event.data["entity_id"] == SOUND]
    assert shown == ["unavailable", "unknown", "on"]


async def test_asking_for_an_update_changes_nothing(hass, home, agent):
    assert await async_setup_component(hass, "homeassistant", {})
    await home.do("homeassistant.update_entity", SOUND)
    assert home.state(SOUND) == "off"


async def test_after_a_restart_only_a_live_state_counts(hass, home):
    agent = await home.add_agent(connect=False)
    agent.publish(Topic.STATE, State(True, 0.9), retain=True)
    agent.publish(Topic.STATUS, "online", retain=True)
    await hass.async_block_till_done()
    assert home.state(SOUND) == "unknown"
    assert agent.actions == [Action.REFRESH]
    await home.wait(STALE_S)
    assert home.state(SOUND) == "unavailable"
    agent.publish(Topic.STATE, State(True, 0.9))
    assert home.state(SOUND) == "on"


async def test_a_returning_agent_does_not_revive_its_old_state(home, agent):
    await agent.hear(True)
    await agent.die()
    agent.publish(Topic.STATUS, "online")
    assert home.state(SOUND) == "unknown"


async def test_silence_is_stale_and_logged_at_its_start_and_end(home, agent, caplog):
    agent.online = False
    await home.wait(STALE_S - 1)
    assert home.state(SOUND) == "off"
    await home.wait(1)
    assert home.state(SOUND) == "unavailable"
    await agent.die()
    await agent.connect()
    assert (caplog.text.count("is unavailable"), caplog.text.count("is available again")) == (1, 1)


async def test_losing_the_broker_is_unavailable_at_once(hass, home, agent):
    async_dispatcher_send(hass, MQTT_CONNECTION_STATE, False)
    assert home.state(SOUND) == "unavailable"


async def test_the_microphone_sensor_says_why_the_agent_is_offline(home, agent):
    await agent.hear(False, microphone=MicrophoneHealth.OK)
    await agent.hear(False, microphone=MicrophoneHealth.MISSING)
    await agent.die()
    assert (home.state(SOUND), home.state("sensor.living_room_microphone")) == ("unavailable", "missing")
    agent.state = State(False, 0.1, microphone=MicrophoneHealth.OK)
    await agent.connect()
    assert home.state("sensor.living_room_microphone") == "ok"
    await agent.die()
    assert home.state("sensor.living_room_microphone") == "unavailable"


@pytest.mark.parametrize("topic", [topic for topic in Topic if topic is not Topic.COMMAND])
async def test_bad_payloads_are_dropped_with_one_log_line(hass, home, agent, topic, caplog):
    before = hass.states.async_all()
    caplog.clear()
    wrong_types = '{"name": 1, "playing": "yes", "score": NaN, "on_threshold": 7, "sources": [], "request": {}}'
    for payload in (wrong_types, "SECRET", b'{"\xc3\xa9', "[" * 4000, "[]", json.dumps({"name": "x" * 100_000}), ""):
        agent.publish(topic, payload)
    await hass.async_block_till_done()
    (warning,) = (record.getMessage() for record in caplog.records if record.levelno >= logging.WARNING)
    assert topic.of(agent.id) in warning
    assert "SECRET" not in caplog.text
    assert hass.states.async_all() == before


async def test_another_contract_version_raises_a_repair_until_it_is_mended(home, agent):
    agent.publish(Topic.STATE, '{"version": 2, "playing": true, "score": 1}')
    assert home.state(SOUND) == "off"
    assert home.issues["version_mismatch"].translation_placeholders == {"agent": "Living room", "older": "integration"}
    await agent.connect()
    assert not home.issues


async def test_a_renamed_agent_renames_its_device(hass, agent):
    agent.publish(Topic.INFO, Info("Den"))
    await hass.config_entries.async_reload(agent.entry.entry_id)
    assert (device_of(hass, agent).name, agent.entry.title) == ("Den", "Den")
    hass.config_entries.async_update_entry(agent.entry, title="My own title")
    agent.publish(Topic.INFO, Info("Hall"))
    assert (device_of(hass, agent).name, agent.entry.title) == ("Hall", "My own title")


async def test_unloading_stops_listening(hass, home, agent):
    assert await hass.config_entries.async_unload(agent.entry.entry_id)
    await agent.hear(True)
    assert home.state(SOUND) == "unavailable"


async def test_removing_the_device_clears_its_retained_topics(hass, agent, mqtt_mock):
    assert await async_remove_config_entry_device(hass, agent.entry, device_of(hass, agent))
    assert not hass.config_entries.async_entries(DOMAIN)
    cleared = {call.args[0] for call in mqtt_mock.async_publish.mock_calls if not call.args[1] and call.args[3]}
    assert cleared == {topic.of(agent.id) for topic in RETAINED}


async def test_without_mqtt_set_up_is_retried_and_removal_still_works(hass, enable_custom_integrations):
    entry = MockConfigEntry(domain=DOMAIN, data={"agent_id": "den"})
    entry.add_to_hass(hass)
    await hass.config_entries.async_setup(entry.entry_id)
    assert entry.state is ConfigEntryState.SETUP_RETRY
    await hass.config_entries.async_remove(entry.entry_id)
    assert not hass.config_entries.async_entries(DOMAIN)


async def test_diagnostics_name_nothing_in_the_home(hass, agent, gated):
    diagnostics = await async_get_config_entry_diagnostics(hass, agent.entry)
    assert diagnostics["agent"]["state"]["playing"]
    assert diagnostics["satellites"][0]["reason"] == "tv_playing"
    assert [control["held"] for control in diagnostics["satellites"][0]["controls"]] == [True, False]
    assert not [word for word in ("living", "kitchen", "jarvis") if word in json.dumps(diagnostics).lower()]
