"""The gates of all satellites. They outlive the config entries, so that a removed detector's controls are restored."""

import asyncio

from homeassistant.core import HassJob, HomeAssistant
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from . import internals
from .muting.saved_controls import SavedControls
from .pauses import Pauses
from .satellite_gate import SatelliteGate
from .screening.screener import Screening


class GateRegistry:
    """Hands out gates, restores the controls that a crash left changed, and opens all when Home Assistant stops."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._saved = SavedControls(hass)
        self.pauses = Pauses(hass)
        self.gates: dict[str, SatelliteGate] = {}
        self.stopping = False

    async def async_start(self) -> None:
        """Load what is stored, and start to restore."""
        await self._saved.async_load()
        await self.pauses.async_load()
        for satellite in self._saved.originals:
            self.gate_of(satellite).refresh()
        # Shutdown jobs run while the satellites are still connected; the stop event comes too late.
        self._hass.async_add_shutdown_job(HassJob(self._async_stop))

    def gate_of(self, satellite: str) -> SatelliteGate:
        """Return the gate of a satellite."""
        if satellite not in self.gates:
            self.gates[satellite] = SatelliteGate(self._hass, satellite, self._saved, self.pauses)
        return self.gates[satellite]

    def take_current_screening(self) -> Screening | None:
        """Return the request of the pipeline run that calls this, if it is to be screened."""
        for gate in self.gates.values():
            if internals.is_current_run_of(gate.satellite.entity_id):
                return gate.screener.take_screening()
        return None

    async def _async_stop(self) -> None:
        self.stopping = True
        await asyncio.gather(*(gate.muter.async_wait_until_restored() for gate in self.gates.values()))
        for gate in self.gates.values():
            gate.stop()


DATA_GATES: HassKey[GateRegistry] = HassKey(DOMAIN)
