import logging

import pytest

import custom_components.tv_sound_detector  # noqa: F401 - or the plugin's own custom_components would hide ours

from .home import Home


@pytest.fixture
def expected_lingering_timers():
    """The plugin's MQTT mock leaves one."""
    return True


@pytest.fixture
async def home(hass, enable_custom_integrations, mqtt_mock, freezer, hass_admin_user, caplog):
    """Home Assistant with MQTT and a stopped clock. An exception that it only logs fails the test."""
    caplog.set_level(logging.INFO)
    yield Home(hass, freezer, hass_admin_user)
    assert not [
        record
        for record in caplog.get_records("call")
        if record.exc_info and "on purpose" not in str(record.exc_info[1])
    ]


@pytest.fixture
async def agent(home):
    return await home.add_agent()


@pytest.fixture
async def satellite(home):
    return await home.add_satellite()


@pytest.fixture
async def gated(home, agent, satellite):
    """The satellite, with its wake word turned off because the TV plays."""
    await home.gate(agent, satellite)
    await agent.hear(True)
    assert satellite.deaf
    return satellite
