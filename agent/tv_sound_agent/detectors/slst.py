"""The Split Long- Short-Term network of Papayiannis et al."""

from importlib.resources.abc import Traversable

import numpy as np

from ..features import RATE, Floats, Second, frames, mel_filters, power, stft
from .network import Network, sigmoid

VARIANTS = {"slst": ("first", "second"), "slst-xcorr": ("first", "correlation"), "slst-mono": ("first",)}
"""Each variant's inputs."""
_FRAME, _HOP, _MOST_LAG = 400, 160, 3


def inputs(second: Second, names: tuple[str, ...]) -> dict[str, Floats]:
    """Return (100, 64) LFBEs of the `first` or `second` microphone, or their (100, 7) `correlation`.

    One microphone stands in for both.
    """
    pair = second.samples[[0, min(1, len(second.samples) - 1)], -(RATE + _FRAME - _HOP) :]
    pair *= 10 ** (-second.level_dbfs / 20)
    energies = power(stft(pair if "second" in names else pair[:1], _FRAME, _HOP)) @ mel_filters(64, 100, 7200)
    result = dict(zip(("first", "second"), np.log(energies + 1e-6) / 4 + 1, strict=False))
    if "correlation" in names:
        left, right = frames(pair, _FRAME, _HOP)
        lagged = frames(right, _FRAME - 2 * _MOST_LAG, 1)
        norms = np.sqrt(np.vecdot(left, left) * np.vecdot(right, right))[:, None] + 1e-9
        result["correlation"] = np.vecdot(left[:, None, _MOST_LAG:-_MOST_LAG], lagged) / norms
    return result


class Slst:
    """One of `VARIANTS`."""

    def __init__(self, name: str, weights: Traversable) -> None:
        self._names = VARIANTS[name]
        self._network = Network(name, weights)

    def score(self, second: Second) -> float:
        """Return the network's probability."""
        return sigmoid(self._network.run(**inputs(second, self._names))[0])

    def reset(self) -> None:
        """Forget all that was heard."""
        self._network.reset()
