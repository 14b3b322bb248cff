"""Logs a lasting fault when it starts and when it ends, so that months of it cannot fill an SD card."""

import logging
import time

_LOGGER = logging.getLogger(__name__)
_MOST_CAUSES = 5


class LastingFault:
    """One kind of fault. It counts as over once it has stayed away for `settle_s`."""

    def __init__(self, recovery: str, settle_s: float = 0.0) -> None:
        self._recovery = recovery
        self._settle_s = settle_s
        self._causes: set[str] = set()
        self._last_seen = 0.0

    @property
    def active(self) -> bool:
        """Whether the fault has started and not yet ended."""
        return bool(self._causes)

    def report(self, cause: str) -> None:
        """Note that the fault is there now. Each cause is logged once."""
        self._last_seen = time.monotonic()
        if cause not in self._causes and len(self._causes) < _MOST_CAUSES:
            self._causes.add(cause)
            _LOGGER.warning("%s", cause)

    def clear(self, *details: object) -> None:
        """Note that the fault is not there now. The details fill the placeholders of the recovery text."""
        if self._causes and time.monotonic() - self._last_seen >= self._settle_s:
            self._causes.clear()
            _LOGGER.info(self._recovery, *details)
