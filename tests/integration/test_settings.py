"""Thresholds, the model and the readings for tuning."""

import asyncio

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.tv_sound_detector.agent import CONFIRM_TIMEOUT_S
from custom_components.tv_sound_detector.contract import LIVE_S, Action, Info, Reason, Settings, SettingsChange, Topic
from custom_components.tv_sound_detector.sensor import THROTTLE_S

from .home import SOUND, settle

ON, OFF = "number.living_room_on_threshold", "number.living_room_off_threshold"
SCORE, LIVE, MODEL = "sensor.living_room_score", "switch.living_room_live_readings", "select.living_room_model"


@pytest.mark.parametrize(
    ("name", "setting", "value"),
    [
        ("on_threshold", "on_threshold", 0.97),
        ("off_threshold", "off_threshold", 0.03),
        ("on_delay", "on_delay_s", 17.0),
        ("off_delay", "off_delay_s", 45.0),
        ("min_level", "min_level_dbfs", -33.0),
    ],
)
async def test_a_number_changes_its_setting_alone(home, agent, name, setting, value):
    await home.do("number.set_value", f"number.living_room_{name}", value=value)
    assert agent.settings == Settings(**{setting: value})
    assert home.state(f"number.living_room_{name}") == str(value)


async def test_quick_edits_do_not_undo_each_other(home, agent):
    await asyncio.gather(
        home.do("number.set_value", ON, value=0.97),
        home.do("number.set_value", OFF, value=0.03),
        home.do("select.select_option", MODEL, option="slst"),
    )
    assert agent.settings == Settings(on_threshold=0.97, off_threshold=0.03, model="slst")


async def test_only_the_change_is_sent_and_one_threshold_moves_the_other_along(home, agent):
    await home.do("number.set_value", ON, value=0.2)
    assert agent.commands[0].settings == SettingsChange(on_threshold=0.2)
    assert (home.state(ON), home.state(OFF)) == ("0.2", "0.2")
    await home.do("number.set_value", OFF, value=0.8)
    assert (home.state(ON), home.state(OFF)) == ("0.8", "0.8")


async def test_the_settings_of_a_newer_agent_are_shown(home, agent):
    agent.publish(Topic.SETTINGS, '{"on_threshold": 0.7, "model": "from-the-future", "new_setting": 1}')
    assert (home.state(ON), home.state(MODEL)) == ("0.7", "from-the-future")


async def test_nonsense_is_refused_before_it_is_sent(home, agent):
    with pytest.raises(ServiceValidationError):
        await home.do("number.set_value", OFF, value="nan")
    assert not agent.commands


@pytest.mark.parametrize(("replies", "message"), [(True, "refused the change"), (False, "did not answer")])
async def test_a_change_that_the_agent_does_not_confirm_leaves_its_box(hass, home, agent, replies, message):
    agent.answers, changes = False, async_capture_events(hass, "state_changed")
    change = asyncio.ensure_future(home.do("number.set_value", ON, value=0.9))
    await home.wait_until(lambda: agent.commands)
    if replies:
        agent.publish(Topic.SETTINGS, agent.settings)
    await settle()
    await home.wait(CONFIRM_TIMEOUT_S, step=CONFIRM_TIMEOUT_S)
    with pytest.raises(HomeAssistantError, match=message):
        await change
    await home.wait(1)
    assert [event.data["new_state"].state for event in changes] == ["unknown", "0.5"]


async def test_settings_that_were_on_their_way_are_no_refusal(home, agent):
    agent.answers = False
    change = asyncio.ensure_future(home.do("number.set_value", ON, value=0.9))
    await home.wait_until(lambda: agent.commands)
    for settings in (Settings(), Settings(on_threshold=0.9)):
        agent.publish(Topic.SETTINGS, settings)
        await settle()
    await change
    assert home.state(ON) == "0.9"


async def test_only_models_that_can_run_are_offered(hass, agent):
    agent.publish(Topic.INFO, Info(agent.name, models=("default", "slst", "from-the-future")))
    assert hass.states.get(MODEL).attributes["options"] == ["default", "slst", "from-the-future"]


@pytest.mark.parametrize("live_at_first", [False, True])
async def test_a_passing_reading_does_not_stay(home, agent, live_at_first):
    await agent.hear(False, 0.1, reason=Reason.NO_MEDIA)
    await home.wait(THROTTLE_S)
    await home.do("switch.turn_on" if live_at_first else "switch.turn_off", LIVE)
    await agent.hear(False, 0.8, reason=Reason.TURNING_ON)
    await home.do("switch.turn_off", LIVE)
    await agent.hear(False, 0.1, reason=Reason.NO_MEDIA)
    assert (home.state("sensor.living_room_reason"), home.state(SCORE)) == ("no_media", "0.1")


async def test_readings_are_throttled_and_the_sensor_changes_only_with_its_state(hass, home, agent):
    changes = async_capture_events(hass, "state_changed")
    for step in range(20):
        await agent.hear(False, 0.2 + step / 100)
        await home.wait(10, step=10)
    assert not changes
    await home.wait(THROTTLE_S - 200)
    assert [(event.data["entity_id"], event.data["new_state"].state) for event in changes] == [(SCORE, "0.39")]
    await agent.hear(True, 0.93, level_dbfs=-31.5, reason=Reason.MEDIA)
    shown = [SOUND, SCORE, "sensor.living_room_level", "sensor.living_room_reason"]
    assert [home.state(entity_id) for entity_id in shown] == ["on", "0.93", "-31.5", "media"]


async def test_readings_are_live_for_ten_minutes(home, agent):
    await home.do("switch.turn_on", LIVE)
    for score in (0.2, 0.3):
        await agent.hear(False, score)
        assert home.state(SCORE) == str(score)
    await home.wait(LIVE_S - 10)
    assert home.state(LIVE) == "on"
    await home.wait(10)
    assert home.state(LIVE) == "off"
    await home.do("switch.turn_on", LIVE)
    await home.do("switch.turn_off", LIVE)
    assert home.state(LIVE) == "off"
    assert agent.actions == [Action.LIVE_ON, Action.LIVE_ON, Action.LIVE_OFF]
