"""The default detector: a small encoder on every audible second, YAMNet on a few, and a recurrent head on both."""

from importlib.resources.abc import Traversable

import numpy as np

from ..features import Second
from . import cues
from .network import Network, sigmoid
from .yamnet import LOGITS, Yamnet

EVIDENCE = 4
"""The encoder's outputs: the logits of media, of that one's weight, and that a TV and that a person is audible."""
_NO_EVIDENCE = np.zeros(EVIDENCE, np.float32)


class Default:
    """Runs with one microphone or more, and with or without YAMNet."""

    def __init__(self, weights: Traversable, *, with_yamnet: bool) -> None:
        self._yamnet = Yamnet(LOGITS) if with_yamnet else None
        self._encoder, self._head = Network("default-encoder", weights), Network("default-head", weights)
        self._listener = cues.Listener(self._yamnet)

    def score(self, second: Second) -> float:
        """Return the head's probability."""
        bands, context = self._listener.step(second)
        evidence = _NO_EVIDENCE if bands is None else self._encoder.run(picture=cues.picture(bands))
        return sigmoid(self._head.run(evidence=evidence, context=context)[0])

    def reset(self) -> None:
        """Forget all that was heard."""
        self._head.reset()
        self._listener = cues.Listener(self._yamnet)
