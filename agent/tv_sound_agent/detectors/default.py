"""The default detector: timbre and stillness, weighed over time, plus the log odds of two models that use YAMNet."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..features import Second
from ..signature import Signature
from . import timbre
from .network import Network, sigmoid
from .stillness import Stillness
from .svm import YamnetTv
from .yamnet import Yamnet
from .yamnet_lstm import YamnetLstm

ENCODER, HEAD = "default-encoder", "default-head"

# The weights of the sum, chosen on simulated validation homes and on real recordings.
_TIMBRE_MEMORY = 0.92
"""The decay per second of a running mean of the encoder's log odds, which is added to the head's output. The head
alone trusts timbre too little, since it learns from simulated people, who sound more like a loudspeaker."""
_TIMBRE_PRIOR_WEIGHT = 0.3
"""Added to that mean's total weight, so that the mean stays near 0 until some sound has been heard."""
_OPINION_WEIGHT = 0.3
"""The factor on the log odds of `yamnet-lstm` and of `yamnet-tv`."""
_WITHOUT_YAMNET_LOGIT = -0.8
"""Log odds to add when there is no YAMNet: about what its models add for a person, so that false alarms stay rare."""
_RULED_OUT_LOGIT = -4.0
"""Log odds at which the head rules out media. The other terms are slower, and cannot then raise the sum."""
_STOPPED_S = 3
"""After this much silence, the added terms can only lower the sum."""
_SURE_LOGIT = 4.0
"""Log odds beyond which YAMNet would not change the verdict, so that it is asked less often."""

_YAMNET_EVERY_S = 5
_YAMNET_WHEN_SURE_S = 12
_YAMNET_PASSES = 8
"""`yamnet-tv` averages over this many passes: 40 s or more of sound."""
_UNDER_PEAK_DB = 6.0
"""YAMNet runs only on a second that is within this of the recent peak level."""
_PEAK_FALL_DB_PER_S = 1.0
_NO_EVIDENCE = np.zeros(timbre.OUTPUTS, np.float32)


class Judgement(NamedTuple):
    """What the detector makes of the sound so far, and of its last second."""

    logit: float
    """The log odds of media."""
    speech: float
    """The probability that the last second was mostly speech."""
    stillness: float
    """How still the source has recently been: about 0.2 for most people, and over 0.6 for most loudspeakers."""


class DefaultDetector:
    """Judges sound from an unknown place. Runs with one microphone or more, and with or without YAMNet."""

    def __init__(self, yamnet: Yamnet | None, weights: Path) -> None:
        self._encoder, self._head = Network(ENCODER, weights), Network(HEAD, weights)
        self._yamnet_opinion = _YamnetOpinion(yamnet, weights) if yamnet else None
        self.reset()

    def reset(self) -> None:
        """Forget all that was heard."""
        self._head.reset()
        self._stillness, self._timbre_sum, self._timbre_weight = Stillness(), 0.0, 0.0
        self._silent_s = 0
        if self._yamnet_opinion:
            self._yamnet_opinion.reset()

    def judge(self, second: Second, signature: Signature | None) -> Judgement:
        """Take the next second and its signature."""
        evidence = self._encoder.run(log_mel=timbre.log_mel(timbre.band_powers(second))) if signature else _NO_EVIDENCE
        logit = float(self._head.run(evidence=evidence, stillness=self._stillness.step(signature))[0])
        weight = sigmoid(evidence[timbre.WEIGHT]) if signature else 0
        self._timbre_sum = _TIMBRE_MEMORY * self._timbre_sum + weight * float(evidence[timbre.MEDIA])
        self._timbre_weight = _TIMBRE_MEMORY * self._timbre_weight + weight
        added = self._timbre_sum / (self._timbre_weight + _TIMBRE_PRIOR_WEIGHT)
        opinion = self._yamnet_opinion
        added += (
            opinion.step(second, signature, sure=abs(logit + added) > _SURE_LOGIT) if opinion else _WITHOUT_YAMNET_LOGIT
        )
        self._silent_s = 0 if signature and signature.audible else self._silent_s + 1
        if self._silent_s >= _STOPPED_S:
            return Judgement(logit + min(added, 0), 0, 0)
        logit += min(added, max(logit - _RULED_OUT_LOGIT, 0))
        return Judgement(logit, sigmoid(evidence[timbre.SPEECH]), self._stillness.overall)


class _YamnetOpinion:
    """`yamnet-lstm` and `yamnet-tv`, on one pass of YAMNet every few seconds."""

    def __init__(self, yamnet: Yamnet, weights: Path) -> None:
        self._yamnet = yamnet
        self._models = YamnetLstm(yamnet, ["yamnet-lstm"], weights), YamnetTv(yamnet, weights, _YAMNET_PASSES)
        self.reset()

    def reset(self) -> None:
        for model in self._models:
            model.reset()
        self._logit, self._peak_dbfs, self._waited_s = 0.0, -math.inf, _YAMNET_WHEN_SURE_S

    def step(self, second: Second, signature: Signature | None, *, sure: bool) -> float:
        """Return the log odds to add."""
        self._peak_dbfs = max(self._peak_dbfs - _PEAK_FALL_DB_PER_S, second.level_dbfs)
        self._waited_s += 1
        due = self._waited_s >= (_YAMNET_WHEN_SURE_S if sure else _YAMNET_EVERY_S)
        if due and signature and signature.audible and second.level_dbfs > self._peak_dbfs - _UNDER_PEAK_DB:
            output, self._waited_s = self._yamnet.run(second), 0
            self._logit = _OPINION_WEIGHT * sum(model.logit_from(output) for model in self._models)
        return self._logit
