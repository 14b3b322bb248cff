"""Microphones without a sound server."""

import os
import time

import pytest

from tests.agent import sounds
from tests.agent.listening import fault_of, listen
from tests.agent.running import cli
from tv_sound_agent.contract import Topic
from tv_sound_agent.features import RATE
from tv_sound_agent.storage import write_atomically

ARRAY = {"name": "ReSpeaker 4 Mic Array (UAC1.0): USB Audio", "rate": RATE, "channels": 6}
WEBCAM = {"name": "Webcam", "rate": 44_100, "channels": 2}


def test_hardware_is_taken_only_when_told(plug, microphone):
    plug(ARRAY, WEBCAM | {"name": "shared", "plugin": True})
    assert "--exclusive" in fault_of(microphone(ARRAY["name"]))
    assert "choose one" in fault_of(microphone(None))
    assert listen(microphone("shared")) == [{0}, {1}]
    assert listen(microphone(ARRAY["name"], exclusive=True)) == [{1}, {3}, {2}, {4}]


def test_a_device_that_refuses_the_rate_and_the_channel_count(plug, microphone):
    plug(WEBCAM)
    assert listen(microphone("Webcam", exclusive=True, channels=1)) == [{0}, {1}]


@pytest.mark.parametrize("listed", [[], [ARRAY], [WEBCAM | {"busy": True}]])
def test_a_busy_device_names_its_holder_and_is_tried_again(plug, microphone, tmp_path, listed):
    plug(*listed)
    write_atomically(tmp_path / "card1/pcm0c/sub0/status", f"state: RUNNING\nowner_pid   : {os.getpid()}\n".encode())
    source = microphone("Webcam", exclusive=True)
    fault = fault_of(source)
    assert "busy" in fault
    assert f"(process {os.getpid()})" in fault
    plug(WEBCAM)
    assert listen(source) == [{0}, {1}]


@pytest.mark.slow
def test_unplugged_and_back_under_another_index(plug, start_agent, broker, watcher):
    plug(ARRAY, WEBCAM)
    agent = start_agent("--mqtt", broker.url, "--input", ARRAY["name"], "--exclusive")
    watcher.until_status("online")
    plug(WEBCAM)
    unplugged = time.monotonic()
    watcher.until_status("offline")
    assert time.monotonic() - unplugged < 5
    agent.says("is it plugged in?")
    assert watcher.all(Topic.STATUS)[-2:] == ["online", "offline"], "the webcam is not taken in its place"
    plug(WEBCAM, ARRAY)
    watcher.until_status("online")
    assert watcher.latest(Topic.STATE)["reason"] == "own_sound", "only the array has a playback channel"


def test_devices_lists_stable_names(plug):
    plug(ARRAY)
    facts = "6 channel(s) at 16000 Hz, exclusive, board respeaker-usb"
    assert cli("devices").stdout == f"{ARRAY['name']}\n    {facts}\n"
    plug()
    assert "no PipeWire or PulseAudio answers" in cli("devices").stderr


def test_real_portaudio_records_from_an_alsa_plugin(tmp_path, monkeypatch, microphone):
    (tmp_path / "sound.raw").write_bytes(sounds.tones(120, 6).tobytes())
    plugin = f'type file slave.pcm {{ type null }} file "/dev/null" infile "{tmp_path}/sound.raw"'
    (tmp_path / "alsa.conf").write_text(
        f"pcm.array {{ {plugin} }}\npcm.default {{ type null }}\nctl.hw {{ type hw card 31 }}"
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    assert listen(microphone("array", board="respeaker-usb")) == [{1}, {3}, {2}, {4}]
