"""What is published when, on a clock of the test's own."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from tv_sound_agent.contract import LIVE_S, STALE_S, MicrophoneHealth, State, Topic
from tv_sound_agent.service.events import Signal
from tv_sound_agent.service.publisher import Publisher


@pytest.fixture
def agent(monkeypatch):
    now, sent = [1000.0], []
    for module in ("service.publisher", "faults"):
        monkeypatch.setattr(f"tv_sound_agent.{module}.time", SimpleNamespace(monotonic=lambda: now[0]))
    publisher = Publisher(lambda topic, payload: sent.append(payload if topic is Topic.STATUS else topic), Path("id"))

    def hear(seconds, playing=False, microphone=MicrophoneHealth.OK, known=True):
        sent.clear()
        for second in range(seconds):
            now[0] += 1
            publisher.update([State(playing, second % 2, microphone=microphone, known=known)])
        return sent

    return SimpleNamespace(hear=hear, publisher=publisher)


def test_a_change_goes_at_once_and_otherwise_only_the_heartbeat(agent):
    assert agent.hear(1) == ["online", "state"]
    assert agent.hear(60) == ["state"] * 6
    assert agent.hear(1, known=False) == ["state"]
    assert agent.hear(1) == ["state"]
    assert agent.hear(1, playing=True) == ["state"]


def test_live_states_end_by_themselves_or_when_told(agent):
    agent.hear(1)
    agent.publisher.set_live(live=True)
    assert len(agent.hear(LIVE_S - 1)) == LIVE_S - 1
    assert len(agent.hear(60)) == 6
    agent.publisher.set_live(live=True)
    agent.publisher.set_live(live=False)
    assert len(agent.hear(60)) == 6


def test_lasting_zeros_are_a_fault_and_a_moment_of_them_is_not(agent):
    assert agent.hear(1, microphone=MicrophoneHealth.SILENT) == ["state", "offline"]
    assert agent.hear(1) == ["online", "state"]
    assert agent.hear(2, microphone=MicrophoneHealth.SILENT) == []
    assert agent.hear(1, microphone=MicrophoneHealth.SILENT) == ["state", "offline"]


def test_the_agent_returns_when_its_double_has_gone(agent):
    agent.hear(1)
    agent.publisher.handle(Signal.FOREIGN_STATE)
    assert agent.hear(1) == ["state", "offline"]
    assert "online" not in agent.hear(STALE_S - 2)
    assert agent.hear(1) == ["online", "state"]
