"""The default detector: a small encoder and the stillness of the source, YAMNet at times, and a recurrent head."""

from importlib.resources.abc import Traversable

import numpy as np

from ..features import Second
from . import cues
from .network import Network, sigmoid
from .yamnet import LOGITS, Yamnet

EVIDENCE = 6
"""The encoder's logits: of media, of that one's weight, and that a TV, a person, chores and music are audible."""
_SURE_LOGIT, _PATIENCE_WHEN_SURE = 3.0, 3
"""Past a score of 0.95 or 0.05 one second changes little: every other one is skipped, and YAMNet asked less often."""
_CHANGE_DB = 10.0
"""A step in level, such as a TV that starts or stops, is never skipped."""
_NO_EVIDENCE = np.zeros(EVIDENCE, np.float32)


class Default:
    """Runs with one microphone or more, and with or without YAMNet."""

    def __init__(self, weights: Traversable, *, with_yamnet: bool) -> None:
        self._yamnet = Yamnet(LOGITS) if with_yamnet else None
        self._encoder, self._head = Network("default-encoder", weights), Network("default-head", weights)
        self.reset()

    def reset(self) -> None:
        """Forget all that was heard."""
        self._head.reset()
        self._logit = 0.0
        self._last_dbfs: float | None = None
        self._listener = cues.Listener(self._yamnet)

    def score(self, second: Second) -> float:
        """Return the head's probability."""
        sure = abs(self._logit) > _SURE_LOGIT
        if sure and self._last_dbfs is not None and abs(second.level_dbfs - self._last_dbfs) < _CHANGE_DB:
            self._last_dbfs = None
            return sigmoid(self._logit)
        self._last_dbfs, patience = second.level_dbfs, _PATIENCE_WHEN_SURE if sure else 1
        bands, context = self._listener.step(second, patience * cues.YAMNET_EVERY_S)
        evidence = _NO_EVIDENCE if bands is None else self._encoder.run(picture=cues.picture(bands))
        self._logit = float(self._head.run(evidence=evidence, context=context)[0])
        return sigmoid(self._logit)
