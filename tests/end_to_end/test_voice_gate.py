"""The gate on satellites that Home Assistant's own Wyoming and ESPHome integrations talk to."""

import pytest

from testbed.process import wait_for

from .devices.esphome import Satellite1, VoicePE
from .devices.wyoming import REQUEST, TRANSCRIPT, WyomingSatellite
from .pipelines import pipeline_runs
from .sound import recording

pytestmark = pytest.mark.slow


def gate_satellite(api, agent, satellite_entry, control):
    """Accept the agent with the satellite gated, and return the gate's sensor."""
    satellites = {"satellites": [api.entity(satellite_entry, "assist_satellite")]}
    entry = api.accept_agent(agent, satellites, {"mode": "mute"}, control)
    return api.entity(entry, "binary_sensor", "gate")


def test_wyoming_wake_starts_nothing_during_the_tv_and_a_pipeline_after_it(api, agent, sound, speech):
    with WyomingSatellite() as satellite:
        gate = gate_satellite(api, agent, api.add_integration("wyoming", satellite.address), {"control": "mute"})
        wait_for("the satellite to run", lambda: satellite.running)

        sound.repeat(recording("tv"))
        api.wait_for_state(gate, "on")
        wait_for("the satellite to be paused", lambda: not satellite.running)
        satellite.wake()

        sound.repeat(recording("talk"))
        api.wait_for_state(gate, "off")
        wait_for("the satellite to run again", lambda: satellite.running)
        assert not pipeline_runs(api)

        satellite.wake()
        assert satellite.outcome() == TRANSCRIPT
        assert (len(pipeline_runs(api)), speech.requests) == (1, [REQUEST])


def test_esphome_wake_words_go_with_the_tv_and_come_back_despite_restarts(hass, api, agent, sound, speech):
    def wait_for_wake_words(*expected):
        wait_for(f"the wake words to be {expected}", lambda: satellite.wake_words == [*expected], timeout_s=120)

    with VoicePE() as satellite:
        entry = api.add_integration("esphome", satellite.address)
        first, second = (api.entity(entry, "select", key) for key in ("wake_word", "wake_word_n"))
        api.wait_for_state(first, "Okay Nabu")
        api.call("select.select_option", second, option="Hey Jarvis")
        wait_for_wake_words("hey_jarvis", "okay_nabu")
        gate = gate_satellite(api, agent, entry, {})

        sound.repeat(recording("tv"))
        api.wait_for_state(gate, "on")
        wait_for_wake_words()
        satellite.hear("okay_nabu")

        satellite.power_off()
        satellite.power_on()
        assert not pipeline_runs(api)

        # Home Assistant crashes while the gate is closed, and the TV stops before it is back.
        wait_for("Home Assistant to save its new entities", lambda: gate in hass.stored("core.entity_registry"))
        hass.kill()
        sound.repeat(recording("talk"))
        hass.start()
        wait_for("Home Assistant to start", api.has_started, timeout_s=180)
        wait_for_wake_words("hey_jarvis", "okay_nabu")
        assert (api.state(first), api.state(second)) == ("Okay Nabu", "Hey Jarvis")

        satellite.hear("hey_jarvis")
        assert wait_for("the request to be transcribed", lambda: speech.requests) == [REQUEST]


@pytest.mark.parametrize("model", [VoicePE, Satellite1])
def test_the_mute_switch_is_found_by_the_name_that_its_firmware_gives_it(api, agent, sound, model):
    with model() as satellite:
        gate_satellite(api, agent, api.add_integration("esphome", satellite.address), {"control": "mute"})
        for name, muted in (("tv", True), ("talk", False)):
            sound.repeat(recording(name))
            expected = {model.MUTE: muted, "Wake sound": True}
            wait_for(f"the switches to be {expected}", lambda expected=expected: satellite.switches == expected)
