"""Each test gets its own mosquitto, Home Assistant and agent, as separate processes."""

import os
from pathlib import Path

import pytest

from testbed.agent import Agent
from testbed.broker import Broker
from testbed.home_assistant import home_assistant

from .devices.wyoming import SpeechServices, WyomingSatellite
from .lva_home import lva_home
from .pipelines import update_pipeline
from .smart_home import SmartHome
from .sound import RAW_INPUT, Sound, recording


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as broker:
        yield broker


@pytest.fixture
def hass(tmp_path, broker):
    with home_assistant(tmp_path / "hass", broker) as hass:
        yield hass
    log = hass.output()
    print(log)
    assert "Detected blocking call" not in log
    assert not [line for line in log.splitlines() if " ERROR " in line and "tv_sound_detector" in line]


@pytest.fixture
def api(hass):
    return hass.api


@pytest.fixture
def agent(tmp_path, broker):
    with Agent(tmp_path / "agent", broker, *RAW_INPUT) as agent:
        yield agent
    print(agent.output())


@pytest.fixture
def sound(agent):
    """What the agent hears; at first, people talking."""
    with Sound(agent, recording("talk")) as sound:
        yield sound


@pytest.fixture
def speech(api):
    """The user's own speech engines, in the default voice pipeline."""
    with SpeechServices() as speech:
        speech.entry = api.add_integration("wyoming", speech.address)
        speech.stt, tts = api.entity(speech.entry, "stt"), api.entity(speech.entry, "tts")
        update_pipeline(api, stt_engine=speech.stt, stt_language="en", tts_engine=tts, tts_language="en")
        yield speech


@pytest.fixture
def smart_home(api, agent, sound, speech):
    with WyomingSatellite() as satellite:
        yield SmartHome(api, agent, sound, satellite)


@pytest.fixture
def lva_source():
    if not (folder := os.environ.get("TV_SOUND_LVA")):
        pytest.skip("needs Linux Voice Assistant: set TV_SOUND_LVA to its folder")
    return Path(folder).resolve()


@pytest.fixture
def home(lva_source, tmp_path, api, broker, speech):
    """A home with the real Linux Voice Assistant."""
    with lva_home(tmp_path, lva_source, api, broker) as home:
        yield home
