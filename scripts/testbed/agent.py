"""The agent's own command, connected to a broker."""

import sys
from pathlib import Path

from .broker import Broker
from .process import Process

COMMAND = Path(sys.executable).with_name("tv-sound-agent")


class Agent(Process):
    """`tv-sound-agent run` with all its files in `folder`, so that it keeps its identity over a restart."""

    def __init__(self, folder: Path, broker: Broker, name: str, *options: str | Path) -> None:
        self.name = name
        command: list[str | Path] = [COMMAND, "run", "--mqtt", broker.url, "--name", name, "--state-dir", folder]
        super().__init__([*command, *options], folder / "agent.log")
