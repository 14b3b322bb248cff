"""How likely a loudspeaker at an unknown place is, before its sound is weighed."""

import numpy as np

# Log odds. At first, real talk stays 2 short of turning the sensor on. Later, even simulated talk seldom does it.
_AT_FIRST, _STILLNESS = (0.5, 3.3), (0.35, 0.6)
"""For a source that moves, and for one that keeps its place."""
_LATER, _ONCE_ON = -4.5, -0.5
_FIRST_AND_LATER_S = (35, 55)
"""Audible seconds since the start."""
_CLEAR_LOGIT = 8.0
"""A loudspeaker this clear needs no help, and what follows it is not the first sound."""
_ON_AFTER_S, _OFF_LOGIT = 4, -1.0
"""As the sensor's default settings."""


class Prior:
    """The first sound that an agent ever hears may well be the TV.

    But the longer it listens, the more chances a person has to sound like one for a moment, and once it knows its TV a
    second loudspeaker is rare. From then on only a clear case is taken at once, and a doubtful one waits to be learned.
    """

    def __init__(self) -> None:
        self._heard_s = self._on_s = 0

    def logit(self, stillness: float, *, learned: bool) -> float:
        """Return the log odds to add to the default detector's."""
        prior = _LATER
        if not learned and self._heard_s < _FIRST_AND_LATER_S[1]:
            at_first = np.interp(stillness, _STILLNESS, _AT_FIRST)
            prior = float(np.interp(self._heard_s, _FIRST_AND_LATER_S, (at_first, _LATER)))
        return max(prior, _ONCE_ON) if self._on_s >= _ON_AFTER_S else prior

    def step(self, logit: float) -> None:
        """Take the log odds of media that an audible second ended with."""
        self._heard_s += _FIRST_AND_LATER_S[1] if logit > _CLEAR_LOGIT else 1
        if logit > 0:
            self._on_s += 1
        elif logit < _OFF_LOGIT or self._on_s < _ON_AFTER_S:
            self._on_s = 0

    def end_of_sound(self) -> None:
        """Note that what was playing has stopped."""
        self._on_s = 0
