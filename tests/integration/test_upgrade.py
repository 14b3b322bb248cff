"""What version 0.1.0 stored and sent still opens.

That version's own code wrote both fixtures. The stored home had two satellites, an engine and a linked entity. Its gate
had blocked one wake in Smart, and was closed in Mute when the files were copied.
"""

import json
from pathlib import Path

import pytest
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers import restore_state
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import Command, Settings, Topic, decode

from .fake_agent import FakeAgent
from .fake_satellite import MYCROFT, NABU
from .home import MODE, SOUND, FakeEngine

FIXTURES = Path(__file__).with_name("fixtures")
MESSAGES = json.loads((FIXTURES / "messages-0.1.0.json").read_text())
SMART_GATE = "stt.living_room_smart_gate"


@pytest.mark.parametrize("engine_was_added_again", [False, True])
async def test_the_stored_entry_and_stores_load_whole(hass, home, hass_storage, engine_was_added_again):
    kitchen, hall = await home.add_satellite(words=[]), await home.add_satellite("Hall")
    hall.threshold = 0.97
    hall.report()
    engine, registry = await home.add_engine(), er.async_get(hass)
    registry.async_update_entity(hall.sensitivity.entity_id, new_entity_id="number.hall_sensitivity")
    registry.async_update_entity(hall.player.entity_id, new_entity_id="media_player.hall_player")
    await hass.async_block_till_done()

    # Registry ids are random, so those of the other integrations' entities are swapped for this run's.
    text = (FIXTURES / "storage-0.1.0.json").read_text()
    for entity in json.loads(text)["entities"]:
        if present := registry.async_get(entity["entity_id"]):
            text = text.replace(entity["id"], present.id)
    stored = json.loads(text)
    if engine_was_added_again:
        await hass.config_entries.async_remove(engine.entry.entry_id)
        await home.add_entities([FakeEngine()])
    await home.use_engine(SMART_GATE)

    fields = ("data", "domain", "entry_id", "minor_version", "options", "title", "unique_id", "version")
    entry = MockConfigEntry(**{field: stored["entry"][field] for field in fields})
    entry.add_to_hass(hass)
    ours = [entity for entity in stored["entities"] if entity["platform"] == DOMAIN]
    for entity in ours:
        domain, name = entity["entity_id"].split(".")
        registry.async_get_or_create(domain, DOMAIN, entity["unique_id"], config_entry=entry, suggested_object_id=name)
    hass_storage.update({key: stored[key] for key in ("core.restore_state", f"{DOMAIN}.originals")})
    await restore_state.async_get(hass).async_load()
    assert await hass.config_entries.async_setup(entry.entry_id)
    await home.wait(2)

    assert (kitchen.words, hall.threshold) == ([MYCROFT, NABU], 0.85)
    options = stored["entry"]["options"]
    del options["stt_engine"]
    assert (entry.options, entry.data["stt_engines"], entry.minor_version) == (options, ["stt.whisper"], 2)
    assert [entity for entity in ours if "restored" in hass.states.get(entity["entity_id"]).attributes] == []
    assert (home.state("sensor.living_room_wakes_blocked"), home.engines) == ("1", ["stt.whisper"])

    agent = FakeAgent(hass, "Living room")
    await agent.connect()
    await home.do("select.select_option", MODE, option="smart")
    assert (home.engines, await kitchen.request(), home.issues) == ([SMART_GATE], "hello", {})


async def test_the_released_agent_keeps_its_sensor_and_raises_the_repair(home, agent, satellite):
    await home.gate(agent, satellite)
    agent.online = False
    for topic in (Topic.INFO, Topic.SETTINGS, Topic.ROOM, Topic.STATE):
        agent.publish(topic, MESSAGES[topic])
    await home.wait(1)
    assert (home.state(SOUND), home.state("number.living_room_on_threshold")) == ("on", "0.7")
    assert (satellite.writes, set(home.issues)) == (0, {"version_mismatch"})


def test_a_command_of_the_released_integration_still_sets_every_setting():
    change = decode(Command, MESSAGES[Topic.COMMAND]).settings
    assert Settings(on_delay_s=30).changed(change) == decode(Settings, MESSAGES[Topic.SETTINGS])
