"""Keeps the tests away from the user's own config, state and sound server."""

import json
import os
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from testbed.broker import Broker
from tests.agent import sounds
from tests.agent.running import RunningAgent, Watcher, cli
from tv_sound_agent.config import Config
from tv_sound_agent.sources.choose import open_input
from tv_sound_agent.sources.devices import portaudio
from tv_sound_agent.storage import write_atomically


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("TV_SOUND_") and name != "TV_SOUND_YAMNET"]:
        monkeypatch.delenv(name)
    for name in ("CONFIG", "STATE", "DATA"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name.lower()))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/no-server")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))


@pytest.fixture
def enter():
    """Enters a context until the end of the test."""
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def broker(tmp_path, enter):
    return enter(Broker(tmp_path))


@pytest.fixture
def watcher(broker, enter):
    return enter(Watcher(broker.port))


@pytest.fixture
def start_agent(tmp_path, enter):
    """Starts `run`, by default on standard input, with a quiet room on it."""
    return lambda *options, folder="agent", **more: enter(RunningAgent(tmp_path / folder, *options, **more))


@pytest.fixture
def fake_program(tmp_path, monkeypatch):
    """Puts a shell script first on the path."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")

    def add(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return add


@pytest.fixture
def microphone(enter):
    return lambda name, **options: enter(closing(open_input(Config(input=name, **options))))


@pytest.fixture
def plug(tmp_path, monkeypatch):
    """Sets which sound cards a stand-in for PyAudio has."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("fake_portaudio")))
    monkeypatch.setenv("FAKE_CARDS", str(tmp_path / "cards.json"))
    monkeypatch.setattr(portaudio, "ALSA_STATUS", tmp_path)

    def plug(*cards):
        listed = [card | {"sound": str(tmp_path / card["name"])} for card in cards]
        for card in listed:
            write_atomically(Path(card["sound"]), sounds.tones(1, card["channels"], card["rate"]).tobytes())
        write_atomically(tmp_path / "cards.json", json.dumps(listed).encode())

    return plug


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    """A room profile of the TV in the fixtures."""
    path = tmp_path_factory.mktemp("profile") / "room.json"
    cli("learn", "--tv", sounds.LESSON, "--out", path, check=True)
    return path
