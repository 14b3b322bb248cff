"""A microphone as the system lists it."""

import os
import subprocess
from dataclasses import dataclass

from ... import boards
from ...errors import InputError


@dataclass(frozen=True)
class Device:
    """An input. Its name stays the same over reboots and replugging; its index does not."""

    name: str
    description: str
    index: int
    rate: int
    channels: int
    default: bool = False
    exclusive: bool = False
    """Recording from it shuts every other program out."""
    monitor: bool = False
    """It carries what an output plays."""
    channel_map: str | None = None
    """Set for the sources of a sound server."""

    def board(self, configured: str = boards.AUTO) -> str:
        """Return the configured board, or else the one that the device's name tells."""
        return boards.recognise(f"{self.name} {self.description}") if configured == boards.AUTO else configured


def output_of(command: list[str], timeout_s: float) -> str | None:
    """Return what a listing program prints, or `None` if it is absent or fails."""
    try:
        result = subprocess.run(command, capture_output=True, timeout=timeout_s, env=os.environ | {"LC_ALL": "C"})
    except FileNotFoundError:
        return None
    except subprocess.TimeoutExpired as error:
        raise InputError("the sound system does not answer") from error
    return None if result.returncode else result.stdout.decode(errors="replace")
