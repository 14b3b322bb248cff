"""Lets `health` and `doctor` ask a running agent how it is, through a socket, so that nothing is written to disk."""

import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ..config import PROGRAM

# The agent answers at once, unless the machine is overloaded.
_TIMEOUT_S = 5


@dataclass(frozen=True)
class Health:
    """How one microphone's detection loop is doing."""

    name: str
    hearing: bool
    """Whether the pipeline has just judged a second of real sound."""
    stuck: bool
    """Whether the loop has not run for `WATCHDOG_S`."""
    connected: bool | None
    """None without a broker."""

    @property
    def works(self) -> bool:
        """Whether nothing is wrong."""
        return self.hearing and not self.stuck and self.connected is not False

    def __str__(self) -> str:
        sound = "is stuck" if self.stuck else "is listening" if self.hearing else "gets no sound"
        return f"{self.name} {sound}{', and cannot reach the broker' if self.connected is False else ''}"


def answer_questions(state_dir: Path, report: Callable[[], list[Health]]) -> None:
    """Answer on a thread of its own. Detection does not depend on it, so an address that is taken is no error."""
    with suppress(OSError):
        state_dir.mkdir(parents=True, exist_ok=True)
        server = socket.create_server(_address(state_dir), family=socket.AF_UNIX)
        threading.Thread(target=_answer, args=(server, report), daemon=True).start()


def ask(state_dir: Path) -> list[Health] | None:
    """Return the health of each microphone, or `None` if no agent with this state folder answers."""
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(_TIMEOUT_S)
            connection.connect(_address(state_dir))
            with connection.makefile() as answer:
                return [Health(**each) for each in json.load(answer)]
    except OSError, ValueError:
        return None


def _answer(server: socket.socket, report: Callable[[], list[Health]]) -> None:
    while True:
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(json.dumps([asdict(health) for health in report()]).encode())


def _address(state_dir: Path) -> str:
    """Return a name in Linux's abstract namespace. Not the path: containers on one network share paths like /data."""
    folder = state_dir.stat()
    return f"\0{PROGRAM}-{folder.st_dev}-{folder.st_ino}"
