"""The thesis's LSTM on YAMNet embeddings, and its ensemble of them."""

from collections.abc import Sequence
from importlib.resources.abc import Traversable

from ..features import Second
from .network import Network, sigmoid
from .yamnet import EMBEDDING, Yamnet

ENSEMBLE_HEADS = tuple(f"ensemble-{fold}" for fold in range(4))
_LEAST_CONFIDENCE = 0.5


def confidence_weighted(probabilities: Sequence[float]) -> float:
    """Combine heads by equations 4.1-4.3, and return media's share, which is above a half just when 4.4 says media."""
    media = sum(p for p in probabilities if p > _LEAST_CONFIDENCE)
    live = sum(1 - p for p in probabilities if 1 - p > _LEAST_CONFIDENCE)
    return media / (media + live) if media + live else 0.5


class YamnetLstm:
    """One or more LSTM heads on one YAMNet pass."""

    def __init__(self, heads: Sequence[str], weights: Traversable) -> None:
        self._yamnet = Yamnet(EMBEDDING)
        self._heads = [Network(name, weights) for name in heads]

    def score(self, second: Second) -> float:
        """Return the one head's probability, or the combination of all."""
        embedding = self._yamnet.hear(second)
        probabilities = [sigmoid(head.run(embedding=embedding)[0]) for head in self._heads]
        return confidence_weighted(probabilities) if len(probabilities) > 1 else probabilities[0]

    def reset(self) -> None:
        """Forget all that was heard."""
        for head in self._heads:
            head.reset()
