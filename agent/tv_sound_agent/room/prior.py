"""How likely a loudspeaker at an unknown place is, before its sound is weighed."""

# Log odds. The first is as high as no real talk reaches, and the second as no more than a simulated talker a day does.
_AT_FIRST, _LATER = 2.0, -3.5
_ONCE_ON = -0.5
_FIRST_S, _LATER_S = 25, 50
"""Audible seconds that were not taken for a loudspeaker."""
_ON_AFTER_S, _OFF_LOGIT = 4, -1.0


class Prior:
    """The first sound that an agent ever hears may well be the TV.

    But the longer it listens, the more chances a person has to sound like one for a moment, and once it knows its TV a
    second loudspeaker is rare. From then on only a clear case is taken at once, and a doubtful one waits to be learned.
    """

    def __init__(self) -> None:
        self._live_s = self._on_s = 0

    def logit(self, *, learned: bool) -> float:
        """Return the log odds to add to the default detector's."""
        progress = 1 if learned else min(max((self._live_s - _FIRST_S) / (_LATER_S - _FIRST_S), 0), 1)
        prior = _AT_FIRST + progress * (_LATER - _AT_FIRST)
        return max(prior, _ONCE_ON) if self._on_s >= _ON_AFTER_S else prior

    def step(self, logit: float) -> None:
        """Take the log odds of media that an audible second ended with."""
        if logit > 0:
            self._on_s += 1
        elif logit < _OFF_LOGIT or self._on_s < _ON_AFTER_S:
            self._live_s, self._on_s = self._live_s + 1, 0

    def end_of_sound(self) -> None:
        """Note that what was playing has stopped."""
        self._on_s = 0
