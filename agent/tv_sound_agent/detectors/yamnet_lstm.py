"""The thesis's LSTM on YAMNet embeddings, and its ensemble of them."""

from collections.abc import Sequence
from pathlib import Path

from ..features import Second
from .network import Network, logit_of, sigmoid
from .yamnet import Yamnet, YamnetOutput

ENSEMBLE_HEADS = tuple(f"ensemble-{fold}" for fold in range(4))


def confidence_weighted(probabilities: Sequence[float]) -> float:
    """Combine heads by the thesis's equations 4.1-4.3. The score is above 0.5 exactly when its 4.4 says media.

    It is the difference of the two sums. Their ratio would be 0 or 1 whenever the heads agree, however unsure they are.
    """
    media = sum(p for p in probabilities if p > 0.5)
    live = sum(1 - p for p in probabilities if p < 0.5)
    return 0.5 + (media - live) / (2 * len(probabilities))


class YamnetLstm:
    """One or more LSTM heads on one YAMNet pass."""

    def __init__(self, yamnet: Yamnet, heads: Sequence[str], weights: Path) -> None:
        self._yamnet = yamnet
        self._heads = [Network(name, weights) for name in heads]

    def logit(self, second: Second) -> float:
        """Take the next second, and return the log odds of media: the one head's, or those of all combined."""
        return self.logit_from(self._yamnet.run(second))

    def logit_from(self, output: YamnetOutput) -> float:
        """Do the same from a pass of YAMNet that was already made."""
        logits = [float(head.run(embedding=output.embedding)[0]) for head in self._heads]
        return logit_of(confidence_weighted([sigmoid(each) for each in logits])) if len(logits) > 1 else logits[0]

    def reset(self) -> None:
        """Forget all that was heard."""
        for head in self._heads:
            head.reset()
