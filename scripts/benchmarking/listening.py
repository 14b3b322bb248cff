"""Times `run` with a real broker."""

import subprocess
import time
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from testbed import LOOPBACK
from testbed.agent import Agent
from testbed.broker import Broker
from testbed.process import Process
from tv_sound_agent.contract import Settings
from tv_sound_agent.service.state_dir import StateDir

from . import inputs, meters

_WARM_UP_S, _DELIVERIES_PER_S = 10, 10


class RealTime(NamedTuple):
    """A minute of listening."""

    agent_s: float
    yardstick_s: float
    peak_mb: float
    messages: int


def _agent(folder: Path, broker: Broker, model: str, channels: int, rate: int) -> Agent:
    StateDir(folder).save_settings(Settings(model=model))
    return Agent(folder, broker, "--input", "-", "--board", "none", f"--channels={channels}", f"--rate={rate}")


def _write(process: "subprocess.Popen[bytes]", content: bytes) -> None:
    assert process.stdin is not None
    process.stdin.write(content)
    process.stdin.flush()


def at_full_speed_s(folder: Path, broker: Broker, model: str, channels: int, rate: int) -> list[float]:
    """Return the CPU time for a minute of each sound, written as fast as it is taken."""
    with _agent(folder, broker, model, channels, rate) as agent:
        marks: list[float] = []
        for sound in (inputs.SOUNDS[-1], *inputs.SOUNDS):
            samples = inputs.minute(sound, channels, rate)
            _write(agent.popen, (samples if marks else samples[: _WARM_UP_S * rate]).tobytes())
            # The agent sleeps for up to a second before it looks at the rest of the pipe.
            time.sleep(1.2)
            marks.append(meters.when_idle_s(agent.popen.pid))
    return [after - before for before, after in pairwise(marks)]


def in_real_time(folder: Path, broker: Broker) -> RealTime:
    """Play a minute of TV to the agent and to the yardstick at once."""
    samples, step = inputs.minute("tv", 2), inputs.RATE // _DELIVERIES_PER_S

    def play(seconds: int) -> None:
        began = time.monotonic()
        for delivery in range(seconds * _DELIVERIES_PER_S):
            time.sleep(max(0, began + delivery / _DELIVERIES_PER_S - time.monotonic()))
            for listener in listeners:
                _write(listener, samples[delivery * step :][:step].tobytes())

    subscribe = ["mosquitto_sub", "-h", LOOPBACK, "-p", str(broker.port), "-t", "#", "-R"]
    with (
        _agent(folder, broker, "default", 2, inputs.RATE) as agent,
        meters.start(meters.yardstick("-", "2"), stdin=subprocess.PIPE) as yardstick,
    ):
        listeners = (agent.popen, yardstick)
        play(_WARM_UP_S)
        with Process(subscribe, folder / "messages.log") as subscriber:
            before = [meters.cpu_s(listener.pid) for listener in listeners]
            play(inputs.SECONDS)
            agent_s, yardstick_s = (meters.cpu_s(one.pid) - mark for one, mark in zip(listeners, before, strict=True))
        return RealTime(agent_s, yardstick_s, meters.peak_mb(agent.popen.pid), len(subscriber.output().splitlines()))
