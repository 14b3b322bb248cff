"""A file, played in real time."""

import time
from collections.abc import Generator

import numpy as np

from ...errors import AgentError, InputError
from ...features import RATE
from ..audio_input import EndOfInput
from ..convert import Block
from .recording import Recording


class Replay:
    """Gives each sample when a microphone would have."""

    longest_wait_s = float("inf")

    def __init__(self, path: str, board: str, *, loop: bool) -> None:
        self.label = path
        self._blocks = _play(Recording(path, board), loop=loop)
        self._ahead = next(self._blocks)
        self._started: float | None = None
        self._given = 0

    def read(self) -> Block | None:
        """Return the samples that have come due."""
        self._started = self._started or time.monotonic()
        due = int((time.monotonic() - self._started) * RATE) - self._given
        if len(self._ahead.microphones) <= due:
            self._read_ahead(due)
        now, self._ahead = _cut(self._ahead, slice(due)), _cut(self._ahead, slice(due, None))
        self._given += len(now.microphones)
        return now

    def close(self) -> None:
        """Close the file."""
        self._blocks.close()

    def _read_ahead(self, samples: int) -> None:
        try:
            for block in self._blocks:
                self._ahead = _join(self._ahead, block)
                if len(self._ahead.microphones) > samples:
                    return
        except InputError as error:
            # Unlike a microphone, a damaged file does not come back.
            raise AgentError(str(error)) from error
        if not len(self._ahead.microphones):
            raise EndOfInput


def _play(recording: Recording, *, loop: bool) -> Generator[Block]:
    yield from recording
    while loop:
        yield from recording


def _cut(block: Block, part: slice) -> Block:
    return Block(block.microphones[part], None if block.playback is None else block.playback[part], block.channels)


def _join(first: Block, second: Block) -> Block:
    if first.channels != second.channels:
        return second
    playback = None if first.playback is None or second.playback is None else np.append(first.playback, second.playback)
    return Block(np.concatenate([first.microphones, second.microphones]), playback, second.channels)
