"""One detector's side of the voice gate: its mode, its demand on the keepers, and what its entities show."""

import time
from collections.abc import Callable, Mapping

from homeassistant.const import ATTR_DEVICE_ID, ATTR_ENTITY_ID, ATTR_NAME, CONF_MODE, Platform
from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.dispatcher import async_dispatcher_connect, async_dispatcher_send
from homeassistant.util.signal_type import SignalType

from ..const import (
    CONF_MAX_CLOSURE_HOURS,
    CONF_SATELLITES,
    CONF_STT_ENGINE,
    DEFAULT_MAX_CLOSURE_HOURS,
    DOMAIN,
    EVENT_GATE_MOVED,
)
from ..contract import Settings, WakeOrigin
from ..coordinator import AgentCoordinator
from ..gate.policy import Demand, Mode, Why
from ..gate.wakes import Outcome
from ..issues import Issue
from .hub import DATA_HUB
from .keeper import Keeper
from .satellite import Satellite

GATE_KEY = "gate"
# How long the detector's score may take to fall after a sound has ended, before the off delay even starts.
_SCORE_LAG_S = 10.0


class DetectorGate:
    """Asks the keepers of one detector's satellites to close while it hears a TV."""

    def __init__(self, coordinator: AgentCoordinator) -> None:
        self._coordinator, self._hass, self._entry = coordinator, coordinator.hass, coordinator.config_entry
        self._hub = self._hass.data[DATA_HUB]
        self._satellites: Mapping[str, Mapping[str, str]] = self._entry.options.get(CONF_SATELLITES, {})
        self._changed = SignalType[()](f"{DOMAIN}_gate_{self._entry.entry_id}")
        self._woke = SignalType[Satellite, Outcome](f"{DOMAIN}_wake_{self._entry.entry_id}")
        self._stopped = False
        self.can_be_smart = CONF_STT_ENGINE in self._entry.options
        self.keepers = [self._hub.keeper(satellite) for satellite in self._satellites]
        self.reasons = dict.fromkeys(self.keepers, Why.AGENT_LOST)

    @property
    def mode(self) -> Mode:
        """The mode. It lives in the entry's options, where the select and the options flow both set it."""
        return Mode(self._entry.options.get(CONF_MODE, Mode.OFF))

    @property
    def playing(self) -> bool:
        """Whether the detector hears a TV and is in a position to act on it."""
        return self._coordinator.data.playing and not self._stopped and not self._hub.stopping

    @property
    def demand(self) -> Demand:
        """The terms on which it closes a gate."""
        hours: float = self._entry.options.get(CONF_MAX_CLOSURE_HOURS, DEFAULT_MAX_CLOSURE_HOURS)
        return Demand(hours * 3600, (self._coordinator.data.settings or Settings()).off_delay_s + _SCORE_LAG_S)

    @property
    def why(self) -> Why:
        """One reason for all its satellites: a closed one's, if there is one."""
        return max(self.reasons.values(), key=lambda why: why.closed)

    @callback
    def start(self) -> None:
        """Join the keepers."""
        for keeper in self.keepers:
            keeper.detectors.append(self)
        self._entry.async_on_unload(self._coordinator.async_add_listener(self._refresh))
        self._refresh()

    async def async_stop(self) -> None:
        """Leave the keepers, and wait until they have restored what they can reach."""
        self._stopped = True
        self._refresh()
        for keeper in self.keepers:
            keeper.detectors.remove(self)
        for keeper in self.keepers:
            await keeper.async_act()

    @callback
    def set_mode(self, mode: Mode) -> None:
        """Change the mode, without a reload."""
        self._hass.config_entries.async_update_entry(
            self._entry, options={**self._entry.options, CONF_MODE: mode.value}
        )
        self._refresh()
        async_dispatcher_send(self._hass, self._changed)

    @callback
    def pause(self, minutes: float) -> None:
        """Give its satellites their voice back for a while, whichever detector has closed them."""
        for keeper in self.keepers:
            keeper.policy.pause(time.monotonic() + minutes * 60)
        self._refresh()

    def subscribe(self, on_change: Callable[[], None]) -> CALLBACK_TYPE:
        """Call back when the mode or a reason changes."""
        return async_dispatcher_connect(self._hass, self._changed, on_change)

    def subscribe_wakes(self, on_wake: Callable[[Satellite, Outcome], None]) -> CALLBACK_TYPE:
        """Call back for each wake while the TV plays."""
        return async_dispatcher_connect(self._hass, self._woke, on_wake)

    def controls(self, satellite: str) -> Mapping[str, str]:
        """Return the controls chosen for a satellite, each with its value while closed."""
        return self._satellites[satellite]

    def record(self, satellite: Satellite, outcome: Outcome) -> None:
        """Pass a wake on to the event and the counters."""
        async_dispatcher_send(self._hass, self._woke, satellite, outcome)

    async def async_who_spoke(self) -> WakeOrigin:
        """Ask the agent."""
        return await self._coordinator.async_who_spoke()

    def on_keeper_changed(self) -> None:
        """Update the reasons, and write each movement to the logbook."""
        before, self.reasons = self.reasons, {keeper: self._reason(keeper) for keeper in self.keepers}
        if before == self.reasons:
            return
        async_dispatcher_send(self._hass, self._changed)
        for keeper, why in self.reasons.items():
            if why.closed != before[keeper].closed:
                self._log_movement(keeper.satellite, why)

    def _reason(self, keeper: Keeper) -> Why:
        if self._stopped or self._hub.stopping:
            return Why.STOPPED
        if self.mode in (Mode.OFF, Mode.OBSERVE):
            return Why.MODE
        if not self.playing:
            return Why.NO_TV if self._coordinator.data.available else Why.AGENT_LOST
        return keeper.why if self.mode is Mode.MUTE else keeper.exemption or Why.SCREENING

    def _log_movement(self, satellite: Satellite, why: Why) -> None:
        registry = er.async_get(self._hass)
        entity_id = registry.async_get_entity_id(Platform.BINARY_SENSOR, DOMAIN, self._coordinator.unique_id(GATE_KEY))
        self._hass.bus.async_fire(
            EVENT_GATE_MOVED,
            {
                ATTR_DEVICE_ID: self._coordinator.device_id,
                ATTR_ENTITY_ID: entity_id,
                ATTR_NAME: satellite.name,
                "satellite": satellite.entity_id,
                "reason": why.value,
            },
        )

    @callback
    def _refresh(self) -> None:
        for keeper in self.keepers:
            keeper.refresh()
        self.on_keeper_changed()

        room, agent_id = self._coordinator.data.room, self._coordinator.agent_id
        # An agent without its microphone reports none, which says nothing about the array.
        microphones = room.microphones if room and not room.can_attribute else 0
        smart = self.mode is Mode.SMART and not self._stopped
        Issue.ONE_MICROPHONE.report(self._hass, agent_id, smart and microphones == 1, agent=self._entry.title)
        Issue.ROOM_NOT_LEARNED.report(self._hass, agent_id, smart and microphones > 1, agent=self._entry.title)
