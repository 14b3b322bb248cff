"""Records through another program, and starts it again after every fault."""

import time
from collections.abc import Callable

from ...errors import InputError
from .. import pcm
from ..audio_input import EndOfInput
from ..convert import Block
from .child import Child
from .pipe import Pipe

RETRY_S = 2.0


class Recorder:
    """One run of a recording program."""

    def __init__(self, child: Child, raw: pcm.Format, board: str) -> None:
        self._child = child
        self.pipe = Pipe(child.output, raw, board)

    def read(self) -> Block | None:
        """Return the newest sound."""
        try:
            block = self.pipe.read_newest()
        except EndOfInput:
            raise InputError(self._explain(self._child.last_error())) from None
        self._child.last_error()
        return block

    def close(self) -> None:
        """End the program."""
        self._child.close()

    def _explain(self, last_error: str) -> str:
        return f"recording stopped ({last_error or 'no cause given'})"


class RecordedInput:
    """A source that comes back by itself."""

    def __init__(self, label: str, start: Callable[[], Recorder], retry_s: float = RETRY_S) -> None:
        self.label = label
        self._start, self._retry_s = start, retry_s
        self._recorder: Recorder | None = None
        self._fault: str | None = None
        self._retry_at = 0.0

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
        except InputError as error:
            self.close()
            self._fault, self._retry_at = f"{self.label}: {error}", time.monotonic() + self._retry_s
        if self._fault:
            raise InputError(self._fault)
        return None

    def close(self) -> None:
        """Stop recording."""
        if self._recorder is not None:
            self._recorder.close()
            self._recorder = None
