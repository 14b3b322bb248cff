"""Standard input: a WAV stream, or raw 16-bit samples."""

import sys

from ...config import Config
from ...errors import AgentError, InputError
from .. import pcm
from ..convert import Block
from .pipe import Pipe, StallError


class StandardInput:
    """Takes sound as fast as it is written, and drops none."""

    label = "standard input"

    def __init__(self, config: Config) -> None:
        self._pipe = Pipe(sys.stdin.fileno(), pcm.Format(config.rate, config.channels or 1), config.board)

    @property
    def longest_wait_s(self) -> float:
        """See `Pipe`."""
        return self._pipe.longest_wait_s

    def read(self) -> Block | None:
        """Return what has been written. A stall can pass; a wrong format cannot, and ends the agent."""
        try:
            return self._pipe.read_all()
        except StallError as error:
            raise InputError(f"{self.label}: {error}") from error
        except InputError as error:
            raise AgentError(f"{self.label}: {error}") from error

    def close(self) -> None:
        """Leave the descriptor to whoever opened it."""
