"""Gathers, second by second, the evidence that sound comes from a known place."""

import numpy as np

from .. import spectra
from ..features import Floats
from ..signature import BAND_BINS, FIRST_BIN, Signature, match_score
from ..spectra import FREQUENCY_SCALES, TINY
from .profile import Place, Profile

# All numbers here were chosen on simulated validation homes. The evidence is in log odds.
_MAX_EVIDENCE = 8.0
"""Enough for a known place to overrule the default detector."""
_MIN_EVIDENCE = -1.0
"""An unknown place only makes that detector more careful."""
_CLEAR = 4.0
"""The evidence above which a place counts as heard."""
_SURE = 5.0
"""The evidence above which the networks need not run."""
_MAX_RISE = 4.0
"""Of the evidence in one second, so that one chance match does not turn the sensor on."""
_MAX_FALL = 1.0
"""Of the evidence in one second, so that talk in a pause of the TV does not turn the sensor off."""
_MAX_DETECTOR = 4.0
"""The limit on a detector's log odds while a place is clearly heard."""
_EVIDENCE_PER_SCORE = 2.3
"""The evidence for each unit of `match_score` over or under the threshold."""

_MEMORY = 0.87
"""The decay of the evidence per second. A pause of 5 s leaves enough to hold the sensor on."""
_MIN_SCORE = {1: 2.8, 4: 6.2}
"""For a signature of 1 row (one microphone) and of 4 (two): a `match_score` that other places seldom reach."""
_MATCH_SHARE = 0.5
"""The threshold, as a share of a place's strength. A person beside it reaches 0.45, as does the TV under loud talk."""
_FULL_SHARE = 0.8
"""A place that has not been nudged often reaches this share of its strength, even in the gaps of talk."""
_FULL_EVERY_S = 10
"""If it has not reached that for this long, the networks run again."""
_HOLD_FACTOR, _HOLD_S = {1: 1.0, 4: 0.65}, 20
"""The factor on the threshold, and for how long after a full share, so that talk over the TV leaves the sensor on.
No person reaches the full share, so none can keep this up. With one microphone, chance would."""
_HOLD_ABOVE = 3.0
"""What is left of the evidence when silence has turned the sensor off. The lower threshold never turns it on again."""
_FULL_ACTIVITY = 0.4
"""A second with less activity says less against a place."""
_NOISE_ACTIVITY = 0.21
"""A loud fan reaches this by chance. Even at a place that was learned by mistake, steady noise is never the TV."""
_SCALE_MEMORY = 0.95
"""The decay per second of the running scores that choose among the `FREQUENCY_SCALES`."""


class PlaceTracker:
    """Compares each signature of one stream with the places and the backgrounds of a profile."""

    def __init__(self) -> None:
        self._profile, self._rows = Profile(), 0
        self._places: list[Place] = []
        self.evidence = 0.0
        """The log odds that a known place is playing."""
        self.heard: Place | None = None
        """The place that the last second clearly came from."""
        self._since_full_s, self._held_for_s = _FULL_EVERY_S, 0
        self.in_background = False
        """Whether the recent sound clearly came from a place that the user marked as not the TV."""

    @property
    def sure(self) -> bool:
        """Whether a known place is playing as it always has, so that the networks have nothing to add."""
        return self.evidence > _SURE and self._since_full_s < _FULL_EVERY_S

    def step(self, profile: Profile, signature: Signature | None) -> None:
        """Take the next second."""
        self.evidence *= _MEMORY
        self._held_for_s -= 1
        self.heard = None
        if signature:
            if profile is not self._profile or len(signature.ripple) != self._rows:
                self._prepare(profile, len(signature.ripple))
            if self._patterns.size:
                self._weigh(signature)

    def skip(self) -> None:
        """Let a second pass in which the evidence stays as it is."""
        self._held_for_s -= 1

    def combine(self, logit: float, prior: float = 0.0) -> float:
        """Return the log odds of media, given a detector's and the prior that holds where the place is unknown."""
        if self.in_background and self.evidence < _CLEAR:
            return min(logit, -_MAX_DETECTOR)
        logit += prior * min(max(1 - self.evidence / _CLEAR, 0), 1)
        limit = _MAX_DETECTOR + 2 * max(0.0, _MAX_EVIDENCE - 2 * self.evidence)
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
        self._running = np.zeros((len(self._patterns), len(FREQUENCY_SCALES)), np.float32)

    def _weigh(self, signature: Signature) -> None:
        patterns = self._patterns.reshape(self._running.size, -1)
        scores = match_score(signature.ripple.ravel(), patterns).reshape(self._running.shape)
        # Earlier seconds choose the frequency scale. The best of five for this one would favour chance.
        matches = scores[np.arange(len(scores)), self._running.argmax(axis=1)]
        self._running += (1 - _SCALE_MEMORY) * (scores - self._running)
        least, count = _MIN_SCORE[self._rows], len(self._places)
        background = min(self._running[count:].max(initial=0), matches[count:].max(initial=0))
        self.in_background = bool(background > 0.5 * least)
        if not count:
            return
        index = int(matches[:count].argmax())
        place, score = self._places[index], float(matches[index])
        held = self.evidence > _HOLD_ABOVE and self._held_for_s > 0
        excess = score - max(least, _MATCH_SHARE * place.strength) * (_HOLD_FACTOR[self._rows] if held else 1)
        max_fall = _MAX_FALL * min(1, signature.activity / _FULL_ACTIVITY)
        max_rise = _MAX_RISE * (signature.activity > _NOISE_ACTIVITY)
        self.evidence += min(max(_EVIDENCE_PER_SCORE * excess, -max_fall), max_rise)
        self.evidence = min(max(self.evidence, _MIN_EVIDENCE), _MAX_EVIDENCE)
        if excess > 0 and self.evidence > _CLEAR:
            self.heard = place
        self._since_full_s += 1
        if score > _FULL_SHARE * place.strength:
            self._since_full_s, self._held_for_s = 0, _HOLD_S


def _patterns(ripple: Floats) -> Floats:
    """Return (frequency scales, values). The lowest band's level is left out: its ripple is the pitch of voices."""
    patterns = spectra.at_each_scale(ripple, FIRST_BIN)
    patterns[:, 0, :BAND_BINS] = 0
    return patterns.reshape(len(patterns), -1)
