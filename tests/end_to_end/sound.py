"""Plays sound to a program's standard input in real time, so that a test decides what is heard and when."""

import threading
import time
from collections import deque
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


def _blocks(samples):
    return samples[: len(samples) // _BLOCK * _BLOCK].reshape(-1, _BLOCK, 2)


class Sound:
    """A background on repeat, and at times a second sound over it. Each has the shape (samples, 2)."""

    def __init__(self, process, background):
        self._input, self._over = process.popen.stdin, deque()
        self._ended, self._player = threading.Event(), threading.Thread(target=self._play)
        self.repeat(background)

    def __enter__(self):
        self._due_at = time.monotonic()
        self._player.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._player.join()

    def repeat(self, background):
        self._background = _blocks(background)

    def say(self, samples, background_db=0):
        """Mix a sound in, and return when it has been played."""
        self._over.extend((block, 10 ** (background_db / 20)) for block in _blocks(samples))
        wait_for("the end of the sound", lambda: not self._over)

    def fast_forward(self, seconds):
        """Play the next seconds as fast as the program takes them."""
        self._due_at -= seconds
        wait_for("the program to catch up", lambda: self._due_at > time.monotonic() - 0.1, timeout_s=180)

    def _play(self):
        played = 0
        with suppress(BrokenPipeError):
            while not self._ended.wait(self._due_at - time.monotonic()):
                background = self._background
                over, gain = self._over.popleft() if self._over else (0, 1)
                block = background[played % len(background)] * gain + over
                self._input.write(np.round(block * 32767).astype("<i2").tobytes())
                played += 1
                self._due_at += _BLOCK / RATE
