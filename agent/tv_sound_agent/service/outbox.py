"""Holds messages back until the broker has just answered.

What is written to a frozen TCP link cannot be taken back, and would arrive, stale, when the link thaws.
"""

import threading
import time

from ..contract import Topic

STALE_AFTER_S = 2.0


class Outbox:
    """Filled by the listening loop, and emptied by the network thread."""

    def __init__(self) -> None:
        self._messages: list[tuple[Topic, str]] = []
        self._since = 0.0
        self._lock = threading.Lock()

    def add(self, topic: Topic, payload: str) -> bool:
        """Hold a message. Return whether it is the first, so that the broker has yet to be asked."""
        with self._lock:
            if first := not self._messages:
                self._since = time.monotonic()
            if first or not self._stale:
                self._messages.append((topic, payload))
            return first

    def take(self) -> list[tuple[Topic, str]] | None:
        """Empty the outbox. Return its messages, or `None` if they have waited too long to be true."""
        with self._lock:
            messages, self._messages = self._messages, []
            return None if messages and self._stale else messages

    @property
    def _stale(self) -> bool:
        return time.monotonic() - self._since > STALE_AFTER_S
