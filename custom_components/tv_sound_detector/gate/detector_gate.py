"""One detector's side of the voice gate: its mode, what it asks of its satellites, and what its entities show."""

from collections.abc import Callable, Mapping
from datetime import datetime

from homeassistant.const import ATTR_DEVICE_ID, ATTR_ENTITY_ID, ATTR_NAME, CONF_MODE, Platform
from homeassistant.core import CALLBACK_TYPE, HassJob, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect, async_dispatcher_send
from homeassistant.util.signal_type import SignalType

from ..agent import AgentCoordinator
from ..const import CONF_MAX_CLOSURE_HOURS, CONF_SATELLITES, DEFAULT_MAX_CLOSURE_HOURS, DOMAIN, EVENT_GATE_MOVED
from ..contract import Settings
from ..coordinator import DetectorCoordinator
from ..hints import OwnSoundHint
from ..issues import Issue
from .gate_registry import DATA_GATES
from .muting.muter import MuteRequest
from .muting.policy import MuteLimits
from .satellite import Satellite
from .satellite_gate import SatelliteGate
from .screening.assistants import AssistantRouter
from .states import GateReason, Mode, Wake

GATE_KEY = "gate"
# How long the detector's score may take to fall after a sound has ended, before the off delay even starts.
_SCORE_LAG_S = 10.0


class DetectorGate:
    """Asks the gates of one detector's satellites to close while the TV plays."""

    def __init__(self, coordinator: DetectorCoordinator) -> None:
        self._coordinator, self._hass, self._entry = coordinator, coordinator.hass, coordinator.config_entry
        self._registry = self._hass.data[DATA_GATES]
        self._changed = SignalType[()](f"{DOMAIN}_gate_{self._entry.entry_id}")
        self._woke = SignalType[Wake](f"{DOMAIN}_wake_{self._entry.entry_id}")
        self._stopped = False
        self.agent = coordinator if isinstance(coordinator, AgentCoordinator) else None
        self.controls: Mapping[str, Mapping[str, str]] = self._entry.options.get(CONF_SATELLITES, {})
        """Satellite -> control -> its value while closed."""
        self.satellite_gates = [self._registry.gate_of(satellite) for satellite in self.controls]
        self.router = AssistantRouter(coordinator, self._screened_satellites)
        self.reasons = {gate: self._reason_for(gate) for gate in self.satellite_gates}
        self.pause_ends: datetime | None = None
        self._own_sound = OwnSoundHint(self.agent) if self.agent else None

    @property
    def mode(self) -> Mode:
        """The mode. It lives in the entry's options, where the select and the options flow both set it."""
        return Mode(self._entry.options.get(CONF_MODE, Mode.OFF))

    @property
    def playing(self) -> bool:
        """Whether the TV plays, and the detector is in a position to act on that."""
        data = self._coordinator.data
        return bool(data.playing) and not data.outdated and not self._stopping

    @property
    def reason(self) -> GateReason:
        """One reason for all its satellites: that of an open one, if there is one."""
        return min(self.reasons.values(), key=lambda reason: reason.closed)

    @callback
    def start(self) -> None:
        """Join the gates of the satellites."""
        for gate in self.satellite_gates:
            gate.detectors.append(self)
        self._entry.async_on_unload(self._coordinator.async_add_listener(self._refresh))
        self._entry.async_on_unload(self._hass.async_add_shutdown_job(HassJob(self.router.async_stop)))
        self._refresh()

    async def async_stop(self) -> None:
        """Leave the gates, and wait until they have restored what they can reach."""
        self._stopped = True
        self._refresh()
        for gate in self.satellite_gates:
            gate.detectors.remove(self)
        await self.router.async_stop()
        for gate in self.satellite_gates:
            await gate.muter.async_act()

    async def async_set_mode(self, mode: Mode) -> None:
        """Change the mode, without a reload."""
        options = {**self._entry.options, CONF_MODE: mode.value}
        self._hass.config_entries.async_update_entry(self._entry, options=options)
        await self.router.async_update()
        self._refresh()
        async_dispatcher_send(self._hass, self._changed)

    @callback
    def pause(self, minutes: float) -> None:
        """Give its satellites their voice back for a while, whichever detector has closed them. Zero ends a pause."""
        self._registry.pauses.start(self.controls, minutes * 60)
        if not minutes:
            for gate in self.satellite_gates:
                gate.muter.timers.assume_stopped()
                gate.muter.policy.skip_rest()
        self._refresh()

    def subscribe(self, on_change: Callable[[], None]) -> CALLBACK_TYPE:
        """Call back when the mode, a reason or the pause changes."""
        return async_dispatcher_connect(self._hass, self._changed, on_change)

    def subscribe_wakes(self, on_wake: Callable[[Wake], None]) -> CALLBACK_TYPE:
        """Call back for each wake while the TV plays."""
        return async_dispatcher_connect(self._hass, self._woke, on_wake)

    def mute_request(self, satellite: str) -> MuteRequest | None:
        """Return what it asks of a satellite's muter, if anything."""
        if self.mode is not Mode.MUTE or not self.controls[satellite]:
            return None
        hours: float = self._entry.options.get(CONF_MAX_CLOSURE_HOURS, DEFAULT_MAX_CLOSURE_HOURS)
        tail_s = (self._coordinator.data.settings or Settings()).off_delay_s + _SCORE_LAG_S
        limits = MuteLimits(hours * 3600, tail_s)
        return MuteRequest(self._coordinator.device_name, self.playing, limits, self.controls[satellite])

    def record(self, wake: Wake) -> None:
        """Pass a wake on to the event and the counters."""
        async_dispatcher_send(self._hass, self._woke, wake)

    def update(self) -> None:
        """Work out the reasons again, and write each movement to the logbook."""
        if self._own_sound:
            self._own_sound.update(any(gate.satellite.making_sound for gate in self.satellite_gates))
        reasons = {gate: self._reason_for(gate) for gate in self.satellite_gates}
        pause_ends = max(filter(None, map(self._registry.pauses.end_of, self.controls)), default=None)
        if (reasons, pause_ends) == (self.reasons, self.pause_ends):
            return
        before, self.reasons, self.pause_ends = self.reasons, reasons, pause_ends
        async_dispatcher_send(self._hass, self._changed)
        for gate, reason in reasons.items():
            if reason.closed != before[gate].closed:
                self._log_movement(gate.satellite, reason)

    @property
    def _stopping(self) -> bool:
        return self._stopped or self._registry.stopping

    def _screened_satellites(self) -> list[Satellite]:
        return [gate.satellite for gate in self.satellite_gates if self.mode is Mode.SMART]

    def _reason_for(self, gate: SatelliteGate) -> GateReason:
        data, satellite, smart = self._coordinator.data, gate.satellite, self.mode is Mode.SMART
        reasons_to_be_open = {
            GateReason.STOPPED: self._stopping,
            GateReason.MODE: self.mode in (Mode.OFF, Mode.OBSERVE),
            GateReason.PAUSED: gate.paused,
            GateReason.AGENT_LOST if self.agent else GateReason.TV_ENTITY_LOST: not data.available,
            GateReason.AGENT_OUTDATED: data.outdated,
            GateReason.STARTING: data.playing is None,
            GateReason.ONE_MICROPHONE: smart and data.has_one_microphone,
            GateReason.ROOM_NOT_LEARNED: smart and not data.can_screen,
            GateReason.NO_TV: not data.playing,
            GateReason.OFFLINE: satellite.activity is None,
            GateReason.NOT_IN_ASSISTANT: smart and not self.router.screens(satellite),
            GateReason.NEVER_MUTED: not smart and not self.controls[satellite.reference],
        }
        otherwise = GateReason.SCREENING if smart else gate.muter.reason
        return next((reason for reason, present in reasons_to_be_open.items() if present), otherwise)

    def _log_movement(self, satellite: Satellite, reason: GateReason) -> None:
        self._hass.bus.async_fire(
            EVENT_GATE_MOVED,
            {
                ATTR_DEVICE_ID: self._coordinator.device_id,
                ATTR_ENTITY_ID: self._coordinator.entity_id(Platform.BINARY_SENSOR, GATE_KEY),
                ATTR_NAME: satellite.name,
                "satellite": satellite.entity_id,
                "reason": reason.value,
            },
        )

    @callback
    def _refresh(self) -> None:
        for gate in self.satellite_gates:
            gate.refresh()
        coordinator, smart = self._coordinator, self.mode is Mode.SMART and not self._stopped
        present = smart and coordinator.data.has_one_microphone
        Issue.ONE_MICROPHONE.report(self._hass, coordinator.detector_id, present, agent=coordinator.device_name)
