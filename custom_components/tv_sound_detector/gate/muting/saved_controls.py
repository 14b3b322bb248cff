"""Keeps on disk the user's own value of every control that the gate holds."""

import asyncio
from contextlib import suppress

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store
from homeassistant.util.file import WriteError

from ...const import DOMAIN
from .. import internals

STORAGE_KEY = f"{DOMAIN}.originals"

type _Originals = dict[str, dict[str, str]]


class SavedControls:
    """Satellite -> control -> value. One file for all detectors, since a held control can outlive its entry."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._store = Store[_Originals](hass, 1, STORAGE_KEY, atomic_writes=True)
        self._lock = asyncio.Lock()
        self.originals: _Originals = {}

    async def async_load(self) -> None:
        """Read what is on disk into `originals`."""
        self.originals = await self._store.async_load() or {}

    async def async_save(self, satellite: str, originals: dict[str, str]) -> bool:
        """Store one satellite's values, and return whether they reached the disk."""
        async with self._lock:
            if self.originals.get(satellite, {}).keys() - originals.keys():
                # Home Assistant itself remembers Wyoming's mute, and saves it only every 15 minutes.
                # A crash before that would bring the mute back, with nothing left to say that it was ours.
                await internals.async_save_entity_states(self._hass)
            wanted = {key: values for key, values in (self.originals | {satellite: originals}).items() if values}
            # Before 2027.1 a failed write is only logged, so it is read back either way.
            with suppress(WriteError):
                await self._store.async_save(wanted)
            await self.async_load()
            return self.originals == wanted
