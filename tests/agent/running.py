"""The agent as a process, and a client that sees what it publishes."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count

import numpy as np
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from testbed import LOOPBACK
from testbed.process import Process, wait_for
from tests.agent import sounds
from tv_sound_agent import contract
from tv_sound_agent.contract import Command, Settings, Topic
from tv_sound_agent.features import RATE

COMMAND = [sys.executable, "-m", "tv_sound_agent"]
ID = "den"
EAGER = Settings(on_threshold=0.02, off_threshold=0.01, on_delay_s=0, off_delay_s=1)
"""On within seconds of the TV and off as soon as it is quiet, whatever the weights."""
_PIECE = RATE // 4


def cli(*arguments, **more):
    """Run a command to its end."""
    more.setdefault("input", "")
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **more)


def patched(statements):
    """The agent's command, with a fault put in."""
    return [sys.executable, "-c", f"{statements}\nimport tv_sound_agent.__main__"]


class RunningAgent(Process):
    """Unless given another input, it hears `sound` again and again on standard input; `None` is a stall."""

    def __init__(self, folder, *options, command=COMMAND, state_dir=None):
        stdin = [] if "--input" in options else ["--input", "-", "--channels", "2"]
        super().__init__([*command, "run", "--state-dir", state_dir or folder, *stdin, *options], folder / "agent.log")
        (folder / "identity.json").write_text(json.dumps({"version": 1, "id": ID}))
        (folder / "settings.json").write_text(contract.encode(EAGER))
        self.folder = folder
        self.sound = sounds.hiss(1) if stdin else None

    def start(self):
        super().start()
        threading.Thread(target=self._speak, args=[self.popen], daemon=True).start()

    def play_tv(self):
        self.sound = sounds.read(sounds.TV)

    def quieten(self):
        self.sound = sounds.hiss(1)

    def hear_at_once(self, sound):
        self.popen.stdin.write(sound.tobytes())

    def says(self, text, timeout_s=60):
        wait_for(f"{text!r} in {self.folder}/agent.log", lambda: text in self.output() or not self.running(), timeout_s)
        assert text in self.output()

    def _speak(self, popen):
        started = time.monotonic()
        with suppress(OSError, ValueError), popen.stdin:
            for piece in count():
                time.sleep(max(0, started + piece * _PIECE / RATE - time.monotonic()))
                if popen.poll() is not None:
                    return
                if (sound := self.sound) is not None:
                    popen.stdin.write(sound.take(np.arange(_PIECE) + piece * _PIECE, axis=0, mode="wrap").tobytes())


class Watcher:
    """Keeps every message as (last topic level, payload), with JSON decoded."""

    def __init__(self, port, login=(None, None), agent_id=ID):
        self.messages, self._id = [], agent_id
        self._subscribed = threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(*login)
        client.reconnect_delay_set(0.05, 0.05)
        client.on_connect = lambda *_: client.subscribe(f"{contract.ROOT}/{agent_id}/#")
        client.on_subscribe = lambda *_: self._subscribed.set()
        client.on_message = self._keep
        client.connect_async(LOOPBACK, port)

    def __enter__(self):
        self._client.loop_start()
        assert self._subscribed.wait(30)
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def all(self, topic):
        return [payload for level, payload in self.messages if level == topic]

    def latest(self, topic):
        return (self.all(topic) or [None])[-1]

    def until(self, topic, timeout_s=60, **fields):
        """Wait until the latest message on a topic has these fields, and return it."""

        def find():
            message = self.latest(topic)
            return message if message and fields.items() <= message.items() else None

        return wait_for(f"{topic} with {fields}", find, timeout_s)

    def until_status(self, status, timeout_s=60):
        wait_for(f"status {status}", lambda: self.latest(Topic.STATUS) == status, timeout_s)

    def command(self, action, retain=False, **fields):
        self.publish(Topic.COMMAND, contract.encode(Command(action, **fields)), retain)

    def publish(self, topic, payload, retain=False):
        self._client.publish(topic.of(self._id), payload, qos=1, retain=retain).wait_for_publish(30)

    def _keep(self, _client, _data, message):
        level = message.topic.rpartition("/")[2]
        if level != Topic.COMMAND:
            text = message.payload.decode()
            self.messages.append((level, text if level == Topic.STATUS else json.loads(text)))
