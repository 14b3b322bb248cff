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
_UNAIDED_SHARE = 0.55
"""Of a source's strength, when nothing else speaks for it: a chair that was heard in the lesson matches a little."""
_LIVELY = 0.4
_SURE_GENERAL = 0.6
_MOVED_AFTER_S, _BACK_AFTER_S = 20, 5


class Tracker:
    """Follows one stream with one profile, which has a source at least."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._leaning = np.zeros((len(profile.sources), len(STRETCHES)), np.float32)
        self._evidence = 0.0
        self._stranger: Floats = np.zeros_like(profile.sources[0].signature)
        self._strange_s = self._known_s = 0
        self.moved = False
        """Whether a loudspeaker plays from an unknown place, and no known one has played since."""
        self.heard: int | None = None
        """The index of the source that the last second clearly came from."""

    def step(self, example: Example | None, general: float) -> float:
        """Take the next second, and return the probability of media."""
        self._evidence *= _MEMORY
        self.heard = None
        if example:
            self._weigh(example)
        evidence = max(self._evidence, 0) if self.moved else self._evidence
        odds = math.log((general + 1e-6) / (1 - general + 1e-6))
        # The score leaves the general one smoothly, and equals it when the place says nothing.
        limit = _MOST_GENERAL + max(0.0, _MOST_EVIDENCE - 2 * abs(evidence))
        return sigmoid(evidence + min(max(odds, -limit), limit))

    def _weigh(self, example: Example) -> None:
        scores = likeness(example.signature.ravel(), self._profile.patterns).reshape(self._leaning.shape)
        # Earlier seconds choose the stretch. The best of five for this one would favour chance.
        chosen = self._leaning.argmax(axis=1).tolist()
        self._leaning *= 0.95
        self._leaning += scores
        unaided = _UNAIDED_SHARE * (1 - example.general) * (self._evidence < _CLEAR_EVIDENCE)
        margins = [
            float(scores[index, chosen[index]]) - max(source.threshold, unaided * source.strength)
            for index, source in enumerate(self._profile.sources)
        ]
        margin = max(margins)
        if margin > _CLEAR_EVIDENCE:
            self._evidence = max(self._evidence, 0)
        self._evidence += margin if margin > 0 else max(margin * min(1, example.activity / _LIVELY), -_MOST_FALL)
        self._evidence = min(max(self._evidence, -_MOST_EVIDENCE), _MOST_EVIDENCE)
        if margin > 0 and self._evidence > _CLEAR_EVIDENCE:
            self.heard = margins.index(margin)
            self._strange_s, self._known_s = 0, self._known_s + 1
            self.moved &= self._known_s < _BACK_AFTER_S
        elif example.audible and self._evidence < 0:
            self._known_s = 0
            self._watch_stranger(example)

    def _watch_stranger(self, example: Example) -> None:
        """Count the seconds that sound like a loudspeaker and stay at one place."""
        if example.general < _SURE_GENERAL:
            self._strange_s = max(0, self._strange_s - 1)
            return
        if not self._strange_s:
            self._stranger[:] = 0
        steady = likeness(example.signature.ravel(), self._stranger.reshape(1, -1)).item() > 2
        self._stranger *= 0.95
        self._stranger += example.signature
        self._strange_s = min(self._strange_s + (steady or not self._strange_s), _MOVED_AFTER_S)
        if self._strange_s == _MOVED_AFTER_S and not self.moved:
            self.moved = all(correlation(self._stranger, other) < SAME_PLACE for other in self._profile.backgrounds)
