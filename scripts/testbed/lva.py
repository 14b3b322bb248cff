"""The real Linux Voice Assistant (LVA), from a copy of its source, on a virtual microphone."""

import json
import sys
from pathlib import Path
from typing import Any

from . import LOOPBACK, REPOSITORY
from .process import Process, free_port
from .sound_server import MICROPHONE, ROOM, SoundServer

_PYTHON = Path(sys.prefix).with_name("lva") / "bin" / "python"
_WITHOUT_MDNS = """\
from unittest.mock import AsyncMock
from linux_voice_assistant import __main__ as lva
lva.HomeAssistantZeroconf = lambda **_: AsyncMock()
lva.run()
"""
"""LVA announces itself on every network, and has no option against that."""
SILENT_WAKE_SOUND = REPOSITORY / "sounds" / "silent.flac"


class LinuxVoiceAssistant(Process):
    """Plays its own sounds into the room, so its microphone hears them."""

    def __init__(self, folder: Path, source: Path, sound: SoundServer, *options: str | Path) -> None:
        port = free_port()
        self.address = {"host": LOOPBACK, "port": port}
        self._preferences = folder / "preferences.json"
        command: list[str | Path] = [
            *(_PYTHON, "-B", "-c", _WITHOUT_MDNS, "--name", "Lounge", "--disable-peripheral-api"),
            *("--host", LOOPBACK, "--port", str(port), "--network-interface", "lo"),
            *("--audio-input-device", MICROPHONE, "--audio-output-device", f"pulse/{ROOM}"),
            *("--preferences-file", self._preferences, "--download-dir", folder, *options),
        ]
        environment = sound.environment | {"PYTHONPATH": str(source), "OPENBLAS_NUM_THREADS": "1"}
        super().__init__(command, folder / "lva.log", port, environment)

    def preferences(self) -> dict[str, Any]:
        """Return what it has saved, such as its wake words and their thresholds."""
        try:
            return dict(json.loads(self._preferences.read_bytes()))
        except FileNotFoundError, json.JSONDecodeError:  # It writes the file in place.
            return {}
