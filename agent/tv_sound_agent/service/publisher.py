"""Decides what is published, and when."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import contract
from ..contract import Answer, Info, MicrophoneHealth, RoomStatus, Settings, State, Topic
from ..faults import LastingFault
from .events import Signal

Publish = Callable[[Topic, contract.Message | str], None]

# Noise gates and a board's first moments give a second or two of zeros.
_SILENT_FAULT_S = 3
# States come once a second, so the one nearest to the deadline is the heartbeat.
_HEARTBEAT_DUE_S = contract.HEARTBEAT_S - 0.5
_TOPICS = {Info: Topic.INFO, Settings: Topic.SETTINGS, RoomStatus: Topic.ROOM, Answer: Topic.ANSWER}


class Publisher:
    """Publishes states only as they are made, so that a heartbeat proves a working pipeline."""

    def __init__(self, publish: Publish, identity_path: Path) -> None:
        self._publish = publish
        self._identity_path = identity_path
        self._retained: dict[Topic, contract.Message] = {}
        self._state: State | None = None
        self._sent: State | None = None
        self._online = self._status_is_wrong = False
        self._sent_at = self._live_until = self._clash_until = 0.0
        self._silent_s = _SILENT_FAULT_S
        self._clash = LastingFault("The other agent with this identity is gone")

    def send(self, message: Info | Settings | RoomStatus | Answer) -> None:
        """Publish a message, and remember a retained one for the next connect."""
        topic = _TOPICS[type(message)]
        if topic in contract.RETAINED:
            self._retained[topic] = message
        self._publish(topic, message)

    def send_if_changed(self, message: Info | Settings | RoomStatus) -> None:
        """Publish a retained message, unless it equals the last one of its kind."""
        if message != self._retained.get(_TOPICS[type(message)]):
            self.send(message)

    @property
    def next_state_s(self) -> int:
        """In how many seconds a state is to be sent even if nothing changes."""
        now = time.monotonic()
        if now < self._live_until or self._status_is_wrong or not self._online:
            return 1
        return max(1, math.ceil(self._sent_at + _HEARTBEAT_DUE_S - now))

    def update(self, states: Sequence[State]) -> None:
        """Take the states of the seconds that have ended since the last call."""
        for state in states:
            self._update(state)
        now = time.monotonic()
        due = now < self._live_until or now - self._sent_at >= _HEARTBEAT_DUE_S
        if states and due and states[-1] is not self._sent:
            self._send_state(states[-1])

    def handle(self, signal: Signal) -> None:
        """React to what the MQTT client has noticed."""
        match signal:
            case Signal.CONNECTED:
                self.republish()
            case Signal.WRONG_STATUS:
                # Corrected with the next state, so that two agents cannot overwrite each other at network speed.
                self._status_is_wrong = True
            case Signal.FOREIGN_STATE:
                # Offline for as long as the other one runs, since the TV in its room would gate ours.
                self._clash_until = time.monotonic() + contract.STALE_S
                self._clash.report(
                    "Identity clash: another agent publishes under this id, perhaps from a cloned SD card. "
                    f"On one of the two, delete {self._identity_path} and restart the agent"
                )

    def republish(self) -> None:
        """Publish everything again, since a broker can forget."""
        for topic, message in self._retained.items():
            self._publish(topic, message)
        self._send_status_and_state()

    def set_live(self, *, live: bool) -> None:
        """Start or stop sending every second's state."""
        self._live_until = time.monotonic() + contract.LIVE_S if live else 0.0

    def _update(self, state: State) -> None:
        now = time.monotonic()
        if not (clashing := now < self._clash_until):
            self._clash.clear()
        self._silent_s = self._silent_s + 1 if state.microphone is MicrophoneHealth.SILENT else 0
        if state.microphone is MicrophoneHealth.MISSING:
            self._silent_s = _SILENT_FAULT_S
        online = self._silent_s < _SILENT_FAULT_S and not clashing
        before, self._state = self._state, state
        if before is None or online != self._online or self._status_is_wrong:
            self._online = online
            self._send_status_and_state()
        elif (state.playing, state.known) != (before.playing, before.known):
            self._send_state(state)

    def _send_status_and_state(self) -> None:
        if self._state is None:
            return
        self._status_is_wrong = False
        if self._online:
            self._publish(Topic.STATUS, contract.ONLINE)
        self._send_state(self._state)
        if not self._online:
            self._publish(Topic.STATUS, contract.OFFLINE)

    def _send_state(self, state: State) -> None:
        self._sent, self._sent_at = state, time.monotonic()
        self._publish(Topic.STATE, state)
