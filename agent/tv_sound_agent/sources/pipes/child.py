"""Another program that writes sound to a pipe. A driver that hangs or crashes then cannot take the agent with it."""

import os
import subprocess
from contextlib import suppress

from ...errors import InputError

_PACKAGES = {"ffmpeg": "ffmpeg", "parec": "pulseaudio-utils", "pactl": "pulseaudio-utils"}
# Enough for the last few lines.
_KEPT_ERROR_BYTES = 2000
# A program that has closed its output is about to exit.
_EXIT_TIMEOUT_S = 3


class Child:
    """A running program. `output` is the descriptor of its standard output."""

    def __init__(self, command: list[str], script: bytes = b"") -> None:
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=os.environ | {"LC_ALL": "C"},
                # Ctrl-C is for the agent, which then ends its children in order.
                process_group=0,
            )
        except FileNotFoundError as error:
            package = _PACKAGES[command[0]]
            raise InputError(f"it needs the program {command[0]}; run: sudo apt install {package}") from error
        assert self._process.stdin and self._process.stdout and self._process.stderr
        with self._process.stdin as stdin:
            stdin.write(script)
        self.pid = self._process.pid
        self.output = self._process.stdout.fileno()
        self._errors = self._process.stderr.fileno()
        os.set_blocking(self._errors, False)
        self._error_tail = b""

    def read_errors(self) -> str:
        """Return the end of standard error. Call it often: a full pipe would stop the program."""
        with suppress(BlockingIOError):
            self._error_tail = (self._error_tail + os.read(self._errors, 1 << 16))[-_KEPT_ERROR_BYTES:]
        return self._error_tail.decode(errors="replace").strip()

    def succeeded(self) -> bool:
        """Wait for a program whose output has ended."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_TIMEOUT_S)
        return self._process.returncode == 0

    def close(self) -> None:
        """End the program and release its pipes."""
        with self._process:
            self._process.kill()
