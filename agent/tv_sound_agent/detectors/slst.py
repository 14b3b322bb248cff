"""The Split Long- Short-Term network of Papayiannis et al."""

from collections import deque
from pathlib import Path

import numpy as np

from ..features import RATE, Floats, Second, frames, mel_filters, power, stft
from .network import Network

VARIANTS = {"slst": ("first", "second"), "slst-xcorr": ("first", "correlation"), "slst-mono": ("first",)}
"""Each variant's inputs."""
UTTERANCE_S = 5
"""The network is trained on utterances of this length, so its state is reset this often."""
_FRAME, _HOP, _MAX_LAG = 400, 160, 3
"""In samples, from the paper."""


def inputs(second: Second, names: tuple[str, ...]) -> dict[str, Floats]:
    """Return the network's inputs by name.

    `first` and `second` are (100, 64) log filterbank energies of each microphone, and `correlation` is their (100, 7)
    cross-correlation. With one microphone, its samples are used for both.
    """
    pair = second.samples[[0, min(1, len(second.samples) - 1)], -(RATE + _FRAME - _HOP) :]
    pair *= 10 ** (-second.level_dbfs / 20)
    energies = power(stft(pair if "second" in names else pair[:1], _FRAME, _HOP)) @ mel_filters(64, 100, 7200)
    result = dict(zip(("first", "second"), np.log(energies + 1e-6) / 4 + 1, strict=False))
    if "correlation" in names:
        left, right = frames(pair, _FRAME, _HOP)
        lagged = frames(right, _FRAME - 2 * _MAX_LAG, 1)
        norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))[:, None] + 1e-9
        result["correlation"] = np.vecdot(left[:, None, _MAX_LAG:-_MAX_LAG], lagged) / norms
    return result


class Slst:
    """One of `VARIANTS`."""

    def __init__(self, name: str, weights: Path) -> None:
        self._names = VARIANTS[name]
        self._network = Network(name, weights)
        self.reset()

    def logit(self, second: Second) -> float:
        """Take the next second, and return the mean log odds of media over the last 10 s."""
        if self._heard_s % UTTERANCE_S == 0:
            self._network.reset()
        self._heard_s += 1
        self._logits.append(float(self._network.run(**inputs(second, self._names))[0]))
        return sum(self._logits) / len(self._logits)

    def reset(self) -> None:
        """Forget all that was heard."""
        self._heard_s = 0
        self._logits: deque[float] = deque(maxlen=2 * UTTERANCE_S)
