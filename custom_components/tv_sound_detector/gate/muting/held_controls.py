"""The controls that the gate holds on one satellite, and the writes that close or restore them.

Plain Python, in which time is an argument, and controls and their values are opaque strings. `values` holds the
controls that can be reached now, the first wake word first. `gated` holds the value that each control should have while
closed, and is empty when the gate is open.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# A satellite on the home network answers a write in well under a second.
CONFIRM_S = 5.0
# The wait before a failed restore is tried again doubles up to this.
LONGEST_RETRY_S = 600.0
# Longer than it takes Home Assistant to notice that a satellite has lost power.
WATCH_AFTER_RESTORE_S = 180.0

type Values = Mapping[str, str]


@dataclass
class _HeldControl:
    original: str
    written: str | None = None
    written_at: float = -math.inf
    attempts: int = 0
    restored_at: float | None = None


class HeldControls:
    """Keeps the user's own value of each control from before it is touched until it is surely back."""

    def __init__(self, originals: Values) -> None:
        self._controls = {control: _HeldControl(original) for control, original in originals.items()}

    @property
    def originals(self) -> dict[str, str]:
        """The user's own values. Store them before any closing write."""
        return {control: held.original for control, held in self._controls.items()}

    def hold(self, values: Values, gated: Values) -> None:
        """Note the value of each control that must move. One that the user has closed already is left alone."""
        for control, value in gated.items():
            if control in values and values[control] != value:
                self._controls.setdefault(control, _HeldControl(values[control]))

    def next_write(self, now: float, values: Values, gated: Values) -> tuple[str, str] | None:
        """Return a control and the value that is due to be written to it."""
        # ESPHome copies a lone second wake word into an empty first select: empty it last, and fill it first.
        closing = [control for control in reversed(list(values)) if control in gated]
        for control in [*closing, *(control for control in values if control not in gated)]:
            if (held := self._controls.get(control)) is None:
                continue
            target = gated.get(control, held.original)
            # Closing is tried once. Opening is retried until it works.
            wait_s = math.inf if control in gated else min(LONGEST_RETRY_S, CONFIRM_S * 2 ** min(held.attempts, 10))
            if values[control] != target and (held.written != target or now - held.written_at >= wait_s):
                return control, target
        return None

    def wrote(self, now: float, control: str, value: str) -> None:
        """Note a write as it is sent."""
        held = self._controls[control]
        held.attempts = held.attempts + 1 if held.written == value else 1
        held.written, held.written_at, held.restored_at = value, now, None

    def expects(self, control: str, value: str) -> bool:
        """Whether a value is the one last written, so that its arrival is no change by hand."""
        return control in self._controls and self._controls[control].written == value

    def adopt(self, control: str, value: str) -> None:
        """Take a change by hand as the user's own value from now on."""
        if control in self._controls:
            self._controls[control] = _HeldControl(value)

    def forget_writes(self, control: str) -> None:
        """Start afresh with a control that went away, or that its device has reset."""
        if control in self._controls:
            self.adopt(control, self._controls[control].original)

    def drop(self, control: str) -> None:
        """Forget a control that no longer exists."""
        self._controls.pop(control, None)

    def awaits_answer(self, now: float) -> bool:
        """Whether any write is too recent to be judged."""
        return any(now - held.written_at < CONFIRM_S for held in self._controls.values())

    def answered(self, now: float, values: Values, gated: Values) -> dict[str, bool]:
        """Return whether each control took its write, for those that have had the time to."""
        return {
            control: values[control] == held.written
            for control, held in self._controls.items()
            if control in values
            and held.written == gated.get(control, held.original)
            and (held.attempts > 1 or now - held.written_at >= CONFIRM_S)
        }

    def unrestored(self, values: Values) -> dict[str, str]:
        """Return the user's values that are not seen to be in place."""
        return {control: original for control, original in self.originals.items() if values.get(control) != original}

    def release(self, now: float, values: Values, gated: Values, optimistic: Callable[[str], bool]) -> None:
        """Stop holding the controls that are surely back.

        An optimistic control shows a value that its device may never have got, and a closing write that was not
        answered may still land. Those are watched for a while. Others are released at once, so that a later
        mute counts as the user's own.
        """
        for control, held in list(self._controls.items()):
            if control in gated or values.get(control) != held.original:
                held.restored_at = None
                continue
            if held.restored_at is None:
                held.restored_at = now
            doubtful = optimistic(control) or held.written not in (None, held.original)
            if not doubtful or now - held.restored_at >= WATCH_AFTER_RESTORE_S:
                del self._controls[control]
