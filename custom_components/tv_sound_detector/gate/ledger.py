"""What the gate owes one satellite, and the writes that close its controls or pay that back.

Controls are named by opaque strings, and so are their values. `values` holds the controls that can be reached now.
`gated` holds the value that each control should have while closed, and is empty when the gate is open.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

CONFIRM_S = 5.0
LONGEST_RETRY_S = 600.0
# Longer than it takes Home Assistant to notice that a satellite has lost power.
PROBATION_S = 180.0

type Values = Mapping[str, str]


@dataclass
class _Claim:
    original: str
    written: str | None = None
    written_at: float = -math.inf
    attempts: int = 0
    restored_at: float | None = None


class Ledger:
    """Holds the user's own value of each control from before it is touched until it is surely back."""

    def __init__(self, originals: Values) -> None:
        self._claims = {control: _Claim(original) for control, original in originals.items()}

    @property
    def originals(self) -> dict[str, str]:
        """The user's own values. Store them before any closing write."""
        return {control: claim.original for control, claim in self._claims.items()}

    def claim(self, values: Values, gated: Values) -> None:
        """Note the value of each control that must move. One that the user has closed already is left alone."""
        for control, value in gated.items():
            if control in values and values[control] != value:
                self._claims.setdefault(control, _Claim(values[control]))

    def next_write(self, now: float, values: Values, gated: Values) -> tuple[str, str] | None:
        """Return a control and the value that is due to be written to it."""
        # ESPHome copies a lone second wake word into an empty first select: empty it last, and fill it first.
        for control in [*reversed(list(gated)), *(control for control in self._claims if control not in gated)]:
            if (claim := self._claims.get(control)) is None or control not in values:
                continue
            target = gated.get(control, claim.original)
            # Closing is tried once. Opening is tried for ever.
            wait_s = math.inf if control in gated else min(LONGEST_RETRY_S, CONFIRM_S * 2 ** min(claim.attempts, 10))
            if values[control] != target and (claim.written != target or now - claim.written_at >= wait_s):
                return control, target
        return None

    def wrote(self, now: float, control: str, value: str) -> None:
        """Note a write as it is sent."""
        claim = self._claims[control]
        claim.attempts = claim.attempts + 1 if claim.written == value else 1
        claim.written, claim.written_at, claim.restored_at = value, now, None

    def expects(self, control: str, value: str) -> bool:
        """Whether a value is the one last written, so that its arrival is no change by hand."""
        return control in self._claims and self._claims[control].written == value

    def adopt(self, control: str, value: str) -> None:
        """Take a change by hand as the user's own value from now on."""
        if control in self._claims:
            self._claims[control] = _Claim(value)

    def forget_writes(self, control: str) -> None:
        """Start afresh with a control that went away, or that its device has reset."""
        if control in self._claims:
            self.adopt(control, self._claims[control].original)

    def drop(self, control: str) -> None:
        """Forget a control that no longer exists."""
        self._claims.pop(control, None)

    def awaits_answer(self, now: float) -> bool:
        """Whether any write is too recent to be judged."""
        return any(now - claim.written_at < CONFIRM_S for claim in self._claims.values())

    def answered(self, now: float, values: Values, gated: Values) -> dict[str, bool]:
        """Return whether each control took its write, for those that have had the time to."""
        return {
            control: values[control] == claim.written
            for control, claim in self._claims.items()
            if control in values
            and claim.written == gated.get(control, claim.original)
            and (claim.attempts > 1 or now - claim.written_at >= CONFIRM_S)
        }

    def owed(self, values: Values) -> dict[str, str]:
        """Return the user's values that are not seen to be in place."""
        return {control: original for control, original in self.originals.items() if values.get(control) != original}

    def release(self, now: float, values: Values, gated: Values, optimistic: Callable[[str], bool]) -> None:
        """End the claims whose controls are surely back.

        An optimistic control shows a value that its device may never have got, and a closing write that was not
        answered may still land. Those stay on probation. Others end at once: the next mute there is the user's own.
        """
        for control, claim in list(self._claims.items()):
            if control in gated or values.get(control) != claim.original:
                claim.restored_at = None
                continue
            if claim.restored_at is None:
                claim.restored_at = now
            doubtful = optimistic(control) or claim.written not in (None, claim.original)
            if not doubtful or now - claim.restored_at >= PROBATION_S:
                del self._claims[control]
