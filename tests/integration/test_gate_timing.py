"""When the gate closes and opens."""

import logging
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from homeassistant.components import persistent_notification
from homeassistant.components.intent.timers import async_register_timer_handler
from homeassistant.components.mqtt.const import MQTT_CONNECTION_STATE
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import intent
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_component import EntityComponent
from homeassistant.util.dt import utcnow
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.tv_sound_detector.const import EVENT_GATE_MOVED
from custom_components.tv_sound_detector.contract import STALE_S, Settings, State, Topic
from custom_components.tv_sound_detector.gate.internals import VoiceTimers
from custom_components.tv_sound_detector.gate.muting.policy import BUSY_OPENS_AFTER_S, FIRST_REST_S
from custom_components.tv_sound_detector.gate.muting.timers import LONGEST_RING_S, RING_GAP_S

from .fake_satellite import JARVIS
from .home import GATE, MODE, SOUND

TAIL_S = Settings().off_delay_s + 10


async def test_the_gate_follows_the_tv_and_the_logbook_says_why(hass, home, agent, satellite):
    await home.gate(agent, satellite)
    moves = async_capture_events(hass, EVENT_GATE_MOVED)
    await agent.hear(True)
    assert (satellite.words, home.state(GATE), home.reason) == ([], "on", "tv_playing")
    await agent.hear(False)
    assert (satellite.words, home.state(GATE), home.reason) == ([JARVIS], "off", "no_tv")
    assert satellite.writes == 2

    assert home.logbook(moves) == ["closed for Kitchen: The TV is playing", "opened for Kitchen: No TV sound"]
    assert [move.data["entity_id"] for move in moves] == [GATE, GATE]


@pytest.mark.parametrize("fault", ["will", "broker", "stale", "unload", "remove", "stop", "mode"])
async def test_every_fault_gives_the_voice_back(hass, home, agent, gated, fault):
    match fault:
        case "will":
            await agent.die()
        case "broker":
            async_dispatcher_send(hass, MQTT_CONNECTION_STATE, False)
            await hass.async_block_till_done()
        case "stale":
            agent.online = False
            await home.wait(STALE_S)
        case "unload":
            await hass.config_entries.async_unload(agent.entry.entry_id)
        case "remove":
            await hass.config_entries.async_remove(agent.entry.entry_id)
        case "stop":
            gated.on_write = lambda: setattr(gated, "connected", hass.is_running)
            await hass.async_stop()
        case "mode":
            await home.do("select.select_option", MODE, option="off")
    assert gated.words == [JARVIS]


async def test_a_retained_playing_never_gates(hass, home, satellite):
    agent = await home.add_agent(connect=False)
    await home.gate(agent, satellite)
    agent.publish(Topic.STATUS, "online", retain=True)
    agent.publish(Topic.STATE, State(True, 0.9), retain=True)
    await home.wait(5)
    assert satellite.writes == 0


async def test_observe_changes_nothing_and_counts_wakes_during_tv(hass, home, agent, satellite):
    await home.gate(agent, satellite, mode="observe")
    for playing in (False, True, True):
        await agent.hear(playing)
        for activity in ("listening", "processing", "responding", "idle", "listening", "idle"):  # With a follow-up.
            satellite.show(activity)
        await home.wait(30)
    assert (satellite.writes, home.reason) == (0, "mode")
    assert hass.states.get("event.living_room_wake").attributes["event_type"] == "observed"
    await home.do("select.select_option", MODE, option="mute")
    assert satellite.deaf
    await hass.config_entries.async_reload(agent.entry.entry_id)
    assert (home.state("sensor.living_room_wakes_during_tv"), home.state(MODE)) == ("2", "mute")


async def test_observe_counts_a_wake_soon_after_a_reply(home, agent, satellite):
    await home.gate(agent, satellite, mode="observe")
    await agent.hear(True)
    satellite.show("responding")
    satellite.show("idle")
    await home.wait(2)
    satellite.show("listening")
    await home.wait(1)
    await home.wait(1)
    assert home.state("sensor.living_room_wakes_during_tv") == "1"


@pytest.mark.parametrize("cause", ["offline", "busy", "never_muted"])
async def test_the_gate_says_open_while_any_of_its_satellites_is(hass, home, agent, satellite, cause):
    hall = await home.add_satellite("Hall")
    answers = {"satellites": [satellite.entity_id, hall.entity_id]}, {"mode": "mute"}, {}
    await home.set_options(agent, *answers, {"control": "none" if cause == "never_muted" else "wake_word"})
    await agent.hear(True)
    if cause == "offline":
        hall.disconnect()
    elif cause == "busy":
        hall.play(True)
    await home.wait(60)
    assert (satellite.deaf, home.state(GATE), home.reason, home.issues) == (True, "off", cause, {})
    each = hass.states.get("sensor.living_room_gate_reason").attributes["satellites"]
    assert each == {satellite.entity_id: "tv_playing", hall.entity_id: cause}


async def test_a_pause_shows_its_end_outlives_a_restart_and_can_be_ended(home, agent, gated):
    ends = "sensor.living_room_pause_ends"
    await home.do("button.press", "button.living_room_give_the_voice_back")
    expected = (utcnow() + timedelta(minutes=10)).isoformat(timespec="seconds")
    await home.wait(5)
    await home.crash()
    await agent.connect()
    assert (gated.deaf, home.reason, home.state(ends)) == (False, "paused", expected)
    await home.do("button.press", "button.living_room_end_the_pause")
    assert (gated.deaf, home.reason, home.state(ends)) == (True, "tv_playing", "unknown")


async def test_the_action_on_an_area_passes_over_a_detector_without_satellites(hass, home, agent, gated):
    area, registry = ar.async_get(hass).async_create("Downstairs"), er.async_get(hass)
    await home.add_agent("Den")
    for entity_id in (SOUND, "binary_sensor.den_tv_sound"):
        registry.async_update_entity(entity_id, area_id=area.id)
    await home.do("tv_sound_detector.open_gate", [], area_id=area.id)
    assert (gated.deaf, home.reason) == (False, "paused")


async def test_one_detector_gates_several_satellites_and_several_detectors_one(home, agent, satellite):
    den, hall = await home.add_agent("Den"), await home.add_satellite("Hall")
    await home.gate(agent, satellite, hall)
    await home.gate(den, hall)
    await agent.hear(True)
    await den.hear(True)
    assert (satellite.deaf, hall.deaf) == (True, True)
    await agent.hear(False)
    assert (satellite.deaf, hall.deaf) == (False, True)
    await home.do("button.press", "button.living_room_give_the_voice_back")
    assert (hall.words, hall.writes) == ([JARVIS], 2)


@pytest.mark.parametrize("target", [SOUND, GATE])
async def test_the_action_gives_the_voice_back_for_some_minutes(hass, home, agent, gated, target):
    await home.do("tv_sound_detector.open_gate", target, minutes=2)
    assert (gated.deaf, home.reason) == (False, "paused")
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await home.wait(119)
    assert not gated.deaf
    await home.wait(1)
    assert gated.deaf


async def test_the_action_explains_a_detector_without_satellites(home, agent):
    with pytest.raises(ServiceValidationError, match="gates no satellite"):
        await home.do("tv_sound_detector.open_gate", SOUND)


async def test_after_the_longest_closure_it_opens_and_says_so(hass, home, agent, gated):
    await home.wait(4 * 3600 - 20, step=20)
    assert gated.deaf
    await home.wait(600)
    assert (gated.deaf, home.reason) == (False, "too_long")
    (notification,) = persistent_notification._async_get_or_create_notifications(hass).values()
    assert "Kitchen has its voice back" in notification["message"]
    await agent.hear(False)
    assert not persistent_notification._async_get_or_create_notifications(hass)
    await agent.hear(True)
    assert gated.deaf


@pytest.mark.parametrize("activity", ["listening", "processing", "responding"])
async def test_it_never_closes_during_a_request_or_a_reply(home, agent, satellite, activity):
    await home.gate(agent, satellite)
    satellite.show(activity)
    await agent.hear(True)
    await home.wait(120)
    satellite.show("idle")
    await home.wait(TAIL_S - 1)
    assert (satellite.writes, home.reason) == (0, "busy")
    await home.wait(1)
    assert satellite.deaf


async def test_a_reply_that_plays_after_idle_does_not_close_it(home, agent, satellite):
    await home.gate(agent, satellite)
    satellite.show("responding")
    satellite.show("idle")
    await home.wait(1)
    satellite.play(True)
    await agent.hear(True)
    await home.wait(60)
    satellite.play(False)
    await home.wait(10)
    await agent.hear(False)
    assert satellite.writes == 0


async def test_its_own_music_opens_it_and_a_chime_does_not(home, gated):
    gated.play(True)
    await home.wait(1)
    gated.play(False)
    await home.wait(30)
    assert gated.writes == 1
    gated.play(True)
    await home.wait(BUSY_OPENS_AFTER_S)
    assert not gated.deaf


async def start_timer(hass, satellite, minutes):
    """Return a list that gets whether the satellite was deaf at each of the timer's events."""
    device_id, deaf = satellite.assist.device_entry.id, []
    async_register_timer_handler(hass, device_id, lambda _event, _timer: deaf.append(satellite.deaf))
    await say(hass, satellite, "HassStartTimer", minutes=minutes)
    return deaf


async def say(hass, satellite, name, **slots):
    slots = {slot: {"value": value} for slot, value in slots.items()}
    await intent.async_handle(hass, "test", name, slots, device_id=satellite.assist.device_entry.id)


async def test_it_opens_before_a_timer_rings_and_stays_open(hass, home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    deaf = await start_timer(hass, satellite, 1)
    await home.wait(45)
    assert satellite.deaf
    await home.wait(LONGEST_RING_S)
    assert (deaf, satellite.deaf, home.reason) == ([True, False], False, "timer")
    await home.wait(30)
    assert satellite.deaf


async def test_a_cancelled_timer_leaves_it_closed(hass, home, gated):
    events = await start_timer(hass, gated, 1)
    await home.wait(20)
    await say(hass, gated, "HassCancelTimer")
    await home.wait(60)
    assert (gated.writes, home.reason, len(events)) == (1, "tv_playing", 2)


@pytest.mark.parametrize("sign", ["request", "player", "button"])
async def test_it_closes_again_once_the_ringing_is_seen_to_have_stopped(hass, home, gated, sign):
    await start_timer(hass, gated, 1)
    await home.wait(30)
    await home.wait(30)
    await home.wait(60)
    assert (gated.deaf, home.reason) == (False, "timer")
    match sign:
        case "request":
            gated.show("listening")
            gated.show("idle")
        case "player":
            for _ring in range(5):
                gated.play(True)
                await home.wait(2)
                gated.play(False)
                await home.wait(RING_GAP_S - 1)
                assert (gated.deaf, home.reason) == (False, "timer")
        case "button":
            await home.do("button.press", "button.living_room_end_the_pause")
    await home.wait(TAIL_S + 1)
    assert gated.deaf


async def test_the_end_of_music_is_not_the_end_of_the_ringing(hass, home, gated):
    gated.play(True)
    await start_timer(hass, gated, 1)
    await home.wait(70)
    gated.play(False)
    await home.wait(120)
    assert (gated.deaf, home.reason) == (False, "timer")


async def test_a_ringing_timer_that_is_heard_as_tv_does_not_close_it(hass, home, agent, satellite):
    await home.gate(agent, satellite)
    await start_timer(hass, satellite, 1)
    await home.wait(65)
    await agent.hear(True)
    assert satellite.writes == 0


async def test_a_paused_timer_leaves_it_closed_and_one_cut_short_opens_it(hass, home, gated):
    await start_timer(hass, gated, 1)
    await say(hass, gated, "HassPauseTimer")
    await home.wait(90)
    assert gated.writes == 1
    await say(hass, gated, "HassUnpauseTimer")
    await say(hass, gated, "HassDecreaseTimer", minutes=10)
    await home.wait(2)
    assert not gated.deaf


async def test_a_timer_in_a_timer_list_entity_opens_it_too(hass, home, gated):
    timer = SimpleNamespace(timer_id="eggs", status="paused", finishes_at=None)
    timer_list = Entity()
    timer_list.timers, timer_list._attr_unique_id = [timer], "timers"
    await EntityComponent(logging.getLogger(), "timer_list", hass).async_add_entities([timer_list])
    er.async_get(hass).async_update_entity(timer_list.entity_id, device_id=gated.assist.device_entry.id)
    await home.wait(1)
    timer.status, timer.finishes_at = "active", utcnow() + timedelta(seconds=20)
    await home.wait(9)
    assert gated.deaf
    await home.wait(1)
    assert not gated.deaf
    timer.status, timer.finishes_at = "finished", None
    await home.wait(LONGEST_RING_S - 10)
    assert not gated.deaf


async def test_a_fault_in_reading_the_satellite_opens_it(home, gated, caplog):
    with patch.object(VoiceTimers, "seconds_to_next", side_effect=AttributeError("on purpose")):
        await home.wait(5)
        assert (gated.deaf, home.reason, caplog.text.count("stays open")) == (False, "control_fault", 1)


async def test_a_wavering_detector_moves_it_rarely(home, agent, gated):
    await agent.hear(False)
    await agent.hear(True)
    assert home.reason == "resting"
    await home.wait(FIRST_REST_S)
    assert gated.deaf
    for step in range(360):
        await agent.hear(step % 2 == 1)
        assert agent.state.playing or not gated.deaf
        await home.wait(10, step=10)
    assert gated.writes <= 2 * 17
