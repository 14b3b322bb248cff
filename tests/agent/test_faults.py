"""The log stays short, however a fault comes and goes."""

import logging
from types import SimpleNamespace

import pytest

from tv_sound_agent.faults import LastingFault


@pytest.fixture
def clock(monkeypatch, caplog):
    caplog.set_level(logging.INFO)
    now = SimpleNamespace(s=0)
    monkeypatch.setattr("tv_sound_agent.faults.time", SimpleNamespace(monotonic=lambda: now.s))
    return now


@pytest.mark.parametrize("period_s", [2, 70, 700, 1802])
def test_a_day_of_a_fault_that_keeps_returning(clock, caplog, period_s):
    fault = LastingFault("back")
    for clock.s in range(24 * 3600):
        fault.clear() if clock.s % period_s else fault.report("gone")
    assert caplog.messages[:2] == ["gone", "back"]
    assert len(caplog.messages) <= 100


def test_its_end_is_logged_once_it_stays_away(clock, caplog):
    fault = LastingFault("back")
    for clock.s in range(3600):
        fault.report("gone") if clock.s in (0, 10, 20) else fault.clear()
    assert [message.split()[0] for message in caplog.messages] == ["gone", "back", "gone", "back"]
