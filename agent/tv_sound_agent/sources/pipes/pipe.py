"""Samples from a pipe. The pipe is the queue between the recorder and the agent, so no thread has to wait on it."""

import fcntl
import os
import select
import sys
import time
from contextlib import suppress

from ...blocks import Block
from .. import pcm
from ..audio_input import EndOfInput
from ..block_maker import BlockMaker

# In bytes: Linux's default, and the most that it gives any user. The latter holds 1.8 s of six channels at 48 kHz.
_DEFAULT_CAPACITY, _WANTED_CAPACITY = 1 << 16, 1 << 20
# Enough for a usual WAV header, and under 0.1 s of any sound.
_HEADER_READ_BYTES = 1024
# A recorder that has just been started writes within a few of these.
_FIRST_POLL_S = 0.25
# With the detection loop's polling, an unplugged microphone is unavailable within 5 s.
_STALL_S = 2.5
# Less sound than time has passed shows when it stopped, unless the agent itself was held up and the pipe ran full.
_LONGEST_SHORTFALL_S = 2.0
# Time for PortAudio or a sound server to open a device on a busy Raspberry Pi.
_FIRST_SOUND_S = 10
# Time for a writer that was waiting on a full pipe to write again.
REFILL_S = 0.05


class Pipe:
    """Raw samples in a known format, or WAV streams, which name their own. A WAV header's length is ignored."""

    def __init__(self, descriptor: int, raw: pcm.Format, board: str) -> None:
        self._descriptor, self._format, self._board = descriptor, raw, board
        self._capacity = _DEFAULT_CAPACITY
        if sys.platform == "linux":
            with suppress(OSError):
                self._capacity = fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _WANTED_CAPACITY)
        self._maker: BlockMaker | None = None
        self._unread = bytearray()
        self.ended = False
        """Whether the writer has closed the pipe."""
        self.is_wav = False
        self.received_s = 0.0
        """All the sound that has been read."""
        self.polled_at = self.received_at = time.monotonic()
        """When `receive` last ended, and about when the last sound had arrived. At first, when the pipe was opened."""

    @property
    def bytes_per_s(self) -> int:
        """Of the sound as it is written."""
        return self._format.rate * self._format.frame_bytes

    @property
    def capacity_s(self) -> float:
        """How much sound fits in the pipe."""
        return self._capacity / self.bytes_per_s

    @property
    def longest_wait_s(self) -> float:
        """The time in which two thirds of the pipe fill."""
        return self.capacity_s * 2 / 3 if self._maker else _FIRST_POLL_S

    @property
    def unread_s(self) -> float:
        """The sound that has been read, and not yet taken."""
        return len(self._unread) / self.bytes_per_s

    @property
    def stalled(self) -> bool:
        """Whether nothing has arrived for longer than a working recorder pauses, or needs to start."""
        return time.monotonic() - self.received_at > (_STALL_S if self.received_s else _FIRST_SOUND_S)

    def receive(self, max_s: float, timeout_s: float = 0.0) -> None:
        """Read until `max_s` of sound are unread, or until the pipe is empty and the timeout has passed."""
        before_s = self.received_s
        self._read(max_s, time.monotonic() + timeout_s)
        now = time.monotonic()
        if new_s := self.received_s - before_s:
            self.received_at = min(now, max(self.polled_at + new_s, now - _LONGEST_SHORTFALL_S))
        self.polled_at = now

    def drop(self, seconds: float) -> None:
        """Drop the oldest unread sound."""
        del self._unread[: int(seconds * self._format.rate) * self._format.frame_bytes]

    def take(self) -> Block | None:
        """Return the unread sound. Raises `EndOfInput` once the writer has gone and all has been taken."""
        if self._maker is None:
            self._read_header()
        if (maker := self._maker) is None:
            if self.ended:
                raise EndOfInput
            return None
        # A recorder that is started again in a shell loop writes a new header.
        next_header = pcm.find_wav_header(self._unread) if self.is_wav else None
        end = len(self._unread) if next_header is None else next_header
        whole = end - end % self._format.frame_bytes
        last = self.ended or next_header is not None
        if not whole and not last:
            return None
        taken, self._unread = self._unread, self._unread[end if last else whole :]
        samples = self._format.decode(memoryview(taken)[:whole])
        if last:
            self._maker = None
        return maker.make(samples)

    def _read(self, max_s: float, deadline: float) -> None:
        while not self.ended:
            free_bytes = int(max_s * self.bytes_per_s) - len(self._unread) if self._maker else _HEADER_READ_BYTES
            if free_bytes <= 0 or not select.select([self._descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
                return
            received = os.read(self._descriptor, min(free_bytes, self._capacity))
            self._unread += received
            self.ended = not received
            self.received_s += len(received) / self.bytes_per_s if self._maker else 0
            if self._maker is None:
                self._read_header()

    def _read_header(self) -> None:
        if self._unread.startswith(pcm.WAV_MAGIC[: len(self._unread)]):
            if (header := pcm.parse_wav_header(self._unread)) is None:
                return
            self._format, self.is_wav = header[0], True
            del self._unread[: header[1]]
        self._maker = BlockMaker(self._format.rate, self._format.channels, self._board)
        self.received_s += self.unread_s
