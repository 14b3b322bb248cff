"""The agent's own command, connected to a broker."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from .broker import Broker
from .process import Process

NAME = "Living room"
COMMAND = Path(sys.executable).with_name("tv-sound-agent")


class Agent(Process):
    """`tv-sound-agent run` with all its files in `folder`, so that it keeps its identity over a restart."""

    def __init__(self, folder: Path, broker: Broker, *options: str | Path, environment: Mapping[str, str] = {}) -> None:
        command: list[str | Path] = [COMMAND, "run", "--mqtt", broker.url, "--name", NAME, "--state-dir", folder]
        # The user's own config may hold the login of their real broker.
        super().__init__([*command, "--config", os.devnull, *options], folder / "agent.log", environment=environment)
