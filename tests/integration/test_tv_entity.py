"""The detector that follows a TV entity. MQTT is not set up, except where an agent takes over."""

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import entity_registry as er

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.diagnostics import async_get_config_entry_diagnostics

from .fake_agent import FakeAgent
from .fake_satellite import JARVIS
from .home import MODE, SOUND, Home
from .test_conditions_and_triggers import NOT_PLAYING, PLAYING, verdicts
from .test_config_flow import offered, scan, submit_as_proposed

TV = "media_player.tv"


@pytest.fixture
def plain_home(hass, enable_custom_integrations, freezer, hass_admin_user):
    return Home(hass, freezer, hass_admin_user)


async def start(hass, entity_id=TV, **fields):
    flows = hass.config_entries.flow
    result = await flows.async_init(DOMAIN, context={"source": "user"})
    result = await flows.async_configure(result["flow_id"], {"next_step_id": "tv_entity"})
    return await flows.async_configure(result["flow_id"], {"reference_entity": entity_id, **fields})


async def add_muting_detector(hass, satellite):
    flows = hass.config_entries.flow
    result = await start(hass, name="Living room", satellites=[satellite.entity_id])
    assert offered(result, "mode") == ["off", "observe", "mute"]
    result = await submit_as_proposed(flows, await flows.async_configure(result["flow_id"], {"mode": "mute"}))
    return result["result"]


async def set_tv(hass, state, entity_id=TV):
    hass.states.async_set(entity_id, state)
    await hass.async_block_till_done()


@pytest.mark.parametrize(
    ("entity_id", "state", "attributes", "shown"),
    [
        (TV, "playing", {}, "on"),
        (TV, "playing", {"is_volume_muted": True}, "off"),
        (TV, "idle", {}, "off"),
        (TV, "unavailable", {}, "unavailable"),
        ("switch.tv", "on", {}, "on"),
        ("binary_sensor.tv", "off", {}, "off"),
        ("binary_sensor.tv", "unknown", {}, "unavailable"),
        ("sensor.tv", "36", {"unit_of_measurement": "W"}, "on"),
        ("sensor.tv", "34", {"unit_of_measurement": "W"}, "off"),
    ],
)
async def test_the_sensor_follows_the_entity(hass, plain_home, entity_id, state, attributes, shown):
    await start(hass, entity_id, name="Living room", reference_watts=35)
    hass.states.async_set(entity_id, state, attributes)
    await hass.async_block_till_done()
    assert plain_home.state(SOUND) == shown
    assert await verdicts(hass, {"entity_id": SOUND}) == (PLAYING if shown == "on" else NOT_PLAYING)
    assert set(hass.states.async_entity_ids()) == {SOUND, entity_id}


async def test_it_is_named_for_the_area_and_outlives_a_rename(hass, plain_home):
    tv = (await plain_home.add_satellite("Set")).player
    registry = er.async_get(hass)
    registry.async_update_entity(tv.entity_id, area_id=ar.async_get(hass).async_create("Living room").id)
    await start(hass, tv.entity_id)
    registry.async_update_entity(tv.entity_id, new_entity_id="media_player.renamed")
    await hass.async_block_till_done()
    tv.device.play(True)
    await hass.async_block_till_done()
    assert plain_home.state(SOUND) == "on"


@pytest.mark.parametrize(("state", "reason"), [("off", "no_tv"), ("unavailable", "tv_entity_lost")])
async def test_it_mutes_and_restores(hass, plain_home, state, reason):
    satellite = await plain_home.add_satellite(make="voice_pe")
    entry = await add_muting_detector(hass, satellite)
    await set_tv(hass, "playing")
    assert (satellite.deaf, hass.states.get(MODE).attributes["options"]) == (True, ["off", "observe", "mute"])
    assert (await async_get_config_entry_diagnostics(hass, entry))["tv_entity"]["state"]["playing"]
    await set_tv(hass, state)
    assert (satellite.words, plain_home.reason) == ([JARVIS], reason)


async def test_it_observes(hass, plain_home):
    satellite = await plain_home.add_satellite(make="voice_pe")
    await add_muting_detector(hass, satellite)
    await plain_home.do("select.select_option", MODE, option="observe")
    await set_tv(hass, "playing")
    satellite.show("listening")
    await plain_home.wait(1)
    assert (plain_home.wake, plain_home.state("sensor.living_room_wakes_during_tv")) == (("observed", None, None), "1")


async def test_an_agent_takes_over_and_the_entity_ids_stay(hass, home, satellite):
    entry, registry = await add_muting_detector(hass, satellite), er.async_get(hass)
    before = {each.id: each.entity_id for each in er.async_entries_for_config_entry(registry, entry.entry_id)}
    await set_tv(hass, "playing")
    result = await scan(home, "Pi", entry=entry)
    await hass.config_entries.flow.async_configure(result["flow_id"], {"agent_id": "pi"})
    await hass.async_block_till_done()
    agent = FakeAgent(hass, "Pi")
    await agent.listen()
    await agent.connect()
    assert {key: registry.async_get(key).entity_id for key in before} == before
    assert (home.state(SOUND), home.state(MODE), satellite.deaf) == ("off", "mute", False)
    assert agent.actions == ["reference_on"]
