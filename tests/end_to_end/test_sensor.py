"""The whole path: sound, the agent, mosquitto, and a sensor, conditions and a trigger in Home Assistant."""

import time

import pytest

from testbed import RECORDINGS
from testbed.agent import Agent
from testbed.process import wait_for

from .sound import recording


def holds(api, condition, sensor, behavior):
    config = {"condition": f"tv_sound_detector.{condition}", "target": {"entity_id": sensor}}
    return api.command("test_condition", condition=config | {"options": {"behavior": behavior}})["result"]


def conditions(api, sensor):
    """Return the conditions that hold, which must not depend on `behavior`."""
    names = ("is_playing", "is_not_playing")
    held = [[name for name in names if holds(api, name, sensor, behavior)] for behavior in ("any", "all")]
    assert held[0] == held[1]
    return held[0]


def test_sensor_and_conditions_follow_a_file_and_a_killed_agent(api, broker, tmp_path):
    with Agent(tmp_path / "agent", broker, "--input", RECORDINGS / "tv.flac", "--loop") as agent:
        sensor = api.entity(api.accept_agent(agent), "binary_sensor")
        api.wait_for_state(sensor, "on")
        assert api.get(f"states/{sensor}")["attributes"]["device_class"] == "sound"
        assert conditions(api, sensor) == ["is_playing"]

        killed_at = time.monotonic()
        agent.kill()
        api.wait_for_state(sensor, "unavailable", timeout_s=5)
        print(f"unavailable {time.monotonic() - killed_at:.2f} s after the kill")
        assert conditions(api, sensor) == ["is_not_playing"]

        agent.start()
        api.wait_for_state(sensor, "on")


@pytest.mark.slow
def test_triggers_fire_when_the_tv_starts_and_stops(api, agent, sound):
    sensor = api.entity(api.accept_agent(agent), "binary_sensor")
    sound.fast_forward(60)  # The sensor is unknown until the agent has heard enough.
    api.wait_for_state(sensor, "off")
    triggers = [
        {"trigger": f"tv_sound_detector.{name}", "id": name, "target": {"entity_id": sensor}}
        for name in ("started", "stopped")
    ]
    with api.subscribe("subscribe_trigger", trigger=triggers) as fired:
        for name, expected in (("tv", "started"), ("talk", "stopped")):
            sound.repeat(recording(name))
            assert fired.next_event()["variables"]["trigger"]["id"] == expected


@pytest.mark.slow
def test_a_setting_and_the_state_survive_restarts_of_all_three(hass, api, broker, tmp_path):
    with Agent(tmp_path / "agent", broker, "--input", RECORDINGS / "tv.flac", "--loop") as agent:
        entry = api.accept_agent(agent)
        sensor, off_delay = api.entity(entry, "binary_sensor"), api.entity(entry, "number", "off_delay_s")
        api.wait_for_state(sensor, "on")
        api.call("number.set_value", off_delay, value=42)
        api.wait_for_state(off_delay, "42.0")

        for process in (agent, hass, broker):
            process.stop()
        for process in (agent, broker, hass):
            process.start()
        wait_for("Home Assistant to start", api.has_started, timeout_s=180)
        api.wait_for_state(sensor, "on")
        api.wait_for_state(off_delay, "42.0")
