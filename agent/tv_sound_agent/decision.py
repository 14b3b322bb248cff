"""One score a second -> a steady on or off."""

from .contract import Reason, Settings


class Decision:
    """Turns on after `on_delay_s` at or above one threshold, and off after `off_delay_s` below another."""

    def __init__(self) -> None:
        self.playing = False
        self._contrary_s = 0

    def step(self, score: float, settings: Settings) -> Reason:
        """Take the next second's score, and return the reason for the state that follows."""
        if self.playing:
            contrary, delay_s = score < settings.off_threshold, settings.off_delay_s
        else:
            contrary, delay_s = score >= settings.on_threshold, settings.on_delay_s
        self._contrary_s = self._contrary_s + 1 if contrary else 0
        if contrary and self._contrary_s >= delay_s:
            self.playing, self._contrary_s = not self.playing, 0
        if self._contrary_s:
            return Reason.TURNING_OFF if self.playing else Reason.TURNING_ON
        return Reason.MEDIA if self.playing else Reason.NO_MEDIA
