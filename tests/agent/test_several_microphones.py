"""One process that serves several rooms."""

import json
import re
import shutil
from pathlib import Path

import pytest
import soundfile

from testbed import LOOPBACK
from testbed.process import Process, free_port, wait_for
from tests.agent import sounds
from tests.agent.running import COMMAND, Watcher, cli
from tv_sound_agent import config
from tv_sound_agent.config import Config
from tv_sound_agent.contract import Action, Settings, SettingsChange, Topic
from tv_sound_agent.errors import ConfigError
from tv_sound_agent.features import RATE
from tv_sound_agent.service.folders import state_folders
from tv_sound_agent.service.state_dir import StateDir


def write_config(path, top, **inputs):
    tables = (f'[[microphones]]\nname = "{name}"\ninput = "{source}"\n' for name, source in inputs.items())
    path.write_text("\n".join([top, *tables]))
    return path


def test_each_is_its_own_device_and_one_that_fails_disturbs_no_other(tmp_path, broker, enter):
    camera = f"rtsp://{LOOPBACK}:{free_port()}/"
    top = f'mqtt = "{broker.url}"\nstate_dir = "state"'
    path = write_config(tmp_path / "c.toml", top, Den=sounds.TV, Hall=sounds.TALK, Porch=camera, Typo="absent.wav")
    agent = enter(Process([*COMMAND, "run", "--loop", "--config", path], tmp_path / "agent.log"))

    def watch(folder):
        identity = tmp_path / "state" / folder / "identity.json"
        wait_for("an identity", identity.exists)
        return enter(Watcher(broker.port, agent_id=json.loads(identity.read_text())["id"]))

    den, hall, porch = map(watch, [".", "microphones/1", "microphones/2"])
    for watcher, name, status in [(den, "Den", "online"), (hall, "Hall", "online"), (porch, "Porch", "offline")]:
        watcher.until(Topic.INFO, name=name)
        watcher.until_status(status)
    hall.command(Action.CONFIGURE, settings=SettingsChange(on_delay_s=99))
    hall.until(Topic.SETTINGS, on_delay_s=99)
    den.until(Topic.STATE, playing=True)
    assert den.latest(Topic.SETTINGS)["on_delay_s"] == Settings().on_delay_s
    assert not hall.until(Topic.STATE)["playing"]
    assert "Porch: No sound from rtsp://" in agent.output()
    assert "Typo: Stopping: absent.wav: No such file" in agent.output()
    agent.kill()
    for watcher in (den, hall):
        watcher.until_status("offline")


def test_without_a_broker_each_line_names_its_microphone(tmp_path):
    soundfile.write(clip := tmp_path / "a.wav", sounds.hiss(1), RATE)
    result = cli("run", "--config", write_config(tmp_path / "c.toml", "", Den=clip, Kitchen=clip))
    assert sorted(line[:14] for line in result.stdout.splitlines()) == ["Den      level", "Kitchen  level"]
    assert result.returncode == 0


def test_a_microphone_keeps_its_folder_through_edits_of_the_config(tmp_path):
    def folders(own=None, **inputs):
        tables = tuple({"name": name, "input": source} for name, source in inputs.items())
        chosen = Config("Old", own, state_dir=tmp_path, microphones=tables)
        return [str(folder.relative_to(tmp_path)) for folder in state_folders(chosen.each_microphone())]

    assert folders("usb") == folders("another") == folders("usb") == ["."]
    assert folders("usb", Hall="b") == [".", "microphones/1"], "a table added to a config that had none"
    assert folders(Porch="c", Hall="b", Den="usb") == ["microphones/2", "microphones/1", "."], "reordered and renamed"
    assert folders(Den="usb2", Landing="b") == [".", "microphones/1"], "one new input, one new name"
    assert folders(Attic="d") == ["microphones/3"], "a new one does not take over a removed one's room"
    assert folders("trial.wav") == ["microphones/4"]
    assert folders(Den="usb2", Porch="c") == [".", "microphones/2"]


@pytest.mark.parametrize("edit", ["none", "a table is added", "its keys move into a table"])
def test_what_the_first_release_wrote_stays_the_same_device(tmp_path, edit):
    folder = shutil.copytree(Path(__file__).with_name("released") / "0.1.0", tmp_path / "old")
    text = (path := folder / "config.toml").read_text()
    if edit == "a table is added":
        write_config(path, text, Hall="b")
    elif edit != "none":
        write_config(path, re.sub("input = .*", "", text), **{"Living room": "alsa_input.usb-array", "Hall": "b"})
    microphones = config.microphones_to_use(path, {})
    first, state = microphones[0], StateDir(state_folders(microphones)[0])
    assert (first.name, first.input, first.mqtt_username) == ("Living room", "alsa_input.usb-array", "tv-sound")
    assert state.identity() == json.loads((folder / "identity.json").read_text())["id"]
    assert (state.folder, state.settings().on_threshold, state.settings().model) == (folder, 0.7, "ebm")


def test_keys_above_the_tables_are_a_microphone_or_defaults(tmp_path):
    def boards(top, **flags):
        path = write_config(tmp_path / "c.toml", f'name = "Old"\nboard = "xvf3800"\n{top}', Hall="b")
        config.save(config.load(path, {}), path)
        return {each.name: each.board for each in config.microphones_to_use(path, flags)}

    assert boards("") == {"Hall": "xvf3800"}
    assert boards('input = "a"') == {"Old": "xvf3800", "Hall": "auto"}
    assert boards("", input="a") == {"Old": "xvf3800"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[microphones]\nname = "a"', "two brackets"),
        ('[[microphones]]\nname = "a"', "microphone 1 needs a name and an input"),
        ('[[microphones]]\nname = "a"\ninput = "a"\nmqtt = "host"', "move it above"),
        ('[[microphones]]\nname = "a"\ninput = "a"\nrate = 1', "microphone 1: rate must be"),
        ('[[microphones]]\nname = "a"\ninput = "a"\n' * 2, "two microphones are called a"),
        ('input = "-"\n[[microphones]]\nname = "a"\ninput = "-"', "only one microphone can be standard input"),
    ],
)
def test_a_mistake_in_the_tables_is_named(tmp_path, text, words):
    with pytest.raises(ConfigError, match=words):
        config.microphones_to_use(write_config(tmp_path / "c.toml", text), {})
