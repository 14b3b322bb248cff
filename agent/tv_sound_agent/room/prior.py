"""How likely a loudspeaker at an unknown place is, before its sound is weighed."""

import numpy as np

_STILLNESS = (0.35, 0.6)
"""The correlations of a source that moves, and of one that keeps its place."""
_EARLY_LOGITS = (0.5, 3.3)
"""The prior for those two just after a start. With it, real talk stays 2 in log odds short of turning the sensor on."""
_LATE_LOGIT = -4.5
"""The prior afterwards. With it, even simulated talk seldom turns the sensor on."""
_WHILE_ON_LOGIT = -0.5
"""The lowest prior while the sensor is on."""
_EARLY_TO_LATE_S = (35, 55)
"""Audible seconds since the start, between which the early prior fades into the late one."""
_CLEAR_LOGIT = 8.0
"""A loudspeaker this clear ends the early prior at once: it does not need it, and any later sound is not the first."""
_ON_AFTER_S = 4
"""The sensor's default on delay."""
_OFF_LOGIT = -1.0
"""About the sensor's default off threshold."""


class Prior:
    """High just after a start in a room with no known place, and low otherwise.

    The first sound that an agent hears may well be the TV. But the longer it listens, the more chances a person has to
    sound like a loudspeaker for a moment, and once it knows its TV another loudspeaker is rare. From then on only a
    clear case turns the sensor on, and a doubtful one stays off until its place is learned.
    """

    def __init__(self) -> None:
        self._heard_s = self._on_s = 0

    def logit(self, stillness: float, *, learned: bool) -> float:
        """Return the log odds to add to the default detector's."""
        prior = _LATE_LOGIT
        if not learned and self._heard_s < _EARLY_TO_LATE_S[1]:
            early = np.interp(stillness, _STILLNESS, _EARLY_LOGITS)
            prior = float(np.interp(self._heard_s, _EARLY_TO_LATE_S, (early, _LATE_LOGIT)))
        return max(prior, _WHILE_ON_LOGIT) if self._on_s >= _ON_AFTER_S else prior

    def step(self, logit: float) -> None:
        """Take the log odds of media that an audible second ended with."""
        self._heard_s += _EARLY_TO_LATE_S[1] if logit > _CLEAR_LOGIT else 1
        if logit > 0:
            self._on_s += 1
        elif logit < _OFF_LOGIT or self._on_s < _ON_AFTER_S:
            self._on_s = 0

    def end_of_sound(self) -> None:
        """Note that what was playing has stopped."""
        self._on_s = 0
