"""The keepers of all satellites. They belong to no config entry, so that a debt outlives its detector."""

import asyncio
from contextlib import suppress

from homeassistant.core import HassJob, HomeAssistant
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from .keeper import Keeper
from .store import OriginalsStore

_STOP_TIMEOUT_S = 3.0


class Hub:
    """Hands out keepers, pays what a crash left owing, and opens every gate when Home Assistant stops."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._store = OriginalsStore(hass)
        self.keepers: dict[str, Keeper] = {}
        self.stopping = False

    async def async_start(self) -> None:
        """Take up the stored debts."""
        await self._store.async_load()
        for satellite in self._store.saved:
            self.keeper(satellite).refresh()
        # Shutdown jobs run while the satellites are still connected; the stop event comes too late.
        self._hass.async_add_shutdown_job(HassJob(self._async_stop))

    def keeper(self, satellite: str) -> Keeper:
        """Return the keeper of a pinned satellite."""
        if satellite not in self.keepers:
            self.keepers[satellite] = Keeper(self._hass, satellite, self._store)
        return self.keepers[satellite]

    async def async_refuses_current_run(self) -> bool:
        """Whether the pipeline run that calls this was woken by the TV. One that is not identified never is."""
        # A speech-to-text entity is not told its caller, but a satellite names the run's task after itself.
        task = asyncio.current_task()
        for keeper in self.keepers.values():
            if task and task.get_name() == f"{keeper.satellite.entity_id}_pipeline":
                return await keeper.async_refuses()
        return False

    async def _async_stop(self) -> None:
        self.stopping = True
        await asyncio.gather(*map(self._async_open, self.keepers.values()))

    async def _async_open(self, keeper: Keeper) -> None:
        """Restore, and give the device a moment to confirm: a claim left over could undo a later mute by hand."""
        await keeper.async_act()
        actuator = keeper.actuator
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_TIMEOUT_S):
                while not actuator.ledger.owed(values := actuator.values({})).keys().isdisjoint(values):
                    keeper.passed.clear()
                    await keeper.passed.wait()
        keeper.stop()


DATA_HUB: HassKey[Hub] = HassKey(DOMAIN)
