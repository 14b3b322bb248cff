"""The teaching buttons, the room sensors and the linked entity."""

import pytest
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import entity_registry as er

from custom_components.tv_sound_detector.contract import (
    REFERENCE_REPEAT_S,
    Action,
    LessonOutcome,
    RoomPhase,
    RoomStatus,
    Topic,
)
from custom_components.tv_sound_detector.diagnostics import async_get_config_entry_diagnostics

from .home import SOUND

ON, OFF = Action.REFERENCE_ON, Action.REFERENCE_OFF


async def test_the_buttons_send_their_commands(home, agent):
    for name in ("teach_the_tv_is_playing_now", "teach_this_is_not_the_tv", "forget_the_room"):
        await home.do("button.press", f"button.living_room_{name}")
    assert agent.actions == [Action.TEACH_TV, Action.TEACH_NOT_TV, Action.FORGET_ROOM]


@pytest.mark.parametrize(
    ("button", "room", "action"),
    [
        ("cancel_the_lesson", RoomStatus(RoomPhase.LEARNING_TV), Action.CANCEL_LESSON),
        ("undo_the_last_change", RoomStatus(can_undo=True), Action.UNDO),
    ],
)
async def test_cancel_and_undo_say_when_they_would_do_nothing(home, agent, button, room, action):
    with pytest.raises(ServiceValidationError):
        await home.do("button.press", f"button.living_room_{button}")
    agent.publish(Topic.ROOM, room)
    await home.do("button.press", f"button.living_room_{button}")
    assert agent.actions == [action]


@pytest.mark.parametrize(
    ("room", "shown"),
    [
        (RoomStatus(), ["not_learned", "0", "one_microphone", "none"]),
        (RoomStatus(microphones=2, last_lesson=LessonOutcome.NOTED), ["not_learned", "0", "learning", "noted"]),
        (RoomStatus(RoomPhase.LEARNED, 0, 2, 4, True, LessonOutcome.TOO_QUIET), ["learned", "2", "ready", "too_quiet"]),
        ('{"phase": "new", "sources": 1, "last_lesson": "new"}', ["unknown", "1", "one_microphone", "none"]),
    ],
)
async def test_what_is_known_is_shown_apart_from_the_last_lesson(home, agent, room, shown):
    agent.publish(Topic.ROOM, room)
    names = "room_profile", "known_loudspeakers", "smart_mode", "last_lesson"
    assert [home.state(f"sensor.living_room_{name}") for name in names] == shown


async def test_sensors_show_progress_and_outcome_at_once(home, agent):
    for phase, percent, shown in ((RoomPhase.LEARNING_TV, 42, "40"), (RoomPhase.LEARNED, 100, "100")):
        agent.publish(Topic.ROOM, RoomStatus(phase, percent))
        assert home.state("sensor.living_room_room_profile") == phase
        assert home.state("sensor.living_room_learning_progress") == shown


@pytest.mark.parametrize(
    ("entity_id", "state", "attributes", "sent"),
    [
        ("media_player.tv", "playing", {}, [ON]),
        ("media_player.tv", "playing", {"is_volume_muted": True}, [OFF]),
        ("media_player.tv", "paused", {}, [OFF]),
        ("media_player.tv", "idle", {}, []),
        ("media_player.tv", "unavailable", {}, []),
        ("switch.tv", "on", {}, [ON]),
        ("switch.tv", "off", {}, [OFF]),
        ("sensor.tv", "1.5", {"unit_of_measurement": "W"}, [OFF]),
        ("sensor.tv", "0.09", {"unit_of_measurement": "kW"}, [ON]),
        ("sensor.tv", "90", {}, []),
        ("sensor.tv", "high", {"unit_of_measurement": "W"}, []),
    ],
)
async def test_what_a_linked_entity_says(hass, home, agent, entity_id, state, attributes, sent):
    hass.states.async_set(entity_id, state, attributes)
    await home.set_options(agent, {"reference_entity": entity_id})
    assert agent.actions == sent


async def test_the_label_is_sent_at_each_change_and_repeated_while_known(hass, home, agent):
    hass.states.async_set("switch.tv", "on")
    await home.set_options(agent, {"reference_entity": "switch.tv"})
    await home.wait(REFERENCE_REPEAT_S)
    hass.states.async_set("switch.tv", "off")
    await hass.async_block_till_done()
    hass.states.async_set("switch.tv", "unknown")
    await home.wait(3 * REFERENCE_REPEAT_S)
    assert agent.actions == [ON, ON, OFF]


async def test_a_linked_entity_is_never_the_truth(hass, home, agent, satellite, mqtt_mock):
    hass.states.async_set("media_player.tv", "playing")
    answers = {"reference_entity": "media_player.tv", "satellites": [satellite.entity_id]}, {"mode": "mute"}, {}
    await home.set_options(agent, *answers)
    mqtt_mock.async_publish.side_effect = HomeAssistantError
    await home.wait(REFERENCE_REPEAT_S)
    assert (home.state(SOUND), satellite.deaf) == ("off", False)
    hass.states.async_set("media_player.tv", "off")
    await agent.hear(True)
    assert (home.state(SOUND), satellite.deaf) == ("on", True)


async def test_a_renamed_linked_entity_goes_on_giving_hints(hass, home, agent, satellite):
    await home.set_options(agent, {"reference_entity": satellite.player.entity_id})
    er.async_get(hass).async_update_entity(satellite.player.entity_id, new_entity_id="media_player.renamed")
    await hass.async_block_till_done()
    satellite.play(True)
    await hass.async_block_till_done()
    assert agent.actions == [ON]


async def test_the_agent_is_told_while_a_satellite_plays_sound_itself(home, agent, satellite):
    await home.gate(agent, satellite, mode="off")
    satellite.show("responding")
    satellite.play(True)
    satellite.show("idle")
    await home.wait(REFERENCE_REPEAT_S)
    satellite.play(False)
    await home.wait(3 * REFERENCE_REPEAT_S)
    assert agent.actions == [Action.OWN_SOUND_ON, Action.OWN_SOUND_ON, Action.OWN_SOUND_OFF]


async def test_the_diagnostics_count_the_hours_of_agreement_across_reloads(hass, home, agent):
    async def hours():
        return (await async_get_config_entry_diagnostics(hass, agent.entry))["agreement_hours"]

    assert await hours() is None
    await home.set_options(agent, {"reference_entity": "switch.tv"})
    stretches = [(True, "on", 360), (False, "off", 720), (True, "off", 180), (False, "on", 90), (True, "unknown", 90)]
    for heard, state, seconds in stretches:
        hass.states.async_set("switch.tv", state)
        await agent.hear(heard)
        await home.wait(seconds)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    assert await hours() == {
        "both_on": 0.1,
        "both_off": 0.2,
        "sensor_on_entity_off": 0.05,
        "sensor_off_entity_on": 0.025,
    }
    await home.set_options(agent, {"reference_entity": "switch.another_tv"})
    assert not any((await hours()).values())
