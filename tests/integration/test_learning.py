"""The teaching buttons, the room sensors and the linked entity."""

import pytest
from homeassistant.exceptions import HomeAssistantError

from custom_components.tv_sound_detector.contract import REFERENCE_REPEAT_S, Action, RoomPhase, RoomStatus, Topic

from .home import SOUND

ON, OFF = Action.REFERENCE_ON, Action.REFERENCE_OFF


async def test_the_buttons_send_their_commands(home, agent):
    for name in ("teach_the_tv_is_playing_now", "teach_this_is_not_the_tv", "forget_the_room"):
        await home.do("button.press", f"button.living_room_{name}")
    assert agent.actions == [Action.TEACH_TV, Action.TEACH_NOT_TV, Action.FORGET_ROOM]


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
