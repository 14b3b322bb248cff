import asyncio

import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.service_info.mqtt import MqttServiceInfo
from homeassistant.helpers.translation import async_get_translations
from pytest_homeassistant_custom_component.common import async_fire_mqtt_message

from custom_components.tv_sound_detector.const import DOMAIN
from custom_components.tv_sound_detector.contract import Info, Topic, encode
from custom_components.tv_sound_detector.discovery import SCAN_S

from .fake_agent import FakeAgent
from .home import GATE, SOUND, FakeEngine


async def discover(hass, payload='{"name": "Den"}', agent_id="den"):
    message = MqttServiceInfo(Topic.INFO.of(agent_id), payload, 0, True, Topic.INFO.of("+"), 0)
    return await hass.config_entries.flow.async_init(DOMAIN, context={"source": "mqtt"}, data=message)


async def scan(home, context, *names):
    """Start a flow that looks for agents, while these announce themselves."""
    flow = asyncio.ensure_future(home.hass.config_entries.flow.async_init(DOMAIN, context=context))
    while not flow.done():
        for name in names:
            FakeAgent(home.hass, name).publish(Topic.INFO, Info(name))
        await home.wait(SCAN_S / 4)
    return flow.result()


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
    assert (await discover(hass, '{"version": 2}'))["type"] == "abort"
    assert "version_mismatch" in home.issues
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


async def test_a_noisy_control_is_never_the_default(hass, home, agent, satellite):
    for select in satellite.selects:
        er.async_get(hass).async_remove(select.entity_id)
    result = await home.set_options(agent, {"satellites": [satellite.entity_id]}, {"mode": "mute"})
    assert offered(result, "control") == ["threshold", "mute", "switch"]
    assert not callable(field(result, "control")[0].default)


@pytest.mark.parametrize(
    ("control", "details"),
    [
        ("mute", []),
        ("threshold", [{"entities": ["number.kitchen_sensitivity"], "value": 0.97}]),
        ("switch", [{"entity": "switch.kitchen_mute", "state": "off"}]),
    ],
)
async def test_the_options_propose_what_was_chosen_before(home, agent, satellite, control, details):
    await home.gate(agent, satellite, control=control, details=details, max_closure_hours=2)
    before = dict(agent.entry.options)
    result = await home.set_options(agent)
    while result["type"] == "form":
        answer = {
            str(key): key.description["suggested_value"]
            for key in result["data_schema"].schema
            if key.description and key.description["suggested_value"]
        }
        result = await home.hass.config_entries.options.async_configure(result["flow_id"], answer)
    assert agent.entry.options == before


@pytest.mark.parametrize(
    "answer", [{"entities": [], "value": 1}, {"entities": ["number.kitchen_sensitivity"], "value": 2}]
)
async def test_a_threshold_that_cannot_be_set_is_refused(home, agent, satellite, answer):
    result = await home.set_options(agent, {"satellites": [satellite.entity_id]}, {}, {"control": "threshold"}, answer)
    assert result["errors"] == {"base": "bad_threshold"}


async def test_the_smart_gate_needs_an_engine_that_is_not_a_smart_gate(home, agent, satellite):
    answers = {"satellites": [satellite.entity_id]}, {"mode": "smart"}
    assert (await home.set_options(agent, *answers))["errors"] == {"mode": "no_engine"}
    await home.add_entities([FakeEngine()])
    await home.gate(agent, satellite, mode="smart")
    assert field(await home.set_options(agent, *answers), "stt_engine")[1].config["include_entities"] == ["stt.whisper"]


async def test_dropping_the_satellites_opens_the_gate_and_removes_its_entities(hass, home, agent, gated):
    await home.set_options(agent, {"satellites": []})
    assert not gated.deaf
    assert hass.states.get(GATE) is None


async def test_manual_set_up_lists_the_new_agents(hass, home, agent):
    result = await scan(home, {"source": "user"}, "Living room", "Den")
    assert offered(result, "agent_id") == ["den"]
    for answer in ({"agent_id": "den"}, {}):
        result = await hass.config_entries.flow.async_configure(result["flow_id"], answer)
    assert result["result"].unique_id == "den"


async def test_manual_set_up_explains_an_empty_broker(hass, home):
    async_fire_mqtt_message(hass, Topic.INFO.of("den"), "")
    assert (await scan(home, {"source": "user"}))["reason"] == "no_agents"
    texts = await async_get_translations(hass, "en", "config", [DOMAIN])
    assert "tv-sound-agent setup" in texts[f"component.{DOMAIN}.config.abort.no_agents"]


async def test_manual_set_up_explains_a_missing_mqtt(hass, enable_custom_integrations):
    result = await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"})
    assert result["reason"] == "mqtt_missing"


async def test_reconfiguring_puts_another_agent_behind_the_same_entities(hass, home, agent, gated):
    before = er.async_get(hass).async_get(SOUND)
    await discover(hass, agent_id="new-pi")
    result = await scan(home, {"source": "reconfigure", "entry_id": agent.entry.entry_id}, "New Pi")
    result = await hass.config_entries.flow.async_configure(result["flow_id"], {"agent_id": "new-pi"})
    await hass.async_block_till_done()
    assert result["reason"] == "reconfigure_successful"
    assert not hass.config_entries.flow.async_progress()
    assert not gated.deaf
    await FakeAgent(hass, "New Pi").connect()
    after = er.async_get(hass).async_get(SOUND)
    assert (home.state(SOUND), after.id, after.device_id) == ("off", before.id, before.device_id)
