"""Standard input: a WAV stream, or raw 16-bit samples."""

import sys

from ...blocks import Block
from ...config import Config
from ...errors import AgentError, InputError
from .. import pcm
from ..audio_input import EndOfInput
from .pipe import REFILL_S, Pipe

# The most sound in one read: more than arrives while the agent sleeps. Still more would only take memory.
_BLOCK_S, _BLOCK_BYTES = 4.0, 1 << 20
# A writer that gives this much within `REFILL_S` is faster than real time.
_AHEAD_S = 0.25
_WAV_ADVICE = "If its recorder stopped at WAV's limit of 2 GiB, have it write raw samples, as `arecord -t raw` does."


class StandardInput:
    """Takes sound as fast as it is written, and drops none."""

    label = "standard input"

    def __init__(self, config: Config) -> None:
        self._pipe = Pipe(sys.stdin.fileno(), pcm.Format(config.rate, config.channels or 1), config.board)
        self._writer_is_ahead = True

    @property
    def longest_wait_s(self) -> float:
        """See `Pipe`. Zero while the writer is ahead of real time."""
        return 0.0 if self._writer_is_ahead else self._pipe.longest_wait_s

    def read(self) -> Block | None:
        """Return what has been written. A stall raises `InputError`; a wrong format ends the agent."""
        pipe = self._pipe
        try:
            block_s = min(_BLOCK_S, _BLOCK_BYTES / pipe.bytes_per_s)
            pipe.receive(block_s, REFILL_S if self._writer_is_ahead else 0)
            enough_s = _AHEAD_S if self._writer_is_ahead else min(block_s, pipe.capacity_s) * 0.9
            self._writer_is_ahead = pipe.unread_s >= enough_s
            block = pipe.take()
        except InputError as error:
            raise AgentError(f"{self.label}: {error}") from error
        except EndOfInput:
            raise EndOfInput(_WAV_ADVICE if pipe.is_wav else "") from None
        if block is None and pipe.stalled:
            raise InputError(f"{self.label}: no sound arrives")
        return block

    def close(self) -> None:
        """Leave the descriptor to whoever opened it."""
