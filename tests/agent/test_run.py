"""`run` with a real broker: the protocol, and faults inside the agent."""

import json
import os
import pty
import re
import shutil
import socket
import subprocess
import time
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from testbed import REPOSITORY
from testbed.process import wait_for
from tests.agent import sounds
from tests.agent.running import COMMAND, EAGER, Watcher, cli, patched
from tv_sound_agent import contract
from tv_sound_agent.contract import Action, SettingsChange, Topic
from tv_sound_agent.features import RATE
from tv_sound_agent.service.systemd import NICENESS


@pytest.fixture
def agent(start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url, "--name", 'Den "#1"')
    watcher.until(Topic.STATE)
    return agent


def test_a_file_plays_in_real_time_and_shows_level_score_and_reason(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.vstack([sounds.hiss(1), sounds.read(sounds.TV)[: 2 * RATE]]), RATE)
    started = time.monotonic()
    result = cli("run", "--input", tmp_path / "a.wav")
    assert time.monotonic() - started > 3
    lines = result.stdout.splitlines()
    assert (result.returncode, len(lines)) == (0, 3)
    assert lines[0].endswith("dBFS  score [          ] 0.00  not playing (too quiet)")
    assert lines[2].startswith("level [#")


def test_a_terminal_shows_a_looped_file_in_place(tmp_path, enter):
    soundfile.write(tmp_path / "a.wav", sounds.hiss(0.3), RATE)
    ours, theirs = pty.openpty()
    command = [*COMMAND, "run", "--input", tmp_path / "a.wav", "--loop"]
    agent = enter(subprocess.Popen(command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}))
    os.close(theirs)
    shown = b""
    try:
        while shown.count(b"dBFS") < 2:
            shown += os.read(ours, 4096)
    finally:
        agent.terminate()
    assert agent.wait() == 0
    os.close(ours)
    assert b"\n" not in shown.partition(b"dBFS")[2].partition(b"dBFS")[0]


def test_a_mistyped_file_is_not_waited_for():
    assert cli("run", "--input", "evening.wav").stderr == "Error: evening.wav: No such file or directory\n"


def test_standard_input_loses_nothing_and_equals_detect(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.tile(sounds.read(sounds.TV), (2, 1)), RATE)
    expected = json.loads(cli("detect", "--json", tmp_path / "a.wav").stdout)["scores"]
    shown = subprocess.check_output([*COMMAND, "run", "--input", "-"], input=(tmp_path / "a.wav").read_bytes())
    assert [line.split(b"] ")[2][:4].decode() for line in shown.splitlines()] == [f"{each:.2f}" for each in expected]


def test_standard_input_is_read_past_a_wavs_length_and_its_end_is_logged(tmp_path):
    soundfile.write(tmp_path / "a.wav", sounds.tones(3, 6, 48_000), 48_000)
    whole = (tmp_path / "a.wav").read_bytes()
    understated = whole[:40] + (12).to_bytes(4, "little") + whole[44:]
    result = subprocess.run([*COMMAND, "run", "--input", "-"], input=understated + whole, capture_output=True)
    assert len(result.stdout.splitlines()) == 6
    assert b"standard input has ended. If its recorder stopped at WAV's limit" in result.stderr


def test_every_documented_recorder_writes_raw_samples():
    pages = "".join(page.read_text() for page in REPOSITORY.glob("docs/*.md")) + (REPOSITORY / "README.md").read_text()
    pipes = re.findall(r"arecord [^|\n]*\| tv-sound-agent[^`\n]*", pages)
    assert pipes
    assert [pipe for pipe in pipes if not ("-t raw" in pipe and "--rate" in pipe and "--channels" in pipe)] == []


def test_what_is_retained_and_what_a_refresh_sends(agent, broker, watcher, enter):
    late = enter(Watcher(broker.port))
    late.until(Topic.INFO, name='Den "#1"', revision=contract.REVISION)
    late.until(Topic.SETTINGS, **asdict(EAGER))
    late.until(Topic.ROOM, phase="not_learned")
    late.until_status("online")
    assert "ensemble" not in late.latest(Topic.INFO)["models"]
    assert len(late.all(Topic.STATE)) < len(watcher.all(Topic.STATE))
    watcher.messages.clear()
    watcher.command(Action.REFRESH)
    wait_for("everything", lambda: {level for level, _ in watcher.messages} == {*contract.RETAINED, Topic.STATE}, 8)


def test_settings_are_confirmed_refused_and_kept_over_a_restart(agent, watcher):
    watcher.command(Action.CONFIGURE, settings=SettingsChange(on_delay_s=9))
    confirmed = watcher.until(Topic.SETTINGS, **asdict(replace(EAGER, on_delay_s=9)))
    for refused in ({"model": "ensemble"}, {"model": "absent"}, {"on_threshold": 0.2, "off_threshold": 0.3}):
        watcher.messages.clear()
        watcher.publish(Topic.COMMAND, json.dumps({"action": "configure", "settings": refused}))
        assert watcher.until(Topic.SETTINGS) == confirmed
    agent.stop()
    assert agent.popen.returncode == 0
    watcher.until_status("offline")
    watcher.messages.clear()
    agent.start()
    assert watcher.until(Topic.SETTINGS) == confirmed
    watcher.until_status("online")


def test_a_killed_agent_goes_offline_and_a_late_will_is_overwritten(agent, watcher):
    watcher.messages.clear()
    watcher.publish(Topic.STATUS, "offline", retain=True)
    watcher.until_status("online")
    agent.kill()
    watcher.until_status("offline", 5)


def test_who_spoke_wakes_the_agent_at_once(agent, watcher):
    started = time.monotonic()
    for request in map(str, range(20)):
        watcher.command(Action.WHO_SPOKE, request=request)
        watcher.until(Topic.ANSWER, request=request, source="unknown")
    assert time.monotonic() - started < 15, "at one a second they would take 20 s"


def test_bad_and_old_commands_change_nothing(start_agent, broker, watcher):
    watcher.command(Action.CONFIGURE, retain=True, settings=SettingsChange(on_delay_s=9))
    agent = start_agent("--mqtt", broker.url)
    watcher.until(Topic.STATE)
    padded = json.dumps({"action": "configure", "settings": {"on_delay_s": 8}}) + " " * 1_000_000
    path = json.dumps({"action": "configure", "settings": {"model": "../x.tflite"}})
    for payload in [padded, path, b"\xff", "[]", '{"action": "record"}', '{"action": "who_spoke"}', *["{"] * 30]:
        watcher.publish(Topic.COMMAND, payload)
    watcher.command(Action.WHO_SPOKE, request="last")
    watcher.until(Topic.ANSWER, request="last")
    assert all(settings == {"version": 1} | asdict(EAGER) for settings in watcher.all(Topic.SETTINGS))
    assert 0 < agent.output().count("Ignoring a command") <= 5


def test_the_sensor_lets_go_in_a_quiet_room_and_without_audio(agent, watcher):
    agent.play_tv()
    watcher.until(Topic.STATE, playing=True)
    agent.quieten()
    watcher.until(Topic.STATE, playing=False)
    watcher.command(Action.CONFIGURE, settings=SettingsChange(off_delay_s=5))
    agent.play_tv()
    watcher.until(Topic.STATE, playing=True)
    agent.sound = None
    watcher.until_status("offline")
    assert watcher.latest(Topic.STATE)["microphone"] == "missing"
    watcher.until(Topic.STATE, playing=False, reason="no_audio")
    agent.quieten()
    watcher.until_status("online")
    assert agent.output().count("No sound from standard input") == agent.output().count("Sound arrives again") > 0


def test_faulty_channels_are_told(agent, watcher):
    watcher.command(Action.LIVE_ON)
    agent.sound = sounds.hiss(1, 1, steps=300).repeat(2, axis=1)
    watcher.until(Topic.STATE, microphone="duplicated_channel")
    agent.says("in mono")
    agent.sound = sounds.hiss(1, steps=0)
    watcher.until_status("offline")
    assert watcher.latest(Topic.STATE)["microphone"] == "silent"
    agent.says("gives only zeros")


def test_one_thread_listens_at_low_priority(agent):
    threads = [int(task.name) for task in Path(f"/proc/{agent.popen.pid}/task").iterdir()]
    assert len(threads) == 4, "detection, the network, and two that wait: the main one and the health check"
    assert min(os.getpriority(os.PRIO_PROCESS, thread) for thread in threads) >= NICENESS


@pytest.mark.parametrize(
    "fault",
    [
        "from tv_sound_agent.pipeline import Pipeline; Pipeline.feed = None",
        "from tv_sound_agent.service.mqtt import MqttClient; MqttClient._on_ping_response = lambda *_: 1 / 0",
    ],
    ids=["inference", "network"],
)
def test_a_dead_worker_ends_the_process_with_an_error(start_agent, broker, fault):
    assert start_agent("--mqtt", broker.url, command=patched(fault)).popen.wait(60) == 1


def test_a_stuck_loop_sends_no_heartbeat_and_ends_the_process(start_agent, broker, watcher, enter, monkeypatch):
    systemd = enter(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(f"\0tv-sound-test-{os.getpid()}")
    monkeypatch.setenv("NOTIFY_SOCKET", f"@tv-sound-test-{os.getpid()}")
    hang = """
import time
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.service import publisher, systemd
publisher._HEARTBEAT_DUE_S, systemd.WATCHDOG_S = 0, 4
feed = Pipeline.feed
def hang(self, block):
    if block.rows([0]).max(initial=0) > 0.1:
        print("hung", flush=True)
        time.sleep(99)
    return feed(self, block)
Pipeline.feed = hang
"""
    agent = start_agent("--mqtt", broker.url, command=patched(hang))
    wait_for("heartbeats", lambda: len(watcher.all(Topic.STATE)) > 1)
    assert systemd.recv(100) == b"READY=1\nWATCHDOG=1"
    agent.sound = sounds.hiss(1, steps=5000)
    agent.says("hung")
    watcher.messages.clear()
    assert agent.popen.wait(30) == 1
    assert "has been stuck" in agent.output()
    watcher.until_status("offline")
    assert watcher.all(Topic.STATE) == []


def test_a_clone_is_named_and_neither_gates(agent, start_agent, broker, watcher):
    clone = start_agent("--mqtt", broker.url, folder="clone")
    agent.says("Identity clash")
    watcher.command(Action.LIVE_ON)
    clone.says("Identity clash")
    watcher.until_status("offline")
    assert "connection was lost" not in agent.output() + clone.output()


def test_a_disk_that_cannot_be_written_refuses_settings_and_does_not_stop_detection(agent, watcher):
    log = agent.folder.with_name("moved") / "agent.log"
    shutil.move(agent.folder, log.parent)
    agent.folder.touch()
    watcher.messages.clear()
    watcher.command(Action.CONFIGURE, settings=SettingsChange(on_delay_s=120))
    watcher.until(Topic.SETTINGS, **asdict(EAGER))
    agent.play_tv()
    watcher.until(Topic.STATE, playing=True)
    assert "detection goes on" in log.read_text()


@pytest.mark.slow
def test_the_room_is_taught_kept_asked_and_forgotten(start_agent, broker, watcher):
    agent = start_agent("--mqtt", broker.url)
    agent.sound = None
    watcher.until(Topic.ROOM, phase="not_learned")
    watcher.command(Action.TEACH_TV)
    watcher.until(Topic.ROOM, phase="learning_tv")
    agent.hear_at_once(np.tile(sounds.read(sounds.LESSON), (5, 1)))
    watcher.until(Topic.ROOM, phase="learned", sources=1)
    agent.stop()
    watcher.messages.clear()
    agent.start()
    watcher.until(Topic.ROOM, phase="learned", can_attribute=True)
    agent.play_tv()

    def blames_the_tv():
        watcher.command(Action.WHO_SPOKE, request="a")
        return watcher.until(Topic.ANSWER)["source"] == "tv"

    wait_for("the answer tv", blames_the_tv)
    watcher.command(Action.FORGET_ROOM)
    watcher.until(Topic.ROOM, phase="not_learned", sources=0)
