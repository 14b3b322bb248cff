"""Every detector, by name. Each turns a stream of seconds into the probability that media is playing."""

import logging
from functools import cache
from importlib.resources.abc import Traversable
from typing import Protocol

from ..contract import MODELS
from ..errors import ModelError
from ..features import Second
from . import yamnet
from .default import Default
from .network import BUNDLE
from .slst import VARIANTS, Slst
from .svm import EnergyBalance, YamnetTv
from .yamnet_lstm import ENSEMBLE_HEADS, YamnetLstm

NEED_YAMNET = ("yamnet-tv", "yamnet-lstm", "ensemble")
_LOG = logging.getLogger(__name__)


class Detector(Protocol):
    """A streaming detector."""

    def score(self, second: Second) -> float:
        """Take the next second, and return the probability of media, given all that was heard."""

    def reset(self) -> None:
        """Forget all that was heard."""


def load(name: str, weights: Traversable = BUNDLE) -> Detector:
    """Return a detector, or raise `ModelError`."""
    match name:
        case "default":
            return Default(weights, with_yamnet=_has_yamnet())
        case "ebm":
            return EnergyBalance(weights)
        case "yamnet-tv":
            return YamnetTv(weights)
        case "yamnet-lstm":
            return YamnetLstm([name], weights)
        case "ensemble":
            return YamnetLstm(ENSEMBLE_HEADS, weights)
        case _ if name in VARIANTS:
            return Slst(name, weights)
    raise ModelError(f"There is no model {name!r}. Choose one of {', '.join(MODELS)}.")


def available() -> tuple[str, ...]:
    """Return the names of the models that can run on this machine."""
    return tuple(name for name in MODELS if name not in NEED_YAMNET or _has_yamnet())


def _has_yamnet() -> bool:
    try:
        yamnet.locate()
    except yamnet.AbsentError as absence:
        _say_once(f"Running on the bundled weights alone. {absence}")
        return False
    return True


@cache
def _say_once(text: str) -> None:
    _LOG.warning("%s", text)
