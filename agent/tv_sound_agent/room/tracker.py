"""Gathers, second by second, the evidence that sound comes from a known place."""

import numpy as np

from .. import spectra
from ..features import Floats
from ..signature import BAND_BINS, FIRST_BIN, Signature, likeness
from ..spectra import STRETCHES, TINY
from .profile import Place, Profile

# Log odds. All numbers here were chosen on simulated validation homes.
_MOST_FOR, _MOST_AGAINST = 8.0, 1.0
"""A known place overrules the default detector. An unknown one only makes it more careful."""
_CLEAR, _SURE = 4.0, 5.0
_MOST_RISE, _MOST_FALL = 4.0, 1.0
"""In one second, so that neither one chance match nor talk in a pause of the TV changes the sensor."""
_MOST_DETECTOR = 4.0
"""What a detector counts for beside a place that is clearly heard."""
_PER_LIKENESS = 2.3
"""What one unit of likeness over or under the threshold counts for."""

_MEMORY = 0.87
"""A second's share of the evidence before it. A pause of 5 s leaves enough to hold the sensor on."""
_LEAST_LIKENESS = {1: 2.8, 4: 6.2}
"""By the rows of a signature: a likeness that other places seldom reach."""
_MATCH_SHARE = 0.5
"""Of a place's strength. A chair beside it reaches 0.45, and so does the TV itself under loud talk."""
_FULL_SHARE, _FULL_EVERY_S = 0.8, 10
"""A place that has not been nudged reaches this share of its strength time and again, in the gaps of any talk."""
_FULL_ACTIVITY = 0.4
"""A second with less activity says less against a place."""
_NOISE_ACTIVITY = 0.21
"""A loud fan reaches this by chance. Even at a place that was learned by mistake, steady noise is never the TV."""
_STRETCH_MEMORY = 0.95


class Tracker:
    """Follows one stream."""

    def __init__(self) -> None:
        self._profile, self._rows = Profile(), 0
        self._places: list[Place] = []
        self.evidence = 0.0
        """The log odds that a known place is playing."""
        self.heard: Place | None = None
        """The place that the last second clearly came from."""
        self._since_full_s = _FULL_EVERY_S
        self.in_background = False
        """Whether the sound of late clearly came from a place that the user marked as not the TV."""

    @property
    def sure(self) -> bool:
        """Whether a known place is playing as it always has, so that the networks have nothing to add."""
        return self.evidence > _SURE and self._since_full_s < _FULL_EVERY_S

    def step(self, profile: Profile, signature: Signature | None) -> None:
        """Take the next second."""
        self.evidence *= _MEMORY
        self.heard = None
        if signature:
            if profile is not self._profile or len(signature.ripple) != self._rows:
                self._prepare(profile, len(signature.ripple))
            if self._patterns.size:
                self._weigh(signature)

    def combine(self, logit: float, prior: float = 0.0) -> float:
        """Return the log odds of media, given a detector's and the prior that holds where the place is unknown."""
        if self.in_background and self.evidence < _CLEAR:
            return min(logit, -_MOST_DETECTOR)
        logit += prior * min(max(1 - self.evidence / _CLEAR, 0), 1)
        limit = _MOST_DETECTOR + 2 * max(0.0, _MOST_FOR - 2 * self.evidence)
        return self.evidence + min(max(logit, -limit), limit)

    def _prepare(self, profile: Profile, rows: int) -> None:
        self._profile, self._rows, self.in_background = profile, rows, False
        self._places = [place for place in profile.places if len(place.ripple) == rows]
        backgrounds = [_patterns(ripple) for ripple in profile.backgrounds if len(ripple) == rows]
        patterns = [_patterns(place.ripple) for place in self._places]
        # What a place shares with a background is no sign of it.
        for background, *_ in backgrounds:
            unit = background / (np.linalg.norm(background) + TINY)
            for each in patterns:
                each -= np.outer(np.maximum(each @ unit, 0), unit)
        self._patterns = np.array([*patterns, *backgrounds], np.float32)
        self._running = np.zeros((len(self._patterns), len(STRETCHES)), np.float32)

    def _weigh(self, signature: Signature) -> None:
        patterns = self._patterns.reshape(self._running.size, -1)
        scores = likeness(signature.ripple.ravel(), patterns).reshape(self._running.shape)
        # Earlier seconds choose the stretch. The best of five for this one would favour chance.
        matches = scores[np.arange(len(scores)), self._running.argmax(axis=1)]
        self._running += (1 - _STRETCH_MEMORY) * (scores - self._running)
        least, count = _LEAST_LIKENESS[self._rows], len(self._places)
        self.in_background = bool(self._running[count:].max(initial=0) > 0.5 * least < matches[count:].max(initial=0))
        if not count:
            return
        index = int(matches[:count].argmax())
        place, score = self._places[index], float(matches[index])
        excess = score - max(least, _MATCH_SHARE * place.strength)
        most_fall = _MOST_FALL * min(1, signature.activity / _FULL_ACTIVITY)
        most_rise = _MOST_RISE * (signature.activity > _NOISE_ACTIVITY)
        self.evidence += min(max(_PER_LIKENESS * excess, -most_fall), most_rise)
        self.evidence = min(max(self.evidence, -_MOST_AGAINST), _MOST_FOR)
        if excess > 0 and self.evidence > _CLEAR:
            self.heard = place
        self._since_full_s = 0 if score > _FULL_SHARE * place.strength else self._since_full_s + 1


def _patterns(ripple: Floats) -> Floats:
    """Return (stretches, values). The lowest band's level is left out: its ripple is the pitch of voices."""
    patterns = spectra.stretched(ripple, FIRST_BIN)
    patterns[:, 0, :BAND_BINS] = 0
    return patterns.reshape(len(patterns), -1)
