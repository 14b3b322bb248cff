"""One score a second -> a steady on or off, and whether enough has been heard to tell."""

import math

from .contract import Reason, Settings

SCORE_DIGITS = 7
"""Enough to rank unlikely sounds, and no more than single precision keeps."""
_CLEARLY_OFF_SCORE = 0.01
_CLEARLY_OFF_FOR_S = 8
"""After a start or a gap, the TV is known to be off once the score has been that low for longer than a TV pauses."""
_LONGEST_UNKNOWN_S = 45
"""Few loudspeakers take longer to be recognised at an unknown place."""
_GAP_S = 3
"""This long without a signal is a gap. Noise gates give a second or two of zeros, which is none."""


class Decision:
    """Turns on after `on_delay_s` at or above one threshold, and off after `off_delay_s` below another."""

    def __init__(self) -> None:
        self.playing = self.known = False
        self._contrary_s = self._heard_s = self._clearly_off_s = self._no_signal_s = 0

    def step(self, score: float, settings: Settings, *, no_signal: bool = False) -> Reason:
        """Take the next second's score, which is 0 without a signal, and return the reason for the new state."""
        if self.playing:
            contrary, delay_s = score < settings.off_threshold, settings.off_delay_s
        else:
            contrary, delay_s = score >= settings.on_threshold, settings.on_delay_s
        self._contrary_s = self._contrary_s + 1 if contrary else 0
        if contrary and self._contrary_s >= delay_s:
            self.playing, self._contrary_s = not self.playing, 0
        self._note_what_is_known(score, settings, no_signal=no_signal)
        if self._contrary_s:
            return Reason.TURNING_OFF if self.playing else Reason.TURNING_ON
        return Reason.MEDIA if self.playing else Reason.NO_MEDIA if self.known else Reason.STARTING

    def soonest_change_s(self, settings: Settings) -> int:
        """Return the fewest seconds that it takes to change `playing` or `known`."""
        delay_s = math.ceil(settings.off_delay_s if self.playing else settings.on_delay_s) - self._contrary_s
        return max(1, min(delay_s, _GAP_S - self._no_signal_s)) if self.known else 1

    def _note_what_is_known(self, score: float, settings: Settings, *, no_signal: bool) -> None:
        self._no_signal_s = self._no_signal_s + 1 if no_signal else 0
        self._heard_s += 1
        self._clearly_off_s = self._clearly_off_s + 1 if score < _CLEARLY_OFF_SCORE else 0
        if self._no_signal_s >= _GAP_S:
            self.known, self._heard_s, self._clearly_off_s = False, 0, 0
        waited = self._heard_s >= _LONGEST_UNKNOWN_S + settings.on_delay_s
        self.known |= self.playing or waited or self._clearly_off_s >= _CLEARLY_OFF_FOR_S
