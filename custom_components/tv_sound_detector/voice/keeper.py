"""The gate of one satellite, shared by all the detectors that gate it."""

import asyncio
import time
from collections.abc import Mapping
from datetime import timedelta
from typing import Protocol

from homeassistant.components import persistent_notification
from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers.event import async_track_time_interval

from ..const import DOMAIN, LOGGER
from ..contract import WakeOrigin
from ..gate.policy import Demand, Mode, Policy, Situation, Why
from ..gate.timers import Timers
from ..gate.wakes import Outcome, Wakes
from ..issues import Issue, as_text
from ..registry import entity_id_of, known
from .actuator import Actuator
from .satellite import Satellite
from .store import OriginalsStore

_TICK = timedelta(seconds=1)
# A satellite's entities appear one by one when it connects.
_MISSING_AFTER_S = 30.0


class Detector(Protocol):
    """What a keeper needs of each detector."""

    @property
    def mode(self) -> Mode: ...
    @property
    def playing(self) -> bool: ...
    @property
    def demand(self) -> Demand: ...
    def controls(self, satellite: str) -> Mapping[str, str]: ...
    def record(self, satellite: Satellite, outcome: Outcome) -> None: ...
    def on_keeper_changed(self) -> None: ...
    async def async_who_spoke(self) -> WakeOrigin: ...


class Keeper:
    """Gathers the facts, asks the policy and drives the actuator. It runs while it has a detector or a debt."""

    def __init__(self, hass: HomeAssistant, reference: str, store: OriginalsStore) -> None:
        self._hass = hass
        self.satellite = Satellite(hass, reference)
        self.actuator = Actuator(hass, self.satellite, store)
        self.detectors: list[Detector] = []
        self.policy = Policy()
        self.why = Why.NO_TV
        self.exemption: Why | None = None
        self.passed = asyncio.Event()
        self._timers, self._wakes = Timers(), Wakes(self.satellite.activity)
        self._lock = asyncio.Lock()
        self._watched: dict[str | None, str | None] = {}
        self._unsubscribes: list[CALLBACK_TYPE] = []
        self._complete_at = time.monotonic()

    @callback
    def refresh(self, _now: object = None) -> None:
        """Decide now, and act soon: never inside the state change that led here."""
        if not self._unsubscribes:
            self._wakes = Wakes(self.satellite.activity)
            self._unsubscribes = [
                self._hass.bus.async_listen(EVENT_STATE_CHANGED, self._on_state, self._is_watched),
                async_track_time_interval(self._hass, self.refresh, _TICK, cancel_on_shutdown=True),
            ]
        self._decide()
        if not self._lock.locked():
            self._hass.async_create_task(self.async_act(), f"{DOMAIN} gate", eager_start=False)

    @callback
    def stop(self) -> None:
        """Stop watching."""
        while self._unsubscribes:
            self._unsubscribes.pop()()

    async def async_act(self) -> None:
        """Bring the controls in line with the decision, as far as they can be reached."""
        async with self._lock:
            while await self.actuator.async_advance(self._decide(), may_close=not self.satellite.busy):
                pass
            if self.actuator.check(self._decide(), abandoned=not self.detectors):
                self.policy.give_up(Why.CONTROL_FAULT)
                self._hass.loop.call_soon(self.refresh)
            self._check_missing()
            if not self.detectors and not self.actuator.ledger.originals:
                self.stop()
            self.passed.set()

    async def async_refuses(self) -> bool:
        """Whether the request that the satellite is starting came from the TV."""
        self._decide()
        if not (self._wakes.woken and (detectors := self._playing(Mode.SMART))):
            return False
        spared = self.exemption or self._wakes.is_second_try(time.monotonic())
        answers = [] if spared else await asyncio.gather(*(detector.async_who_spoke() for detector in detectors))
        outcome = self._wakes.judge(time.monotonic(), answers)
        for detector in detectors:
            detector.record(self.satellite, outcome)
        return outcome is Outcome.BLOCKED

    def _playing(self, mode: Mode) -> list[Detector]:
        return [detector for detector in self.detectors if detector.mode is mode and detector.playing]

    def _controls(self, detectors: list[Detector]) -> dict[str, str]:
        reference = self.satellite.reference
        return {control: value for detector in detectors for control, value in detector.controls(reference).items()}

    def _decide(self) -> dict[str, str]:
        """Return the controls to hold closed. None, if the facts cannot be read: they come from others' code."""
        try:
            chosen = self._step()
        except Exception:
            if self.exemption is not Why.CONTROL_FAULT:
                LOGGER.exception("The voice gate of %s failed, and stays open", self.satellite.entity_id)
            self._show(Why.CONTROL_FAULT, Why.CONTROL_FAULT)
            return {}
        return chosen if self.why.closed else {}

    def _step(self) -> dict[str, str]:
        """Step the policy, and return the controls that the detectors want closed."""
        now, satellite, muting = time.monotonic(), self.satellite, self._playing(Mode.MUTE)
        chosen = self._controls(muting)
        controls = (*self._controls(self.detectors), *self.actuator.ledger.originals)
        self._watched = dict.fromkeys((satellite.entity_id, *satellite.players))
        self._watched |= {entity_id_of(self._hass, control): control for control in controls}

        reachable = not chosen.keys().isdisjoint(self.actuator.values(chosen))
        situation = Situation(
            online=satellite.activity is not None,
            busy=satellite.busy,
            timer=self._timers.step(now, satellite.timers),
            has_control=reachable or (self.policy.closed and now - self._complete_at < _MISSING_AFTER_S),
        )
        why = self.policy.step(now, Demand.of_all([detector.demand for detector in muting]), situation)
        self._show(why, self.policy.exemption(now, situation))
        return chosen

    def _show(self, why: Why, exemption: Why | None) -> None:
        if why is Why.TOO_LONG and self.why is not why:
            persistent_notification.async_create(
                self._hass,
                f"TV sound went on for longer than the longest closure, so {as_text(self.satellite.name)} has its "
                "voice back until the sound stops. If no TV plays, teach the detector its room: what the TV sounds "
                "like, and that this is not the TV.",
                "The voice gate has opened",
                f"{DOMAIN}_{self.satellite.reference}",
            )
        if (why, exemption) != (self.why, self.exemption):
            self.why, self.exemption = why, exemption
            for detector in self.detectors:
                detector.on_keeper_changed()

    def _check_missing(self) -> None:
        now, muting = time.monotonic(), [detector for detector in self.detectors if detector.mode is Mode.MUTE]
        chosen = self._controls(muting)
        merely_offline = self.satellite.activity is None and self.satellite.entity_id is not None
        if not muting or merely_offline or (chosen and chosen.keys() <= self.actuator.values(chosen).keys()):
            self._complete_at = now
        missing = now - self._complete_at >= _MISSING_AFTER_S
        Issue.CONTROL_MISSING.report(self._hass, self.satellite.reference, missing, satellite=self.satellite.name)

    @callback
    def _is_watched(self, data: EventStateChangedData) -> bool:
        return data["entity_id"] in self._watched

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        """Runs as the state is written, so that no pass can see a change before it knows who made it."""
        entity_id, old, new = event.data["entity_id"], event.data["old_state"], event.data["new_state"]
        if control := self._watched.get(entity_id):
            if self.actuator.on_control_changed(control, old, new) and self.policy.closed:
                self.policy.give_up(Why.BY_HAND)
        elif entity_id == self.satellite.entity_id:
            if (known(old) is None) != (known(new) is None):
                self.actuator.on_link_changed()
            if self._wakes.follow(time.monotonic(), known(new)):
                for detector in (*self._playing(Mode.OBSERVE), *self._playing(Mode.MUTE)):
                    detector.record(self.satellite, Outcome.OBSERVED)
        self.refresh()
