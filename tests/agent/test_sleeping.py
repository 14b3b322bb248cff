"""The detection loop sleeps for seconds at a time, and is none the later for it. The clock is the test's own."""

import itertools
import os
from queue import Empty
from types import SimpleNamespace

import numpy as np
import pytest

from tests.agent import sounds
from tv_sound_agent.contract import HEARTBEAT_S, Action, Command, Topic
from tv_sound_agent.features import RATE
from tv_sound_agent.service.detection_loop import DetectionLoop
from tv_sound_agent.service.events import Signal
from tv_sound_agent.service.publisher import Publisher
from tv_sound_agent.service.state_dir import StateDir
from tv_sound_agent.sources import pcm
from tv_sound_agent.sources.pipes.recorder import RecordedInput, Recorder

STARTED = 1000.0


class Listening:
    """A loop on a pipe, to which sound is written as the clock passes. It takes the place of the event queue."""

    def __init__(self, folder, monkeypatch, sound, length_s, *, watched=False, ends=False, events=()):
        self.now_s, self.wakes, self.sent = 0.0, 0, []
        self._sound, self._length_s, self._ends, self._events = sound, length_s, ends, list(events)
        clock = SimpleNamespace(monotonic=lambda: STARTED + self.now_s)
        for module in ("service.publisher", "service.detection_loop", "sources.pipes.pipe", "sources.pipes.recorder"):
            monkeypatch.setattr(f"tv_sound_agent.{module}.time", clock)
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb"), os.fdopen(writing, "wb", 0) as self._writer:
            child = SimpleNamespace(output=reading, read_errors=str, close=str)
            audio = RecordedInput("test", lambda: Recorder(child, pcm.Format(RATE, 2), "none"))
            publisher = Publisher(lambda *message: self.sent.append((self.now_s, *message)), folder / "identity")
            DetectionLoop("Den", audio, StateDir(folder), publisher, watched=watched).run(self, len)

    def get(self, timeout):
        if self._events:
            return self._events.pop()
        start, self.now_s, self.wakes = round(self.now_s * RATE), self.now_s + timeout, self.wakes + 1
        if len(due := self._sound[start : round(self.now_s * RATE)]):
            self._writer.write(due.tobytes())
        if self._ends and self.now_s * RATE > len(self._sound):
            self._writer.close()
        if self.now_s > self._length_s:
            return Signal.STOP
        raise Empty

    def times(self, topic, wanted=lambda _: True):
        return [at_s for at_s, each, message in self.sent if each is topic and wanted(message)]

    @property
    def changes(self):
        states = [(at_s, (each.playing, each.known)) for at_s, topic, each in self.sent if topic is Topic.STATE]
        return [(at_s, now) for (_, before), (at_s, now) in itertools.pairwise(states) if now != before]


@pytest.fixture
def listen(tmp_path, monkeypatch):
    return lambda *arguments, **options: Listening(tmp_path, monkeypatch, *arguments, **options)


@pytest.mark.parametrize("quiet_s", [12, 13, 14.5])
def test_the_sensor_changes_as_soon_as_if_each_second_were_awaited(listen, quiet_s):
    sound = np.vstack([sounds.hiss(quiet_s), sounds.read(sounds.TV), sounds.hiss(40)])
    sleeping, watched = (listen(sound, 70, watched=each) for each in (False, True))
    assert [state for _, state in sleeping.changes] == [(False, True), (True, True), (False, True)]
    assert [at_s for at_s, _ in sleeping.changes] == pytest.approx([at_s for at_s, _ in watched.changes], abs=0.01)
    assert sleeping.wakes < 0.6 * watched.wakes


def test_the_heartbeat_keeps_its_time_and_carries_the_newest_second(listen):
    rising = np.vstack([sounds.hiss(1, steps=1.5 + second / 10) for second in range(70)])
    sleeping, watched = (
        [(round(at_s), each) for at_s, topic, each in listen(rising, 65, watched=mode).sent if topic is Topic.STATE]
        for mode in (False, True)
    )
    assert sleeping == watched
    assert set(np.diff([at_s for at_s, _ in sleeping[1:]])) == {HEARTBEAT_S}


def test_live_readings_come_each_second(listen):
    times = listen(sounds.hiss(40), 30, events=[Command(Action.LIVE_ON)]).times(Topic.STATE)
    assert times == pytest.approx(np.arange(1.15, 30), abs=0.01)


@pytest.mark.parametrize("fault", ["stalls", "ends", "gives zeros"])
@pytest.mark.parametrize("at_s", np.arange(20, 24, 0.35).round(2))
def test_a_microphone_that_fails_is_unavailable_within_five_seconds(listen, fault, at_s):
    sound = np.vstack([sounds.hiss(at_s), sounds.hiss(20 * (fault == "gives zeros"), steps=0)])
    listened = listen(sound, at_s + 5, ends=fault == "ends")
    assert at_s < listened.times(Topic.STATUS, lambda status: status == "offline")[0] < at_s + 4.7
