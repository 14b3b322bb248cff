"""Counts the hours in which the sensor and the linked entity agree and disagree, for the diagnostics."""

import time
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.storage import Store

from .const import DOMAIN
from .coordinator import DetectorCoordinator
from .tv_entity import TvEntity

# By the states of the sensor and of the entity.
_CASES = {
    (True, True): "both_on",
    (False, False): "both_off",
    (True, False): "sensor_on_entity_off",
    (False, True): "sensor_off_entity_on",
}
# A crash loses this much at most. The counts are also saved when the entry is unloaded and when Home Assistant stops.
_SAVE_AFTER_S = 3600


def agreement_store(hass: HomeAssistant, entry: ConfigEntry) -> Store[dict[str, Any]]:
    """Return the file that holds an entry's counts."""
    return Store(hass, 1, f"{DOMAIN}.agreement.{entry.entry_id}")


class Agreement:
    """Time in which either side is unknown is left out. Another agent or entity starts the count again."""

    def __init__(self, coordinator: DetectorCoordinator, entity: TvEntity) -> None:
        self._coordinator, self._entity = coordinator, entity
        self._store = agreement_store(coordinator.hass, coordinator.config_entry)
        self._pair = [coordinator.detector_id, entity.reference]
        self._seconds: dict[str, float] = dict.fromkeys(_CASES.values(), 0.0)
        self._case: str | None = None
        self._counted_until = time.monotonic()
        self._save_planned = False

    @property
    def hours(self) -> dict[str, float]:
        """The hours in each case so far."""
        self._count()
        return {case: round(seconds / 3600, 3) for case, seconds in self._seconds.items()}

    async def async_start(self) -> None:
        """Go on from the stored counts, until the entry is unloaded."""
        if (stored := await self._store.async_load()) and stored["pair"] == self._pair:
            self._seconds |= stored["seconds"]
        entry = self._coordinator.config_entry
        entry.async_on_unload(lambda: self._store.async_save(self._data_to_save()))
        entry.async_on_unload(self._coordinator.async_add_listener(self._count))
        self._entity.watch(self._count)

    @callback
    def _count(self) -> None:
        now, sensor, entity = time.monotonic(), self._coordinator.data.playing, self._entity.playing
        if self._case:
            self._seconds[self._case] += now - self._counted_until
            if not self._save_planned:
                self._save_planned = True
                self._store.async_delay_save(self._data_to_save, _SAVE_AFTER_S)
        self._case = None if sensor is None or entity is None else _CASES[sensor, entity]
        self._counted_until = now

    def _data_to_save(self) -> dict[str, Any]:
        self._save_planned = False
        return {"pair": self._pair, "seconds": dict(self._seconds)}
