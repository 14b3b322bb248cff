"""Samples from a pipe. The pipe is the queue between the recorder and the agent, so no thread has to wait on it."""

import fcntl
import os
import select
import sys
import time
from contextlib import suppress

from ...errors import InputError
from ...faults import LastingFault
from .. import pcm
from ..audio_input import EndOfInput
from ..convert import Block, Converter

STALL_S = 2.5
BACKLOG_S = 5
FIRST_SOUND_S = 10
_USUAL_CAPACITY, _WANTED_CAPACITY = 1 << 16, 1 << 20
_REFILL_S = 0.05
_MOST_READS = 16


class StallError(InputError):
    """The writer is there, but writes nothing."""


class Pipe:
    """Raw samples in a known format, or a WAV stream, which names its own."""

    def __init__(self, descriptor: int, raw: pcm.Format, board: str) -> None:
        self._descriptor, self._format, self._board = descriptor, raw, board
        self._capacity = _USUAL_CAPACITY
        if sys.platform == "linux":
            with suppress(OSError):
                self._capacity = fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _WANTED_CAPACITY)
        self._converter: Converter | None = None
        self._unread = b""
        self._behind = False
        self._deadline = time.monotonic() + FIRST_SOUND_S
        self._overrun = LastingFault("Keeping up again; %.0f s of sound were dropped", settle_s=60)
        self._dropped_s = 0.0

    @property
    def longest_wait_s(self) -> float:
        """The time in which half of the pipe fills; none while a writer is ahead of real time."""
        if self._converter is None:
            return 0.25
        return 0.0 if self._behind else self._capacity / 2 / self._bytes_per_s

    def read_all(self) -> Block | None:
        """Return what one read gives. A writer that is faster than the agent has to wait."""
        # A writer that has filled the pipe needs a moment to fill it again.
        received = self._receive(_REFILL_S if self._behind else 0)
        self._behind = received >= min(self._capacity * 3 // 4, 2 * self._bytes_per_s)
        return self._take()

    def read_newest(self) -> Block | None:
        """Return what has arrived, less the oldest part if the agent has fallen behind."""
        for reads in range(_MOST_READS):
            if self._receive(_REFILL_S if reads else 0) < self._capacity * 3 // 4:
                break
        excess = len(self._unread) - BACKLOG_S * self._bytes_per_s
        if excess > 0:
            self._unread = self._unread[excess - excess % self._format.frame_bytes :]
            self._dropped_s = excess / self._bytes_per_s + (self._dropped_s if self._overrun.active else 0)
            self._overrun.report("The agent cannot keep up, and drops the oldest sound; check the load on this machine")
        else:
            self._overrun.clear(self._dropped_s)
        return self._take()

    @property
    def _bytes_per_s(self) -> int:
        return self._format.rate * self._format.frame_bytes

    def _receive(self, patience_s: float) -> int:
        if not select.select([self._descriptor], [], [], patience_s)[0]:
            if time.monotonic() > self._deadline:
                raise StallError("no sound arrives")
            return 0
        if not (received := os.read(self._descriptor, self._capacity)):
            raise EndOfInput
        self._unread += received
        if self._converter is None:
            self._read_header()
        self._deadline = time.monotonic() + STALL_S
        return len(received)

    def _read_header(self) -> None:
        if self._unread.startswith(pcm.WAV_MAGIC[: len(self._unread)]):
            if (header := pcm.parse_wav_header(self._unread)) is None:
                return
            self._format, self._unread = header[0], self._unread[header[1] :]
        self._converter = Converter(self._format.rate, self._format.channels, self._board)

    def _take(self) -> Block | None:
        whole = len(self._unread) - len(self._unread) % self._format.frame_bytes
        if self._converter is None or not whole:
            return None
        frames, self._unread = self._unread[:whole], self._unread[whole:]
        return self._converter.convert(self._format.decode(frames))
