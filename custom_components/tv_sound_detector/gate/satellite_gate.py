"""The gate of one satellite, shared by all the detectors that gate it."""

from datetime import timedelta
from typing import TYPE_CHECKING

from homeassistant.const import EVENT_CALL_SERVICE, EVENT_STATE_CHANGED
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers.event import async_track_time_interval

from ..entity_refs import entity_id_of, known_value
from .muting.muter import MuteInputs, Muter
from .muting.saved_controls import SavedControls
from .pauses import Pauses
from .satellite import Satellite
from .screening.screener import Screener
from .states import GateReason, Mode

if TYPE_CHECKING:
    from .detector_gate import DetectorGate

_TICK = timedelta(seconds=1)


class SatelliteGate:
    """Watches a satellite for its muter and its screener, while it has a detector or a control to restore."""

    def __init__(self, hass: HomeAssistant, reference: str, saved: SavedControls, pauses: Pauses) -> None:
        self._hass, self._pauses = hass, pauses
        self.satellite = Satellite(hass, reference)
        self.detectors: list[DetectorGate] = []
        self.muter = Muter(hass, self.satellite, saved, self._mute_inputs, self._update_detectors)
        self.screener = Screener(hass, self.satellite)
        # Entity id -> the control that it is, or None for the satellite and its players.
        self._watched: dict[str | None, str | None] = {}
        self._unsubscribes: list[CALLBACK_TYPE] = []

    @property
    def paused(self) -> bool:
        """Whether the user has given the voice back for a while."""
        return self._pauses.end_of(self.satellite.reference) is not None

    @callback
    def refresh(self, _now: object = None) -> None:
        """Look at everything again."""
        reference, held = self.satellite.reference, self.muter.writer.held.originals
        if not self.detectors and not held:
            self.stop()
        elif not self._unsubscribes:
            self._unsubscribes = [
                self._hass.bus.async_listen(EVENT_STATE_CHANGED, self._on_state, self._is_watched),
                self._hass.bus.async_listen(EVENT_CALL_SERVICE, self.muter.writer.on_action),
                async_track_time_interval(self._hass, self.refresh, _TICK, cancel_on_shutdown=True),
            ]
        controls = [*held, *(control for detector in self.detectors for control in detector.controls[reference])]
        self._watched = dict.fromkeys((self.satellite.entity_id, *self.satellite.players))
        self._watched |= {entity_id_of(self._hass, control): control for control in controls}
        self.muter.refresh()
        self._update_detectors()

    @callback
    def stop(self) -> None:
        """Stop watching."""
        while self._unsubscribes:
            self._unsubscribes.pop()()

    def _mute_inputs(self) -> MuteInputs:
        requests = (detector.mute_request(self.satellite.reference) for detector in self.detectors)
        return MuteInputs([request for request in requests if request], self.paused, abandoned=not self.detectors)

    def _update_detectors(self) -> None:
        for detector in self.detectors:
            detector.update()

    @callback
    def _is_watched(self, data: EventStateChangedData) -> bool:
        return data["entity_id"] in self._watched

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        """Runs as the state is written, so that the muter never sees a change before it knows who made it."""
        entity_id, old, new = event.data["entity_id"], event.data["old_state"], event.data["new_state"]
        if control := self._watched.get(entity_id):
            if self.muter.writer.on_control_changed(control, old, new) and self.muter.policy.closed:
                self.muter.policy.hold_open(GateReason.BY_HAND)
        elif entity_id == self.satellite.entity_id and known_value(old) != known_value(new):
            if known_value(old) is None or known_value(new) is None:
                self.muter.writer.on_connection_changed()
            hearing_tv = [each for each in self.detectors if each.playing and each.mode is not Mode.OFF]
            self.screener.on_activity(known_value(old), known_value(new), hearing_tv, paused=self.paused)
        self.refresh()
