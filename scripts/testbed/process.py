"""Programs in the background, and waiting for what they do."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from . import LOOPBACK

_POLL_S = 0.1
_STOP_S = 30


def wait_for[T](what: str, find: Callable[[], T | None], timeout_s: float = 60) -> T:
    """Return the first true result of `find`."""
    deadline = time.monotonic() + timeout_s
    while not (found := find()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s:g} s for {what}")
        time.sleep(_POLL_S)
    return found


def free_port() -> int:
    """Return a TCP port on which nothing listens."""
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


class Process:
    """A program whose output goes to a file. It runs inside a `with` block, and can be stopped and started again."""

    popen: subprocess.Popen[bytes]

    def __init__(
        self, command: Sequence[str | Path], log: Path, port: int | None = None, environment: Mapping[str, str] = {}
    ) -> None:
        self._command, self._log, self._port = command, log, port
        self._environment = {**os.environ, **environment}
        log.parent.mkdir(parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        """Start it, and return once it listens, if it has a port."""
        with self._log.open("ab") as log:
            self.popen = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=log, stderr=log, bufsize=0, env=self._environment
            )
        try:
            wait_for(f"port {self._port}; see {self._log}", self._ready, timeout_s=180)
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """Ask it to end, and kill it if it does not."""
        self.popen.terminate()
        try:
            self.popen.wait(_STOP_S)
        except subprocess.TimeoutExpired:
            self.kill()

    def kill(self) -> None:
        """End it with no chance to tidy up."""
        self.popen.kill()
        self.popen.wait()

    def output(self) -> str:
        """Return all that it has printed."""
        return self._log.read_text(errors="replace")

    def running(self) -> bool:
        """Return whether it still runs, or raise `ChildProcessError` with its last words if it has failed."""
        if status := self.popen.poll():
            raise ChildProcessError(f"{self._log.stem} ended with status {status}:\n{self.output()[-2000:]}")
        return status is None

    def _ready(self) -> bool:
        if self._port is None:
            return True
        with socket.socket() as probe:
            return self.running() and probe.connect_ex((LOOPBACK, self._port)) == 0
