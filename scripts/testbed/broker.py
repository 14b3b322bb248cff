"""Mosquitto on a free loopback port."""

import getpass
from pathlib import Path

from . import LOOPBACK
from .process import Process, free_port


class Broker(Process):
    """Keeps nothing on disk, so it comes back empty after a restart. `options` are lines of mosquitto.conf."""

    def __init__(self, folder: Path, options: str = "allow_anonymous true") -> None:
        self.port = free_port()
        self.url = f"mqtt://{LOOPBACK}:{self.port}"
        config = folder / "mosquitto.conf"
        super().__init__(["mosquitto", "-c", config], folder / "mosquitto.log", self.port)
        # Started by root, mosquitto would change to a user who cannot read the folder.
        config.write_text(f"user {getpass.getuser()}\nlistener {self.port} {LOOPBACK}\n{options}\n")
