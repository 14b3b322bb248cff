"""Moves one satellite's controls as `HeldControls` says, and tells the user's changes from its own."""

import math
import time
from collections import deque

from homeassistant.core import Context, Event, HomeAssistant, State, callback

from ...entity_refs import entity_id_of, name_of, state_of
from ...issues import Issue
from .. import internals
from ..satellite import Satellite
from . import controls
from .held_controls import CONFIRM_S, HeldControls, Values
from .saved_controls import SavedControls

# A full disk is not tried again at every tick.
_STORE_RETRY_S = 60.0


class ControlWriter:
    """The only writer of a satellite's controls. `chosen` maps the controls that should close to their values."""

    def __init__(self, hass: HomeAssistant, satellite: Satellite, saved: SavedControls) -> None:
        self._hass, self._satellite, self._saved = hass, satellite, saved
        self.held = HeldControls(saved.originals.get(satellite.reference, {}))
        self._contexts: deque[str] = deque(maxlen=16)
        self._returning_until = self._store_failed_at = -math.inf
        self._deletion_reported = False

    def values(self, chosen: Values) -> dict[str, str]:
        """Return the value of each chosen or held control that can be reached."""
        online = self._satellite.activity is not None
        return {
            control: value
            for control in controls.in_order(self._hass, {*chosen, *self.held.originals})
            if (value := controls.value_of(state_of(self._hass, control))) is not None
            and (online or not self._is_optimistic(control))
        }

    def on_connection_changed(self) -> None:
        """Note that the satellite has left or returned: it may have restarted, and lost what was written."""
        self._returning_until = time.monotonic() + CONFIRM_S
        for control in filter(self._is_optimistic, self.held.originals):
            self.held.forget_writes(control)

    def on_control_changed(self, control: str, old: State | None, new: State | None) -> bool:
        """Take a change of a control's state, and return whether it was made by hand."""
        before, value = controls.value_of(old), controls.value_of(new)
        if before == value:
            return False
        if old is None or new is None or before is None or value is None:
            self.held.forget_writes(control)
            return False
        if new.context.id in self._contexts:
            return False
        # An entity keeps a caller's context for some seconds, also for the device's refusal of that call.
        refusal = (
            value == controls.NO_WAKE_WORD
            and new.context.id == old.context.id
            and new.last_changed_timestamp - old.last_changed_timestamp <= CONFIRM_S
        )
        if refusal or not (new.context.user_id or new.context.parent_id):
            if self.held.expects(control, value):
                return False
            away = self._satellite.activity is None or time.monotonic() < self._returning_until
            if refusal or (away and self._is_optimistic(control)):
                self.held.forget_writes(control)
                return False
        self.held.adopt(control, value)
        return True

    @callback
    def on_action(self, event: Event) -> None:
        """Take it as the user's own when someone sets a held control to the value that it has, such as a mute."""
        if event.context.id in self._contexts:
            return
        for control in self.held.originals:
            value = controls.value_set_by(self._hass, event.data, control)
            if value and (value == self.values({}).get(control) or self.held.expects(control, value)):
                self.held.adopt(control, value)

    async def async_advance(self, chosen: Values, *, may_close: bool) -> bool:
        """Make the next write or save, and return whether there was one. States may change meanwhile: decide anew."""
        now, reference = time.monotonic(), self._satellite.reference
        self._check_deleted()
        values = self.values(chosen)
        gated = self._gated(chosen, values)
        self.held.hold(values, gated)
        self.held.release(now, values, gated, self._is_optimistic)

        saved = self._saved.originals.get(reference, {})
        # No control closes before all are saved, so that they close in their order.
        may_close = may_close and gated.keys() & self.held.originals.keys() <= saved.keys()
        writable = {control: value for control, value in values.items() if may_close or control not in gated}
        if write := self.held.next_write(now, writable, gated):
            context = Context()
            self._contexts.append(context.id)
            self._returning_until = -math.inf
            self.held.wrote(now, *write)
            await controls.async_write(self._hass, *write, context)
            return True
        if saved == self.held.originals or now - self._store_failed_at < _STORE_RETRY_S:
            return False
        stored = await self._saved.async_save(reference, self.held.originals)
        self._store_failed_at = -math.inf if stored else now
        Issue.NOT_STORED.report(self._hass, reference, not stored, satellite=self._satellite.name)
        return True

    def check(self, chosen: Values, *, abandoned: bool) -> bool:
        """Raise or clear the repairs for controls that do not follow, and return whether closing has failed.

        `abandoned` means that no detector has this satellite any more, so Home Assistant may not load us again.
        """
        now, reference, values = time.monotonic(), self._satellite.reference, self.values(chosen)
        answered = self.held.answered(now, values, self._gated(chosen, values))

        closing = {control: took for control, took in answered.items() if control in chosen}
        # With two wake words active, the selects show no sign of a device that ignores them.
        selects_closed = any(map(self._is_optimistic, closing)) and not self.held.awaits_answer(now)
        still_listens = selects_closed and internals.has_active_wake_word(self._hass, self._satellite.entity_id)
        failed = still_listens or not all(closing.values())
        if closing or abandoned:
            Issue.NOT_CONFIRMED.report(self._hass, reference, failed, satellite=self._satellite.name)

        due = {control: own for control, own in self.held.unrestored(values).items() if control not in chosen}
        away = [control for control in due if control not in values and entity_id_of(self._hass, control)]
        stuck = [control for control in due if control in answered or (abandoned and control in away)]
        if stuck or not due:
            settings = self._as_list({control: due[control] for control in stuck})
            Issue.NOT_RESTORED.report(
                self._hass, reference, bool(stuck), satellite=self._satellite.name, settings=settings
            )
        unsaved = (chosen.keys() & self.held.originals.keys()) - self._saved.originals.get(reference, {}).keys()
        return failed or bool(unsaved)

    def _check_deleted(self) -> None:
        """Keep the value of a deleted control, which may be added again, until the user confirms the repair."""
        hass, reference = self._hass, self._satellite.reference
        deleted = {control: own for control, own in self.held.originals.items() if not entity_id_of(hass, control)}
        if self._deletion_reported and not Issue.CONTROL_DELETED.is_raised(hass, reference):
            while deleted:
                self.held.drop(deleted.popitem()[0])
        self._deletion_reported = bool(deleted)
        Issue.CONTROL_DELETED.report(hass, reference, bool(deleted), settings=self._as_list(deleted))

    def _as_list(self, values: Values) -> str:
        return "; ".join(f"{name_of(self._hass, control)}: {value}" for control, value in values.items())

    def _gated(self, chosen: Values, values: Values) -> dict[str, str]:
        own = {**values, **self.held.originals}
        return {
            control: controls.gated_value(self._hass, control, value, own.get(control))
            for control, value in chosen.items()
        }

    def _is_optimistic(self, control: str) -> bool:
        return controls.is_optimistic(self._hass, control)
