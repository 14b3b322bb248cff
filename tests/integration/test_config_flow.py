import asyncio

import pytest
from homeassistant.components.mqtt.const import MQTT_CONNECTION_STATE
from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.data_entry_flow import InvalidData
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo
from homeassistant.helpers.translation import async_get_translations
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_mqtt_message

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import RETAINED, REVISION, Info, Topic, encode
from custom_components.tv_sound_detector.discovery import SCAN_S

from .fake_agent import FakeAgent
from .home import GATE, MODE, SOUND, THRESHOLD


async def discover(hass, payload='{"name": "Den"}', agent_id="den"):
    message = MqttServiceInfo(Topic.INFO.of(agent_id), payload, 0, True, Topic.INFO.of("+"), 0)
    return await hass.config_entries.flow.async_init(DOMAIN, context={"source": "mqtt"}, data=message)


async def scan(home, *names, entry=None, stopped=()):
    """Look for agents, to add one or to put it in an entry, while these announce themselves."""
    flows = home.hass.config_entries.flow
    if entry:
        step = flows.async_init(DOMAIN, context={"source": "reconfigure", "entry_id": entry.entry_id})
    else:
        menu = await flows.async_init(DOMAIN, context={"source": "user"})
        step = flows.async_configure(menu["flow_id"], {"next_step_id": "agent"})
    flow = asyncio.ensure_future(step)
    while not flow.done():
        for name in (*names, *stopped):
            agent = FakeAgent(home.hass, name)
            agent.publish(Topic.INFO, Info(name, revision=REVISION))
            agent.publish(Topic.STATUS, "offline" if name in stopped else "online")
        await home.wait(SCAN_S / 4)
    return flow.result()


async def submit_as_proposed(flows, result):
    """Submit each form as the page fills it in."""
    while result["type"] == "form":
        suggested = {str(key): (key.description or {}).get("suggested_value") for key in result["data_schema"].schema}
        assert not result["errors"]
        result = await flows.async_configure(
            result["flow_id"], {key: v for key, v in suggested.items() if v is not None}
        )
    return result


def field(result, name):
    return next((key, selector) for key, selector in result["data_schema"].schema.items() if key == name)


def offered(result, name):
    return [
        option if isinstance(option, str) else option["value"] for option in field(result, name)[1].config["options"]
    ]


async def test_a_discovered_agent_is_confirmed_without_input(hass, home, satellite):
    result = await discover(hass)
    assert (await discover(hass))["reason"] == "already_in_progress"
    result = await hass.config_entries.flow.async_configure(result["flow_id"], {})
    assert (result["title"], result["data"], result["options"]) == ("Den", {"agent_id": "den"}, {})
    assert hass.states.async_entity_ids("binary_sensor") == ["binary_sensor.den_tv_sound"]
    assert (await discover(hass))["reason"] == "already_configured"


@pytest.mark.parametrize(
    ("payload", "agent_id"), [("", "den"), ("{", "den"), ('{"name": "a\\n"}', "den"), ('{"name": "Den"}', "a b")]
)
async def test_a_bad_announcement_is_not_offered(hass, home, payload, agent_id):
    assert (await discover(hass, payload, agent_id))["reason"] == "invalid_discovery_info"


async def test_an_agent_of_another_version_raises_a_repair(hass, home):
    assert (await discover(hass, '{"version": 2, "name": "Den"}'))["type"] == "abort"
    assert home.issues["version_mismatch"].translation_placeholders == {"agent": "Den", "older": "integration"}
    await discover(hass, "")
    assert not home.issues


async def test_a_cleared_announcement_withdraws_the_offer(hass, home):
    await discover(hass)
    other = await discover(hass, agent_id="hall")
    await discover(hass, "")
    assert [flow["flow_id"] for flow in hass.config_entries.flow.async_progress()] == [other["flow_id"]]


async def test_a_name_stays_text(hass, home):
    result = await discover(hass, encode(Info("![x](a) <b>")))
    assert result["description_placeholders"]["agent"] == r"\!\[x\]\(a\) \<b\>"
    assert (await discover(hass, encode(Info(" ")), "bare"))["description_placeholders"]["agent"] == "bare"


async def test_set_up_offers_the_satellites_of_the_agents_area_first(hass, home, agent):
    attic, zoo = await home.add_satellite("Attic"), await home.add_satellite("Zoo")
    area, devices = ar.async_get(hass).async_create("Den"), dr.async_get(hass)
    devices.async_update_device(zoo.assist.device_entry.id, area_id=area.id)
    assert offered(await discover(hass), "satellites") == [zoo.entity_id, attic.entity_id]
    assert offered(await home.set_options(agent), "satellites") == [attic.entity_id, zoo.entity_id]
    devices.async_update_device(er.async_get(hass).async_get(SOUND).device_id, area_id=area.id)
    assert offered(await home.set_options(agent), "satellites") == [zoo.entity_id, attic.entity_id]


async def test_the_defaults_of_set_up_observe_and_propose_the_wake_word_selects(hass, home, satellite):
    result = await discover(hass)
    for answer in ({"satellites": [satellite.entity_id]}, {}, {}):
        result = await hass.config_entries.flow.async_configure(result["flow_id"], answer)
    controls = {select.registry_entry.id: "no_wake_word" for select in satellite.selects}
    assert result["options"] == {
        "mode": "observe",
        "max_closure_hours": 4,
        "satellites": {satellite.assist.registry_entry.id: controls},
    }


@pytest.mark.parametrize(
    ("make", "choices"),
    [
        ("lva", ["wake_word", "mute", "threshold"]),
        ("voice_pe", ["wake_word", "mute"]),
        ("satellite1", ["wake_word", "mute"]),
        ("wyoming", ["mute"]),
    ],
)
async def test_only_what_a_satellite_has_is_offered_and_each_works_as_proposed(hass, home, agent, make, choices):
    satellite = await home.add_satellite(make=make)
    first_answers = {"satellites": [satellite.entity_id]}, {"mode": "mute"}
    form = await home.set_options(agent, *first_answers)
    assert (offered(form, "control"), field(form, "control")[0].default()) == ([*choices, "switch", "none"], choices[0])
    for choice in choices:
        result = await home.set_options(agent, *first_answers, {"control": choice})
        await submit_as_proposed(hass.config_entries.options, result)
        await home.wait(300)
        await agent.hear(True)
        assert (not satellite.words, satellite.muted, satellite.threshold == 1) == tuple(
            choice == each for each in ("wake_word", "mute", "threshold")
        )
        await agent.hear(False)


async def test_with_all_defaults_a_wyoming_satellite_can_be_muted(home, agent):
    satellite = await home.add_satellite(make="wyoming")
    await home.set_options(agent, {"satellites": [satellite.entity_id]}, {}, {})
    await home.do("select.select_option", MODE, option="mute")
    await agent.hear(True)
    assert satellite.muted


@pytest.mark.parametrize(("mode", "disabled"), [("mute", False), ("smart", True)])
@pytest.mark.parametrize(
    ("control", "details"),
    [
        ("wake_word", []),
        ("mute", []),
        ("none", []),
        ("threshold", [{"entities": [THRESHOLD], "value": 0.97}]),
        ("switch", [{"entity": "switch.kitchen_mute", "state": "off"}]),
    ],
)
async def test_saving_the_options_as_proposed_changes_nothing(
    hass, home, agent, satellite, mode, control, details, disabled
):
    first = {"satellites": [satellite.entity_id], "reference_entity": satellite.player.entity_id, "reference_watts": 35}
    answers = [first, {"mode": mode, "max_closure_hours": 2}, *[{}] * (mode == "smart"), {"control": control}, *details]
    await home.set_options(agent, *answers)
    before = dict(agent.entry.options)
    if disabled:
        await hass.config_entries.async_set_disabled_by(satellite.entry.entry_id, ConfigEntryDisabler.USER)
        await hass.async_block_till_done()
        for entity in er.async_entries_for_config_entry(er.async_get(hass), satellite.entry.entry_id):
            hass.states.async_remove(entity.entity_id)  # As after a restart.
    await submit_as_proposed(hass.config_entries.options, await home.set_options(agent))
    assert agent.entry.options == before


async def test_the_power_is_kept_without_an_entity(home, agent):
    await home.set_options(agent, {"reference_watts": 35})
    assert field(await home.set_options(agent), "reference_watts")[0].description == {"suggested_value": 35}


async def test_a_threshold_that_cannot_be_set_is_refused(home, agent, satellite):
    answers = {"satellites": [satellite.entity_id]}, {}, {"control": "threshold"}, {"entities": [THRESHOLD], "value": 2}
    assert (await home.set_options(agent, *answers))["errors"] == {"base": "bad_threshold"}


@pytest.mark.parametrize("control", ["threshold", "switch"])
async def test_a_step_that_is_left_empty_goes_back(home, agent, satellite, control):
    result = await home.set_options(agent, {"satellites": [satellite.entity_id]}, {}, {"control": control}, {})
    assert result["step_id"] == "control"


async def test_our_own_entities_are_refused(home, agent, satellite):
    to_controls = {"satellites": [satellite.entity_id]}, {}
    for answers in (
        [{"reference_entity": SOUND}],
        [*to_controls, {"control": "threshold"}, {"entities": ["number.living_room_on_threshold"], "value": 0.9}],
        [*to_controls, {"control": "switch"}, {"entity": "switch.living_room_live_readings"}],
    ):
        with pytest.raises(InvalidData):
            await home.set_options(agent, *answers)


async def test_dropping_the_satellites_opens_the_gate_and_removes_its_entities(hass, home, agent, gated):
    await home.set_options(agent, {"satellites": []})
    assert not gated.deaf
    assert hass.states.get(GATE) is None


async def test_manual_set_up_lists_the_new_agents(hass, home, agent):
    result = await scan(home, "Living room", "Den", stopped=["Attic"])
    assert offered(result, "agent_id") == ["den"]
    for answer in ({"agent_id": "den"}, {}):
        result = await hass.config_entries.flow.async_configure(result["flow_id"], answer)
    assert result["result"].unique_id == "den"


async def test_manual_set_up_explains_an_empty_broker(hass, home):
    async_fire_mqtt_message(hass, Topic.INFO.of("den"), "")
    assert (await scan(home))["reason"] == "no_agents"
    texts = await async_get_translations(hass, "en", "config", [DOMAIN])
    assert "tv-sound-agent setup" in texts[f"component.{DOMAIN}.config.abort.no_agents"]


async def test_manual_set_up_explains_a_missing_mqtt(hass, enable_custom_integrations):
    result = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    result = await hass.config_entries.flow.async_configure(result["flow_id"], {"next_step_id": "agent"})
    assert result["reason"] == "mqtt_missing"


async def test_reconfiguring_puts_another_agent_behind_the_same_entities(hass, home, agent, gated):
    before = er.async_get(hass).async_get(SOUND)
    await discover(hass, agent_id="new-pi")
    result = await scan(home, "Living room", "New Pi", entry=agent.entry, stopped=["Attic"])
    assert offered(result, "agent_id") == ["new-pi"]
    result = await hass.config_entries.flow.async_configure(result["flow_id"], {"agent_id": "new-pi"})
    await hass.async_block_till_done()
    assert result["reason"] == "reconfigure_successful"
    assert "new-pi" not in [flow["context"]["unique_id"] for flow in hass.config_entries.flow.async_progress()]
    assert not gated.deaf
    await FakeAgent(hass, "New Pi").connect()
    after = er.async_get(hass).async_get(SOUND)
    assert (home.state(SOUND), after.id, after.device_id) == ("off", before.id, before.device_id)
    assert agent.entry.title == dr.async_get(hass).async_get(after.device_id).name == "New Pi"


async def test_reconfiguring_takes_an_ignored_agent(hass, home, agent):
    MockConfigEntry(domain=DOMAIN, source="ignore", unique_id="new-pi").add_to_hass(hass)
    result = await scan(home, "New Pi", entry=agent.entry)
    await hass.config_entries.flow.async_configure(result["flow_id"], {"agent_id": "new-pi"})
    await hass.async_block_till_done()
    assert (hass.config_entries.async_entries(DOMAIN), agent.entry.unique_id) == ([agent.entry], "new-pi")


async def test_reconfiguring_takes_an_agent_that_was_just_added_after_asking(hass, home, agent, mqtt_mock):
    added, flows = await home.add_agent("Added"), hass.config_entries.flow
    result = await scan(home, "Added", "Free", entry=agent.entry)
    assert offered(result, "agent_id") == ["free", "added"]
    result = await flows.async_configure(result["flow_id"], {"agent_id": "added"})
    assert result["description_placeholders"] == {"other": "Added", "detector": "Living room"}
    assert len(hass.config_entries.async_entries(DOMAIN)) == 2
    await flows.async_configure(result["flow_id"], {})
    await hass.async_block_till_done()
    await added.hear(True)
    assert (hass.config_entries.async_entries(DOMAIN), home.state(SOUND)) == ([agent.entry], "on")
    assert cleared_topics(mqtt_mock) == {topic.of(agent.id) for topic in RETAINED}


def cleared_topics(mqtt_mock):
    return {call.args[0] for call in mqtt_mock.async_publish.mock_calls if not call.args[1] and call.args[3]}


@pytest.mark.parametrize("restart", [False, True])
async def test_an_agent_deleted_while_the_broker_is_down_does_not_come_back(hass, home, agent, mqtt_mock, restart):
    publish, mqtt_mock.async_publish.side_effect = mqtt_mock.async_publish.side_effect, HomeAssistantError
    await hass.config_entries.async_remove(agent.entry.entry_id)
    assert (await discover(hass, agent_id=agent.id))["type"] == "abort"
    mqtt_mock.async_publish.side_effect = publish
    mqtt_mock.async_publish.reset_mock()
    if restart:
        del hass.data[f"{DOMAIN}_removed_agents"]
        assert (await discover(hass, agent_id=agent.id))["type"] == "abort"
    else:
        async_dispatcher_send(hass, MQTT_CONNECTION_STATE, True)
        await hass.async_block_till_done()
    assert cleared_topics(mqtt_mock) == {topic.of(agent.id) for topic in RETAINED}
    assert (await discover(hass, agent_id=agent.id))["step_id"] == "confirm"
