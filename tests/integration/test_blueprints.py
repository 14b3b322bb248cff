import shutil

import pytest
from homeassistant.setup import async_setup_component
from pytest_homeassistant_custom_component.common import async_capture_events

from .home import REPOSITORY, SOUND


@pytest.fixture
def use_blueprint(hass, tmp_path):
    async def use(name, **inputs):
        hass.config.config_dir = str(tmp_path)
        shutil.copytree(REPOSITORY / "blueprints", tmp_path / "blueprints")
        config = {"alias": "Test", "use_blueprint": {"path": f"tv_sound_detector/{name}.yaml", "input": inputs}}
        assert await async_setup_component(hass, "automation", {"automation": config})
        assert hass.states.get("automation.test").state == "on"

    return use


@pytest.fixture
async def tv(home, agent, satellite, use_blueprint):
    """A TV at half volume that is playing, with the blueprint that lowers it."""
    player = (await home.add_satellite("TV")).player
    await use_blueprint("lower_tv", satellite=satellite.entity_id, tv_sound=SOUND, player=player.entity_id)
    await agent.hear(True)
    return player


async def test_the_tv_is_lowered_during_a_request_and_restored(home, satellite, tv):
    satellite.show("listening")
    await home.wait_until(lambda: tv.volume_level == 0.15)
    satellite.show("responding")
    satellite.show("idle")
    await home.wait_until(lambda: tv.volume_level == 0.5)


async def test_a_volume_set_during_the_request_stays(home, satellite, tv):
    satellite.show("listening")
    await home.wait_until(lambda: tv.volume_level == 0.15)
    await tv.async_set_volume_level(0.8)
    satellite.show("idle")
    await home.wait(1)
    assert tv.volume_level == 0.8


async def test_a_refused_wake_or_a_silent_tv_changes_no_volume(hass, home, freezer, agent, satellite, tv):
    calls = async_capture_events(hass, "call_service")
    satellite.show("listening")
    await hass.async_block_till_done()
    freezer.tick(0.2)
    await hass.async_block_till_done()
    satellite.show("idle")
    await agent.hear(False)
    satellite.show("listening")
    await home.wait(5)
    assert not calls


async def test_an_action_runs_when_the_tv_has_played_for_a_while(hass, home, agent, use_blueprint):
    await use_blueprint("tv_played_for", tv_sound=SOUND, actions=[{"event": "long_enough"}])
    events = async_capture_events(hass, "long_enough")
    await agent.hear(True)
    await home.wait(29 * 60, step=20)
    assert not events
    await home.wait(10 * 60, step=20)
    assert len(events) == 1
