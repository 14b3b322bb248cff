"""The default detector: a small encoder on every audible second, YAMNet on a few, and a recurrent head on both."""

from importlib.resources.abc import Traversable

import numpy as np

from ..features import Second
from . import cues
from .network import Network, sigmoid
from .yamnet import LOGITS, Yamnet

EVIDENCE = 4
"""The encoder's outputs: the logits of media, of that one's weight, and that a TV and that a person is audible."""
_SURE_LOGIT, _PATIENCE_WHEN_SURE = 3.0, 3
"""Past a score of 0.95 or 0.05 YAMNet would change nothing, so it is asked less often."""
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
        self._listener = cues.Listener(self._yamnet)

    def score(self, second: Second) -> float:
        """Return the head's probability."""
        patience = _PATIENCE_WHEN_SURE if abs(self._logit) > _SURE_LOGIT else 1
        bands, context = self._listener.step(second, patience * cues.YAMNET_EVERY_S)
        evidence = _NO_EVIDENCE if bands is None else self._encoder.run(picture=cues.picture(bands))
        self._logit = float(self._head.run(evidence=evidence, context=context)[0])
        return sigmoid(self._logit)
