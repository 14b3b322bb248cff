"""Decides what is published, and when."""

import time
from collections.abc import Callable
from pathlib import Path

from .. import contract
from ..contract import Answer, Info, MicrophoneHealth, RoomStatus, Settings, State, Topic
from ..faults import LastingFault

Publish = Callable[[Topic, str], None]

# Noise gates and a board's first moments give a second or two of zeros.
_SILENT_FAULT_S = 3
# States come once a second, so the one nearest to the deadline is the heartbeat.
_HEARTBEAT_DUE_S = contract.HEARTBEAT_S - 0.5
_TOPICS = {Info: Topic.INFO, Settings: Topic.SETTINGS, RoomStatus: Topic.ROOM, Answer: Topic.ANSWER}


class Reporter:
    """Publishes states only as they are made, so that a heartbeat proves a working pipeline."""

    def __init__(self, publish: Publish, identity_path: Path) -> None:
        self._publish = publish
        self._identity_path = identity_path
        self._retained: dict[Topic, str] = {}
        self._state: State | None = None
        self._online = False
        self._sent_at = self._live_until = 0.0
        self._silent_s = _SILENT_FAULT_S
        self._clash = LastingFault("The other agent with this identity is gone", settle_s=contract.STALE_S)

    def send(self, message: Info | Settings | RoomStatus | Answer) -> None:
        """Publish a message, and remember a retained one for the next connect."""
        topic, payload = _TOPICS[type(message)], contract.encode(message)
        if topic in contract.RETAINED:
            self._retained[topic] = payload
        self._publish(topic, payload)

    def update(self, state: State) -> None:
        """Take the state of the second that has just ended."""
        self._clash.clear()
        self._silent_s = self._silent_s + 1 if state.microphone is MicrophoneHealth.SILENT else 0
        if state.microphone is MicrophoneHealth.MISSING:
            self._silent_s = _SILENT_FAULT_S
        online = self._silent_s < _SILENT_FAULT_S and not self._clash.active
        before, self._state = self._state, state
        now = time.monotonic()
        if before is None or online != self._online:
            self._online = online
            self._announce()
        elif state.playing != before.playing or now < self._live_until or now - self._sent_at >= _HEARTBEAT_DUE_S:
            self._send_state(state)

    def republish(self) -> None:
        """Publish everything again, since a broker can forget."""
        for topic, payload in self._retained.items():
            self._publish(topic, payload)
        self._announce()

    def set_live(self, *, live: bool) -> None:
        """Start or stop sending every second's state."""
        self._live_until = time.monotonic() + contract.LIVE_S if live else 0.0

    def correct_status(self) -> None:
        """Overwrite an `offline` that is not ours."""
        if self._online:
            self._announce()

    def note_clash(self) -> None:
        """Stay offline while another agent uses our id, since its room's TV would gate ours."""
        self._clash.report(
            "Identity clash: another agent publishes under this id, perhaps from a cloned SD card. "
            f"On one of the two, delete {self._identity_path} and restart the agent"
        )

    def _announce(self) -> None:
        if self._state is None:
            return
        if self._online:
            self._publish(Topic.STATUS, contract.ONLINE)
        self._send_state(self._state)
        if not self._online:
            self._publish(Topic.STATUS, contract.OFFLINE)

    def _send_state(self, state: State) -> None:
        self._sent_at = time.monotonic()
        self._publish(Topic.STATE, contract.encode(state))
