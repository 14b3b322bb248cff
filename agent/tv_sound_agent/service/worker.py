"""The thread of one microphone."""

import logging
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from ..config import Config
from ..contract import MicrophoneHealth, State
from ..sources.audio_input import AudioInput, EndOfInput
from .detection_loop import DetectionLoop
from .events import EventQueue, Signal
from .health import Health
from .publisher import Publisher
from .state_dir import StateDir
from .systemd import WATCHDOG_S

ShowState = Callable[[str, State], None]
"""Takes a microphone's name and its newest state."""

_LOGGER = logging.getLogger(__name__)
# Longer than the gaps between a camera's bursts of sound.
_NO_SOUND_FAULT_S = 20
# Held while a loop is made, so that YAMNet is downloaded and each model is loaded only once.
_LOADING = threading.Lock()


class Worker:
    """Connects one microphone's input, detection loop and MQTT client, and keeps track of their health."""

    def __init__(self, config: Config, open_input: Callable[[Config], AudioInput], show: ShowState) -> None:
        self.name = config.name
        self._config, self._open_input, self._show = config, open_input, show
        self._events = EventQueue()
        self._is_connected: Callable[[], bool | None] = lambda: None
        self._turned_at: float | None = None
        self._heard_at: float | None = None

    def run(self) -> None:
        """Listen until `stop` or the end of the input, and then leave the broker."""
        config, state_dir = self._config, StateDir(self._config.state_dir)
        state_dir.remove_temporary_files()
        with ExitStack() as stack:
            audio = stack.enter_context(closing(self._open_input(config)))
            client = None
            if config.mqtt:
                from .mqtt import MqttClient

                client = MqttClient(config, state_dir.identity(), self._events)
                self._is_connected = lambda: client.connected
            publisher = Publisher(client.publish if client else lambda *_: None, state_dir.identity_path)
            with _LOADING:
                loop = DetectionLoop(
                    config.name, audio, state_dir, publisher, watched=sys.stdout.isatty() or not client
                )
            if client:
                client.start()
                stack.callback(client.close)
            try:
                loop.run(self._events, self._on_turn)
            except EndOfInput as advice:
                _LOGGER.info("Stopping: %s", f"{audio.label} has ended. {advice}".strip())
            finally:
                self._turned_at = self._heard_at = None

    def stop(self) -> None:
        """Ask the loop to end. Safe from any thread."""
        self._events.put(Signal.STOP)

    def health(self) -> Health:
        """Return how the loop is doing. Safe from any thread."""
        now, turned_at, heard_at = time.monotonic(), self._turned_at, self._heard_at
        stuck = turned_at is not None and now - turned_at > WATCHDOG_S
        hearing = heard_at is not None and now - heard_at < _NO_SOUND_FAULT_S
        return Health(self.name, hearing, stuck, self._is_connected())

    def _on_turn(self, states: list[State]) -> None:
        self._turned_at = time.monotonic()
        for state in states:
            if state.microphone not in (MicrophoneHealth.MISSING, MicrophoneHealth.SILENT):
                self._heard_at = self._turned_at
            self._show(self.name, state)
