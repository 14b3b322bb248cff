"""The gate puts back what it changed, and only that."""

from unittest.mock import patch

import pytest
from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.components.switch import SwitchEntity
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.restore_state import RestoreStateData
from homeassistant.helpers.storage import Store
from homeassistant.setup import async_setup_component
from homeassistant.util.file import WriteError

from custom_components.tv_sound_detector.gate.muting.held_controls import CONFIRM_S, WATCH_AFTER_RESTORE_S
from custom_components.tv_sound_detector.gate.muting.saved_controls import STORAGE_KEY
from custom_components.tv_sound_detector.issues import as_text

from .fake_satellite import JARVIS, MYCROFT, NABU, NONE
from .home import GATE

THRESHOLD = [{"entities": ["number.kitchen_wake_word_1_sensitivity"], "value": 0.95}]


def stored(hass_storage):
    return [value for controls in hass_storage[STORAGE_KEY]["data"].values() for value in controls.values()]


async def test_two_wake_words_return_to_their_own_selects(home, agent):
    satellite = await home.add_satellite(words=[MYCROFT, NABU])
    await home.gate(agent, satellite)
    await agent.hear(True)
    await home.wait(30)
    assert (satellite.words, satellite.muted) == ([], False)
    await agent.hear(False)
    assert [select.state for select in satellite.selects] == satellite.words == [MYCROFT, NABU]
    assert not home.issues


async def test_a_second_wake_word_chosen_soon_after_opening_is_gated_too(home, agent, gated):
    await agent.hear(False)
    await home.wait(20)
    await home.do("select.select_option", gated.selects[1].entity_id, option=NABU)
    await agent.hear(True)
    await home.wait(30)
    assert (gated.words, home.reason, home.issues) == ([], "tv_playing", {})
    await agent.hear(False)
    assert [select.state for select in gated.selects] == [JARVIS, NABU]


async def test_the_order_of_the_stored_selects_does_not_matter(hass, home, agent):
    satellite = await home.add_satellite(words=[MYCROFT, NABU])
    selects = {select.registry_entry.id: NONE for select in reversed(satellite.selects)}
    options = {"mode": "mute", "satellites": {satellite.assist.registry_entry.id: selects}}
    hass.config_entries.async_update_entry(agent.entry, options=options)
    await hass.config_entries.async_reload(agent.entry.entry_id)
    await agent.hear(True)
    await home.wait(30)
    assert (satellite.words, home.reason) == ([], "tv_playing")
    await home.crash()
    assert ([select.state for select in satellite.selects], satellite.writes) == ([MYCROFT, NABU], 4)


@pytest.mark.parametrize("how", ["entity", "device", "all", "generic"])
async def test_a_privacy_mute_made_while_the_switch_holds_the_gate_closed_stays(home, agent, satellite, how):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    action = "homeassistant.turn_on" if how == "generic" else "switch.turn_on"
    with patch.object(SwitchEntity, "turn_on"):  # That of the satellite's other switches.
        if how == "device":
            await home.do(action, [], device_id=satellite.assist.device_entry.id)
        else:
            await home.do(action, "all" if how == "all" else satellite.mute.entity_id)
    await home.wait(1)
    await home.crash()
    await agent.hear(False)
    await home.wait(600)
    assert (satellite.muted, home.issues) == (True, {})


async def test_an_action_on_another_switch_is_no_privacy_mute(home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    await home.do("switch.turn_on", "switch.living_room_live_readings")
    await agent.hear(False)
    assert not satellite.muted


async def test_a_wake_word_turned_off_by_hand_while_gated_stays_off(home, agent, gated):
    await home.do("select.select_option", gated.selects[0].entity_id, option=NONE)
    await agent.hear(False)
    await home.wait(600)
    assert gated.words == []


@pytest.mark.parametrize(("own", "while_gated"), [(0.85, 0.95), (0.99, 0.99)])
async def test_a_threshold_is_raised_and_never_lowered(home, agent, satellite, own, while_gated):
    await home.do("number.set_value", satellite.sensitivity.entity_id, value=own)
    await home.gate(agent, satellite, control="threshold", details=THRESHOLD)
    await agent.hear(True)
    await home.wait(10)
    assert (satellite.threshold, home.issues) == (while_gated, {})
    await agent.hear(False)
    assert satellite.threshold == own


async def test_what_must_be_restored_is_stored_before_the_control_is_touched(home, agent, satellite, hass_storage):
    await home.gate(agent, satellite)
    seen = []
    satellite.on_write = lambda: seen.append(stored(hass_storage))
    await agent.hear(True)
    await agent.hear(False)
    await home.wait(WATCH_AFTER_RESTORE_S + 10)
    assert (seen, stored(hass_storage)) == ([[JARVIS], [JARVIS]], [])


async def test_it_does_not_close_when_it_cannot_store(home, agent, satellite):
    await home.gate(agent, satellite)
    with patch.object(Store, "_async_write_data", side_effect=WriteError):
        await agent.hear(True)
        await home.wait(5)
    assert (satellite.writes, home.state(GATE), set(home.issues)) == (0, "off", {"not_stored"})
    await agent.hear(False)
    await home.wait(60)
    await agent.hear(True)
    assert (satellite.deaf, home.issues) == (True, {})


async def test_a_request_that_starts_while_it_stores_is_not_cut_off(hass, home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    save = Store.async_save

    async def save_during_a_wake(store, data):
        satellite.show("listening")
        await save(store, data)

    with patch.object(Store, "async_save", save_during_a_wake):
        await agent.hear(True)
    await home.wait(30)
    assert satellite.writes == 0


async def test_a_crash_while_gated_is_undone_at_the_next_start(home, gated):
    await home.crash()
    assert gated.words == [JARVIS]


async def test_a_privacy_mute_is_never_undone(hass, home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    await home.do("switch.turn_on", satellite.mute.entity_id)
    await agent.hear(True)
    await agent.hear(False)
    await home.crash()
    assert (satellite.muted, satellite.writes) == (True, 1)


async def test_a_mute_at_the_device_right_after_opening_stays(home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    with patch.object(RestoreStateData, "async_save_persistent_states") as save_states:
        await agent.hear(False)
    save_states.assert_awaited_once()  # Or a crash would bring back a mute that Home Assistant itself remembers.
    satellite.muted = True
    satellite.report()
    await home.wait(60)
    assert satellite.muted


async def test_a_stop_leaves_no_claim_on_a_switch(hass, home, agent, satellite, hass_storage):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    await hass.async_stop()
    assert (satellite.muted, stored(hass_storage)) == (False, [])


async def test_a_wake_word_chosen_while_gated_wins(home, agent, gated):
    await home.do("select.select_option", gated.selects[0].entity_id, option=MYCROFT)
    await home.wait(600)
    assert (gated.words, home.reason) == ([MYCROFT], "by_hand")
    for playing, words in ((False, [MYCROFT]), (True, []), (False, [MYCROFT])):
        await agent.hear(playing)
        assert gated.words == words


async def test_unmuting_at_the_device_wins_and_so_does_the_next_mute(home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    await agent.hear(True)
    for muted in (False, True):
        await home.wait(10)
        satellite.muted = muted
        satellite.report()
        await home.wait(60)
        assert satellite.muted == muted
    await agent.hear(False)
    assert (satellite.muted, satellite.writes) == (True, 1)


async def test_a_wake_word_chosen_while_the_satellite_is_away_reaches_it(home, gated):
    gated.disconnect()
    await home.do("select.select_option", gated.selects[0].entity_id, option=MYCROFT)
    gated.reconnect()
    await home.wait(1)
    assert gated.words == [MYCROFT]


@pytest.mark.parametrize("control", ["wake_word", "mute"])
async def test_a_satellite_that_restarts_is_gated_again(home, agent, satellite, control):
    await home.gate(agent, satellite, control=control)
    await agent.hear(True)
    await home.wait(60)
    satellite.restart()
    await home.wait(1)
    assert satellite.deaf
    await agent.hear(False)
    assert (satellite.words, satellite.muted, home.issues) == ([JARVIS], False, {})


async def test_a_satellite_that_was_away_is_restored_even_after_removal(hass, home, agent, gated):
    gated.disconnect()
    await hass.config_entries.async_remove(agent.entry.entry_id)
    issue = home.issues["not_restored"]
    assert issue.is_persistent
    assert JARVIS in issue.translation_placeholders["settings"]
    await home.wait(3600, step=600)
    gated.reconnect()
    await home.wait(1)
    assert (gated.words, home.issues) == ([JARVIS], {})


async def test_a_restore_sent_to_a_satellite_without_power_is_repeated(home, agent, gated):
    gated.powered = False
    await agent.hear(False)
    await home.wait(90)
    assert (gated.selects[0].state, gated.words) == (JARVIS, [])
    gated.disconnect()
    await home.wait(3600, step=600)
    gated.reconnect()
    await home.wait(1)
    assert gated.words == [JARVIS]


async def test_a_mute_that_lands_late_is_still_undone(home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    satellite.obeys = False
    await agent.hear(True)
    await agent.hear(False)
    await home.wait(30)
    satellite.obeys = satellite.muted = True
    satellite.report()
    await home.wait(1)
    assert not satellite.muted


async def test_renaming_entities_while_gated_loses_nothing(hass, home, agent, gated):
    registry = er.async_get(hass)
    registry.async_update_entity(gated.selects[0].entity_id, new_entity_id="select.renamed")
    registry.async_update_entity(gated.entity_id, new_entity_id="assist_satellite.renamed")
    await home.wait(1)
    await agent.hear(False)
    assert gated.words == [JARVIS]


@pytest.mark.parametrize(
    ("control", "words"), [("wake_word", [JARVIS]), ("wake_word", [JARVIS, NABU]), ("mute", [NABU])]
)
async def test_a_satellite_that_stays_awake_raises_a_repair(home, agent, control, words):
    satellite = await home.add_satellite(words=words)
    await home.gate(agent, satellite, control=control)
    satellite.obeys = False
    await agent.hear(True)
    await home.wait(600)
    assert (set(home.issues), home.reason) == ({"not_confirmed"}, "control_fault")
    assert [select.state for select in satellite.selects] == [*words, NONE][:2]
    assert satellite.writes <= 2 * len(words)
    satellite.obeys = True
    await agent.hear(False)
    await agent.hear(True)
    await home.wait(CONFIRM_S)
    assert (satellite.deaf, home.issues) == (True, {})


@pytest.mark.parametrize("control", ["wake_word", "mute"])
async def test_a_satellite_that_stays_deaf_raises_a_repair_and_is_retried(home, agent, satellite, control):
    await home.gate(agent, satellite, control=control)
    await agent.hear(True)
    satellite.obeys = False
    await agent.hear(False)
    await home.wait(3600)
    assert set(home.issues) == {"not_restored"}
    assert satellite.writes < 15
    satellite.obeys = True
    await home.wait(600)
    assert (satellite.deaf, home.issues) == (False, {})


@pytest.mark.parametrize("error", [HomeAssistantError, RuntimeError])
async def test_a_control_that_raises_is_retried(home, agent, gated, error):
    with patch.object(gated.selects[0], "async_select_option", side_effect=error("on purpose")):
        await agent.hear(False)
    await home.wait(10)
    assert gated.words == [JARVIS]


async def test_a_deleted_control_raises_repairs_and_is_forgotten_on_request(hass, home, agent, gated, hass_storage):
    for select in gated.selects:
        er.async_get(hass).async_remove(select.entity_id)
    await home.wait(30)
    assert (set(home.issues), home.state(GATE)) == ({"control_missing", "control_deleted"}, "off")
    assert home.issues["control_missing"].translation_placeholders == {
        "satellite": "Kitchen",
        "detector": "Living room",
    }
    issue = home.issues["control_deleted"]
    assert (issue.translation_placeholders, stored(hass_storage)) == (
        {"settings": as_text(f"select.kitchen_wake_word: {JARVIS}")},
        [JARVIS],
    )

    assert await async_setup_component(hass, "repairs", {})
    flows = repairs_flow_manager(hass)
    form = await flows.async_init(issue.domain, data={"issue_id": issue.issue_id})
    await flows.async_configure(form["flow_id"], {})
    await home.gate(agent, gated, mode="observe", control="none")
    assert (home.issues, stored(hass_storage)) == ({}, [])


async def test_a_satellite_that_is_deleted_and_added_again_is_restored(hass, home, agent, gated):
    await hass.config_entries.async_remove(gated.assist.registry_entry.config_entry_id)
    await agent.hear(False)
    await home.wait(60)
    again = await home.add_satellite(words=[])
    await home.wait(1)
    assert (again.words, home.issues) == ([JARVIS], {})


async def test_a_satellite_that_is_merely_offline_raises_no_repair(home, agent, satellite):
    await home.gate(agent, satellite, control="mute")
    satellite.disconnect()
    await agent.hear(True)
    await home.wait(600)
    assert (home.issues, home.reason) == ({}, "offline")
