"""Makes detectors by name, from the bundled weights and from YAMNet."""

import logging
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from ..contract import MODELS
from ..errors import ModelError
from ..features import Second
from . import yamnet
from .default import DefaultDetector
from .network import BUNDLE
from .slst import VARIANTS, Slst
from .svm import EnergyBalance, YamnetTv
from .yamnet import Yamnet
from .yamnet_lstm import ENSEMBLE_HEADS, YamnetLstm

DEFAULT = "default"
NEED_YAMNET = ("yamnet-tv", "yamnet-lstm", "ensemble")
NEED_TWO_MICROPHONES = ("slst", "slst-xcorr")
_LOGGER = logging.getLogger(__name__)


class PaperModel(Protocol):
    """A streaming detector from one of the papers."""

    def logit(self, second: Second) -> float:
        """Take the next second, and return the log odds of media, given all that was heard."""

    def reset(self) -> None:
        """Forget all that was heard."""


@dataclass(frozen=True)
class Models:
    """Makes detectors from one folder of weights, and from YAMNet if there is one."""

    yamnet_file: Path | None
    weights: Path = BUNDLE

    def names(self, microphones: int = 2) -> tuple[str, ...]:
        """Return the models that can run with this many microphones."""
        unfit = (*(() if self.yamnet_file else NEED_YAMNET), *(() if microphones > 1 else NEED_TWO_MICROPHONES))
        return tuple(name for name in MODELS if name not in unfit)

    def default(self) -> DefaultDetector:
        """Return a new default detector, or raise `ModelError`."""
        return DefaultDetector(Yamnet(self.yamnet_file) if self.yamnet_file else None, self.weights)

    def from_paper(self, name: str) -> PaperModel | None:
        """Return a new detector from one of the papers, or raise `ModelError`. The name `default` gives None."""
        if name == DEFAULT:
            return None
        if name == "ebm":
            return EnergyBalance(self.weights)
        if name in VARIANTS:
            return Slst(name, self.weights)
        if name not in NEED_YAMNET:
            raise ModelError(f"There is no model {name!r}. Choose one of {', '.join(MODELS)}.")
        if not self.yamnet_file:
            raise ModelError(f"The model {name} needs YAMNet. {yamnet.HOW_TO_GET}")
        network = Yamnet(self.yamnet_file)
        if name == "yamnet-tv":
            return YamnetTv(network, self.weights)
        return YamnetLstm(network, ENSEMBLE_HEADS if name == "ensemble" else [name], self.weights)


def installed() -> Models:
    """Return the bundled weights, with the YAMNet that the environment names or that is downloaded once."""
    try:
        return Models(yamnet.locate())
    except yamnet.AbsentError as absence:
        _warn_once(f"Running on the bundled weights alone. {absence}")
        return Models(None)


@cache
def _warn_once(text: str) -> None:
    _LOGGER.warning("%s", text)
