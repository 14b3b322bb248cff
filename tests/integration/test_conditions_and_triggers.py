import pytest
from homeassistant.helpers import area_registry as ar
from homeassistant.helpers import condition, trigger
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_capture_events

from .home import SOUND

DEN = "binary_sensor.den_tv_sound"


async def checker(hass, name, target, **options):
    config = {"condition": f"tv_sound_detector.{name}", "target": target, "options": options}
    return await condition.async_from_config(hass, await condition.async_validate_condition_config(hass, config))


async def verdicts(hass, target):
    """is_playing for any and for all, then is_not_playing for any and for all."""
    return [
        (await checker(hass, name, target, behavior=behavior)).async_check()
        for name in ("is_playing", "is_not_playing")
        for behavior in ("any", "all")
    ]


PLAYING, MIXED, NOT_PLAYING = [True, True, False, False], [True, False, True, False], [False, False, True, True]


async def test_conditions_count_a_lost_agent_as_not_playing(hass, home, agent):
    den = await home.add_agent("Den")
    both = {"entity_id": [SOUND, DEN]}
    assert await verdicts(hass, both) == NOT_PLAYING
    await agent.hear(True)
    assert await verdicts(hass, both) == MIXED
    await den.hear(True)
    assert await verdicts(hass, both) == PLAYING
    await den.die()
    assert await verdicts(hass, both) == MIXED
    await agent.die()
    assert await verdicts(hass, both) == NOT_PLAYING
    await hass.config_entries.async_remove(agent.entry.entry_id)
    assert await verdicts(hass, {"entity_id": SOUND}) == NOT_PLAYING


async def test_an_area_means_only_our_sound_sensors(hass, agent, gated):
    area, registry = ar.async_get(hass).async_create("Lounge"), er.async_get(hass)
    camera = registry.async_get_or_create("binary_sensor", "camera", "1", original_device_class="sound")
    hass.states.async_set(camera.entity_id, "on", {"device_class": "sound"})
    for entity_id in hass.states.async_entity_ids("binary_sensor"):
        registry.async_update_entity(entity_id, area_id=area.id)
    assert await verdicts(hass, {"area_id": area.id}) == PLAYING
    await agent.hear(False)
    assert await verdicts(hass, {"area_id": area.id}) == NOT_PLAYING


async def test_a_condition_can_ask_for_a_duration(hass, home, agent):
    playing = await checker(hass, "is_playing", {"entity_id": SOUND}, **{"for": "00:01:00"})
    await agent.hear(True)
    await home.wait(50)
    assert not playing.async_check()
    await home.wait(10)
    assert playing.async_check()


async def test_triggers_fire_on_the_sound_and_not_on_an_outage(hass, agent):
    automations = [
        {
            "triggers": {"trigger": f"tv_sound_detector.{name}", "target": {"entity_id": SOUND}},
            "actions": {"event": "fired", "event_data": {"name": name}},
        }
        for name in ("started", "stopped")
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})
    fired = async_capture_events(hass, "fired")
    await agent.hear(True)
    await agent.hear(False, known=False)
    await agent.hear(True)
    await agent.hear(False)
    await agent.die()
    await agent.connect()
    assert [event.data["name"] for event in fired] == ["started", "stopped"]


@pytest.mark.parametrize(
    ("helper", "names"), [(condition, ["is_playing", "is_not_playing"]), (trigger, ["started", "stopped"])]
)
async def test_the_automation_editor_is_told_of_them(hass, agent, helper, names):
    descriptions = await helper.async_get_all_descriptions(hass)
    for name in names:
        assert set(descriptions[f"tv_sound_detector.{name}"]["fields"]) == {"behavior", "for"}
        assert descriptions[f"tv_sound_detector.{name}"]["target"]
