"""Keeps on disk until when each satellite has its voice back."""

from collections.abc import Iterable
from datetime import datetime

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..const import DOMAIN

STORAGE_KEY = f"{DOMAIN}.pauses"


class Pauses:
    """Satellite -> the end of its pause, as a Unix time."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._store = Store[dict[str, float]](hass, 1, STORAGE_KEY)
        self._ends: dict[str, float] = {}

    async def async_load(self) -> None:
        """Read the pauses that were running before a restart."""
        self._ends = await self._store.async_load() or {}

    def end_of(self, satellite: str) -> datetime | None:
        """Return when a satellite's pause ends, or None if it has none."""
        end = dt_util.utc_from_timestamp(self._ends.get(satellite, 0))
        return end if end > dt_util.utcnow() else None

    def start(self, satellites: Iterable[str], seconds: float) -> None:
        """Start a pause in place of any earlier one."""
        now = dt_util.utcnow().timestamp()
        ends = self._ends | dict.fromkeys(satellites, now + seconds)
        self._ends = {satellite: end for satellite, end in ends.items() if end > now}
        self._store.async_delay_save(lambda: self._ends)
