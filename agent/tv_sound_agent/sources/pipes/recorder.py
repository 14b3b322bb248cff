"""Records through another program, and starts it again after every fault."""

import time
from collections.abc import Callable

from ...blocks import Block
from ...errors import InputError
from ...faults import LastingFault
from .. import pcm
from ..audio_input import EndOfInput
from .child import Child
from .pipe import REFILL_S, Pipe

# The agent reads at least every 3 s. Much older sound says too little about the present to be worth catching up on.
BACKLOG_S = 7
# The most that is read in one go. A recorder can hold seconds of sound beyond what its pipe does.
_MAX_READ_S = 30
_RETRY_S = 2.0


class StallError(InputError):
    """A recorder gives nothing now, but is worth waiting for."""


class Recorder:
    """One run of a program that records a microphone."""

    def __init__(self, child: Child, raw: pcm.Format, board: str) -> None:
        self._child = child
        self.pipe = Pipe(child.output, raw, board)
        self._overrun = LastingFault("Keeping up again; %.0f s of sound were dropped", settle_s=60)
        self._dropped_s = 0.0

    def read(self) -> Block | None:
        """Return the newest sound."""
        self._child.read_errors()
        self._receive()
        try:
            return self.pipe.take()
        except EndOfInput:
            raise InputError(self._explain(self._child.read_errors())) from None

    def close(self) -> None:
        """End the program."""
        self._child.close()

    def _receive(self) -> None:
        """Read what has arrived, and drop the oldest part if the agent has fallen behind."""
        pipe = self.pipe
        pipe.receive(_MAX_READ_S)
        if pipe.unread_s > 0.9 * pipe.capacity_s:
            pipe.receive(_MAX_READ_S, REFILL_S)
        if pipe.stalled:
            raise InputError("no sound arrives")
        if (excess_s := pipe.unread_s - BACKLOG_S) > 0:
            pipe.drop(excess_s)
            self._dropped_s = excess_s + (self._dropped_s if self._overrun.active else 0)
            self._overrun.report("The agent cannot keep up, and drops the oldest sound; check the load on this machine")
        else:
            self._overrun.clear(self._dropped_s)

    def _explain(self, errors: str) -> str:
        """Return why the program has ended, given the end of its standard error."""
        return f"recording stopped ({errors.splitlines()[-1] if errors else 'no cause given'})"


class RecordedInput:
    """An input whose recorder restarts after a fault. The wait between tries doubles, up to `longest_retry_s`."""

    def __init__(self, label: str, start: Callable[[], Recorder], longest_retry_s: float = _RETRY_S) -> None:
        self.label = label
        self._start, self._longest_retry_s = start, longest_retry_s
        self._recorder: Recorder | None = None
        self._fault: str | None = None
        self._retry_s = self._retry_at = 0.0

    @property
    def longest_wait_s(self) -> float:
        """See `Pipe`."""
        return self._recorder.pipe.longest_wait_s if self._recorder else self._retry_s

    def read(self) -> Block | None:
        """Return the newest sound. A fault lasts until sound arrives again."""
        try:
            if self._recorder is None and time.monotonic() >= self._retry_at:
                self._recorder = self._start()
            if self._recorder is not None and (block := self._recorder.read()) is not None:
                self._fault = None
                return block
        except StallError as error:
            self._fault = f"{self.label}: {error}"
        except InputError as error:
            worked = self._recorder is not None and self._recorder.pipe.received_s > _RETRY_S
            self._retry_s = min(_RETRY_S if worked else max(_RETRY_S, 2 * self._retry_s), self._longest_retry_s)
            self._fault, self._retry_at = f"{self.label}: {error}", time.monotonic() + self._retry_s
            self.close()
        if self._fault:
            raise InputError(self._fault)
        return None

    def close(self) -> None:
        """Stop recording."""
        if self._recorder is not None:
            self._recorder.close()
            self._recorder = None
