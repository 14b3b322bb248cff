"""Mutes and unmutes one satellite for all the detectors that gate it."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from homeassistant.components import persistent_notification
from homeassistant.core import HomeAssistant, callback

from ...const import DOMAIN, LOGGER
from ...issues import Issue, as_text
from ..satellite import Satellite
from ..states import GateReason
from .control_writer import ControlWriter
from .policy import MuteLimits, MutePolicy, SatelliteStatus
from .saved_controls import SavedControls
from .timers import TimerWatcher

# A satellite's entities appear one by one when it connects.
_MISSING_AFTER_S = 30.0
# Home Assistant gives all its shutdown jobs 20 s together.
_STOP_TIMEOUT_S = 3.0


@dataclass(frozen=True)
class MuteRequest:
    """What one detector in mute mode asks for. `controls` maps each control to its value while closed."""

    detector_name: str
    playing: bool
    limits: MuteLimits
    controls: Mapping[str, str]


@dataclass(frozen=True)
class MuteInputs:
    """All that a `Muter` needs from outside. `abandoned` means that no detector gates the satellite any more."""

    requests: list[MuteRequest]
    paused: bool
    abandoned: bool


class Muter:
    """Reads the satellite, asks the policy, and has the controls written."""

    def __init__(
        self,
        hass: HomeAssistant,
        satellite: Satellite,
        saved: SavedControls,
        get_inputs: Callable[[], MuteInputs],
        on_reason_changed: Callable[[], None],
    ) -> None:
        self._hass, self._satellite = hass, satellite
        self._get_inputs, self._on_reason_changed = get_inputs, on_reason_changed
        self.writer = ControlWriter(hass, satellite, saved)
        self.policy = MutePolicy()
        self.timers = TimerWatcher(hass, satellite)
        self.reason = GateReason.NO_TV
        self._lock, self._acted = asyncio.Lock(), asyncio.Event()
        self._all_controls_seen_at = time.monotonic()
        self._fault_logged = False

    @callback
    def refresh(self) -> None:
        """Decide now, and act soon: never inside the state change that led here."""
        self._decide()
        if not self._lock.locked():
            self._hass.async_create_task(self.async_act(), f"{DOMAIN} gate", eager_start=False)

    async def async_act(self) -> None:
        """Bring the controls in line with the decision, as far as they can be reached."""
        async with self._lock:
            while await self.writer.async_advance(self._decide(), may_close=not self._satellite.busy):
                pass
            if self.writer.check(self._decide(), abandoned=self._get_inputs().abandoned):
                self.policy.hold_open(GateReason.CONTROL_FAULT)
                self._hass.loop.call_soon(self.refresh)
            self._check_missing()
            self._acted.set()

    async def async_wait_until_restored(self) -> None:
        """Act, and give the device a moment to confirm: a control left held could undo a later mute by hand."""
        await self.async_act()
        with suppress(TimeoutError):
            async with asyncio.timeout(_STOP_TIMEOUT_S):
                while not self.writer.held.unrestored(values := self.writer.values({})).keys().isdisjoint(values):
                    self._acted.clear()
                    await self._acted.wait()

    def _decide(self) -> dict[str, str]:
        """Return the controls to hold closed. It reads other integrations' objects, and opens if that fails."""
        try:
            reason, chosen = self._step()
        except Exception:
            if not self._fault_logged:
                LOGGER.exception("The voice gate of %s failed, and stays open", self._satellite.entity_id)
            reason, chosen, self._fault_logged = GateReason.CONTROL_FAULT, {}, True
        else:
            self._fault_logged = False
        if reason is not self.reason:
            self._notify_too_long(present=reason is GateReason.TOO_LONG)
            self.reason = reason
            self._on_reason_changed()
        return chosen if reason.closed else {}

    def _step(self) -> tuple[GateReason, dict[str, str]]:
        now, inputs = time.monotonic(), self._get_inputs()
        playing = [request for request in inputs.requests if request.playing]
        chosen = _controls_of(playing)
        reachable = not chosen.keys().isdisjoint(self.writer.values(chosen))
        status = SatelliteStatus(
            online=self._satellite.activity is not None,
            busy=self._satellite.busy,
            paused=inputs.paused,
            timer_may_ring=self.timers.may_ring(now),
            has_control=reachable or (self.policy.closed and now - self._all_controls_seen_at < _MISSING_AFTER_S),
        )
        return self.policy.step(now, MuteLimits.most_cautious([each.limits for each in playing]), status), chosen

    def _notify_too_long(self, *, present: bool) -> None:
        notification_id = f"{DOMAIN}_{self._satellite.reference}"
        if not present:
            persistent_notification.async_dismiss(self._hass, notification_id)
            return
        persistent_notification.async_create(
            self._hass,
            f"TV sound went on for longer than the longest closure, so {as_text(self._satellite.name)} has its voice "
            "back until the sound stops. If no TV plays, look at the detector's device page.",
            "The voice gate has opened",
            notification_id,
        )

    def _check_missing(self) -> None:
        now, satellite, requests = time.monotonic(), self._satellite, self._get_inputs().requests
        chosen = _controls_of(requests)
        merely_offline = satellite.activity is None and satellite.entity_id is not None
        if merely_offline or chosen.keys() <= self.writer.values(chosen).keys():
            self._all_controls_seen_at = now
        Issue.CONTROL_MISSING.report(
            self._hass,
            satellite.reference,
            now - self._all_controls_seen_at >= _MISSING_AFTER_S,
            satellite=satellite.name,
            detector=", ".join(request.detector_name for request in requests),
        )


def _controls_of(requests: list[MuteRequest]) -> dict[str, str]:
    return {control: value for request in requests for control, value in request.controls.items()}
