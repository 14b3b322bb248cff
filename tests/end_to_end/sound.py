"""Plays the recordings to the agent's standard input in real time, so that a test decides what it hears and when."""

import threading
import time
from contextlib import suppress

import numpy as np
import soundfile

from testbed import RECORDINGS
from testbed.process import wait_for
from tv_sound_agent.features import RATE

RAW_INPUT = ("--input", "-", "--channels", "2")
_BLOCK = RATE // 50


def recording(name):
    return soundfile.read(RECORDINGS / f"{name}.flac")[0]


class Sound:
    """One recording on repeat, and at times a second one over it."""

    def __init__(self, agent, name):
        self._input, self._over = agent.popen.stdin, []
        self._ended, self._player = threading.Event(), threading.Thread(target=self._play)
        self.repeat(name)

    def __enter__(self):
        self._due_at = time.monotonic()
        self._player.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._player.join()

    def repeat(self, name):
        self._blocks = recording(name).reshape(-1, _BLOCK, 2)

    def say(self, name, gain_db=0):
        """Mix a recording in, and return when it has been heard."""
        samples = recording(name) * 10 ** (gain_db / 20)
        self._over = list(samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK, 2))
        wait_for(f"the end of {name}", lambda: not self._over)

    def fast_forward(self, seconds):
        """Play the next seconds as fast as the agent takes them."""
        self._due_at -= seconds
        wait_for("the agent to catch up", lambda: self._due_at > time.monotonic() - 0.1)

    def _play(self):
        played = 0
        with suppress(BrokenPipeError):
            while not self._ended.wait(self._due_at - time.monotonic()):
                blocks = self._blocks
                block = blocks[played % len(blocks)] + (self._over.pop(0) if self._over else 0)
                self._input.write(np.round(block * 32767).astype("<i2").tobytes())
                played += 1
                self._due_at += _BLOCK / RATE
