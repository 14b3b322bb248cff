"""The agent for the soak: `flood.py FIFO BROKER STATE_DIR`. It is the real one, but neither waits nor drops."""

import logging
import sys
from pathlib import Path

from tv_sound_agent import faults
from tv_sound_agent.config import Config
from tv_sound_agent.features import RATE
from tv_sound_agent.service import mqtt
from tv_sound_agent.service.launch import serve
from tv_sound_agent.sources import pcm
from tv_sound_agent.sources.pipes import pipe
from tv_sound_agent.sources.pipes.child import Child
from tv_sound_agent.sources.pipes.recorder import RecordedInput, Recorder

fifo, broker, state_dir = sys.argv[1:]
logging.basicConfig(level=logging.INFO, format="%(message)s")
mqtt.RECONNECT_DELAYS_S = (0.05, 0.05)
faults._RELAPSE_S = 0
pipe.Pipe.longest_wait_s = 0
heard_s = 0


class Unhurried(Recorder):
    def _receive(self):
        self.pipe.receive(2, 0.02)


def count(_name, state):
    global heard_s
    heard_s += state.microphone != "missing"


source = RecordedInput(
    "the soak", lambda: Unhurried(Child(["cat", fifo]), pcm.Format(RATE, 2), "none"), longest_retry_s=0
)
serve([Config(mqtt=broker, state_dir=Path(state_dir))], lambda _: source, count)
print(f"Heard {heard_s} s")
