"""Weighs each second's place beside the general detector's score, and notices when the profile no longer fits."""

import math

import numpy as np

from ..detectors.network import sigmoid
from ..features import Floats
from .bins import STRETCHES
from .profile import Profile
from .signature import SAME_PLACE, Example, correlation, likeness

_MEMORY = 0.85
"""A second's share of the evidence before it. A pause of 5 s leaves enough to hold the sensor on."""
_MOST_EVIDENCE, _CLEAR_EVIDENCE, _MOST_GENERAL = 8.0, 4.0, 5.0
"""Log odds. A place that is clearly heard overrules the general detector."""
_MOST_FALL = 2.5
"""In one second, so that talk in a pause of the TV does not turn the sensor off."""
_DISTINCT_SHARE, _AIDED_SHARE = 0.55, 0.25
"""Of a source's strength, without and with the general detector: a chair heard in the lesson matches a little."""
_FAINT_SHARE, _FAINT_FOR_S = 0.7, 12
"""Of the least threshold. Under loud talk a TV matches faintly, which counts for a while after a distinct match."""
_LIVELY = 0.4
_SURE_GENERAL, _STEADY_SHARE = 0.5, 0.55
_MOVED_AFTER_S, _BACK_AFTER_S = 30, 5


class Tracker:
    """Follows one stream with one profile, which has a source at least."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._leaning = np.zeros((len(profile.sources), len(STRETCHES)), np.float32)
        self._evidence = 0.0
        self._stranger: Floats = np.zeros_like(profile.sources[0].signature)
        self._strange_s = self._known_s = self._trusting_s = 0
        self.moved = False
        """Whether a loudspeaker plays from an unknown place, and no known one has played since."""
        self.heard: int | None = None
        """The index of the source that the last second clearly came from."""

    def step(self, example: Example | None, general: float) -> float:
        """Take the next second, and return the probability of media."""
        self._evidence *= _MEMORY
        self._trusting_s = max(0, self._trusting_s - 1)
        self.heard = None
        if example:
            self._weigh(example)
        evidence = max(self._evidence, 0) if self.moved else self._evidence
        odds = math.log((general + 1e-6) / (1 - general + 1e-6))
        # The score leaves the general one smoothly, and equals it when the place says nothing.
        limit = _MOST_GENERAL + max(0.0, _MOST_EVIDENCE - 2 * abs(evidence))
        return sigmoid(evidence + min(max(odds, -limit), limit))

    def _weigh(self, example: Example) -> None:
        index, score = self._best_match(example)
        source = self._profile.sources[index]
        share = _DISTINCT_SHARE + (_AIDED_SHARE - _DISTINCT_SHARE) * example.general
        distinct, faint = max(source.least_threshold, share * source.strength), _FAINT_SHARE * source.least_threshold
        if score < faint:
            step = max((score - faint) * min(1, example.activity / _LIVELY), -_MOST_FALL)
        else:
            step = score - faint if self._trusting_s else max(score - distinct, 0)
        if step > _CLEAR_EVIDENCE:
            self._evidence = max(self._evidence, 0)
        self._evidence = min(max(self._evidence + step, -_MOST_EVIDENCE), _MOST_EVIDENCE)
        if score > distinct and self._evidence > _CLEAR_EVIDENCE:
            self.heard, self._trusting_s = index, _FAINT_FOR_S
            self._strange_s, self._known_s = 0, self._known_s + 1
            self.moved &= self._known_s < _BACK_AFTER_S
        elif example.audible and self._evidence < 0:
            self._known_s = 0
            self._watch_stranger(example, source.strength)

    def _best_match(self, example: Example) -> tuple[int, float]:
        """Return the index of the source that is most alike, and its likeness."""
        scores = likeness(example.signature.ravel(), self._profile.patterns).reshape(self._leaning.shape)
        # Earlier seconds choose the stretch. The best of five for this one would favour chance.
        chosen = [float(row[stretch]) for row, stretch in zip(scores, self._leaning.argmax(axis=1), strict=True)]
        self._leaning *= 0.95
        self._leaning += scores
        return chosen.index(max(chosen)), max(chosen)

    def _watch_stranger(self, example: Example, strength: float) -> None:
        """Count the seconds that sound like a loudspeaker, and stay at one place as steadily as one."""
        steady = False
        if example.general >= _SURE_GENERAL:
            steady = (
                likeness(example.signature.ravel(), self._stranger.reshape(1, -1)).item() > _STEADY_SHARE * strength
            )
            self._stranger *= 0.9
            self._stranger += example.signature
        self._strange_s = min(max(self._strange_s + (1 if steady else -1), 0), _MOVED_AFTER_S)
        if self._strange_s == _MOVED_AFTER_S and not self.moved:
            self.moved = all(correlation(self._stranger, other) < SAME_PLACE for other in self._profile.backgrounds)
