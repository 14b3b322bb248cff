"""A file, played in real time."""

import time
from collections.abc import Generator

import numpy as np

from ...blocks import Block
from ...errors import AgentError, InputError
from ..audio_input import EndOfInput
from .recording import Recording


class Replay:
    """Gives each sample when a microphone would have."""

    longest_wait_s = float("inf")

    def __init__(self, path: str, board: str, *, loop: bool) -> None:
        self.label = path
        self._blocks = _play(Recording(path, board), loop=loop)
        self._ahead = next(self._blocks)
        self._other_format: Block | None = None
        """The start of a joined recording, which waits until the one before it has been given."""
        self._started: float | None = None
        self._given_s = 0.0

    def read(self) -> Block | None:
        """Return the samples that have come due."""
        self._started = self._started or time.monotonic()
        due_s = time.monotonic() - self._started - self._given_s
        self._read_ahead(due_s)
        due = int(due_s * self._ahead.rate)
        now, self._ahead = self._ahead.cut(0, due), self._ahead.cut(due, None)
        self._given_s += now.length_s
        return now

    def close(self) -> None:
        """Close the file."""
        self._blocks.close()

    def _read_ahead(self, length_s: float) -> None:
        try:
            while self._ahead.length_s <= length_s and (block := self._other_format or next(self._blocks, None)):
                if block.sample_format == self._ahead.sample_format:
                    block.samples = np.concatenate([self._ahead.samples, block.samples])
                elif self._ahead.length_s:
                    self._other_format = block
                    return
                self._ahead, self._other_format = block, None
        except InputError as error:
            # Unlike a microphone, a damaged file does not come back.
            raise AgentError(str(error)) from error
        if not self._ahead.length_s:
            raise EndOfInput


def _play(recording: Recording, *, loop: bool) -> Generator[Block]:
    yield from recording
    while loop:
        yield from recording
