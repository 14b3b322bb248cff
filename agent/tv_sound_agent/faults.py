"""Logs a lasting fault when it starts and when it ends, so that months of it cannot fill an SD card."""

import logging
import math
import time

_LOGGER = logging.getLogger(__name__)
# Bounds the log when a fault's text keeps changing.
_MAX_CAUSES = 5
# A fault that returns within this time is logged once more. Its end is then logged only after this long without it.
# So a fault that keeps coming and going adds about a hundred lines a day at most.
_RELAPSE_S = 1800


class LastingFault:
    """One kind of fault. It counts as over once it has stayed away for `settle_s`."""

    def __init__(self, recovery: str, settle_s: float = 0.0) -> None:
        self._recovery = recovery
        self._settle_s = settle_s
        self._causes: set[str] = set()
        self._last_seen = -math.inf
        self._relapsed = False

    @property
    def active(self) -> bool:
        """Whether the fault's start has been logged, and its end has not."""
        return bool(self._causes)

    def report(self, cause: str) -> None:
        """Note that the fault is there now. Each cause is logged once."""
        now = time.monotonic()
        if not self._causes:
            self._relapsed = now - self._last_seen < _RELAPSE_S
        self._last_seen = now
        if cause not in self._causes and len(self._causes) < _MAX_CAUSES:
            self._causes.add(cause)
            note = f" (again; its end is logged after {_RELAPSE_S // 60} minutes without it)" if self._relapsed else ""
            _LOGGER.warning("%s%s", cause, note)

    def clear(self, *details: object) -> None:
        """Note that the fault is not there now. The details fill the placeholders of the recovery text."""
        if self._causes and time.monotonic() - self._last_seen >= (_RELAPSE_S if self._relapsed else self._settle_s):
            self._causes.clear()
            _LOGGER.info(self._recovery, *details)
