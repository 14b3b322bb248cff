"""Every detector, by name. Each turns a stream of seconds into the probability that media is playing."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Protocol

from ..contract import MODELS
from ..errors import ModelError
from ..features import Second
from . import yamnet
from .default import Default
from .slst import VARIANTS, Slst
from .svm import EnergyBalance, YamnetTv
from .yamnet_lstm import ENSEMBLE_HEADS, YamnetLstm

_LOG = logging.getLogger(__name__)


class Detector(Protocol):
    """A streaming detector."""

    def score(self, second: Second) -> float:
        """Take the next second, and return the probability of media, given all that was heard."""

    def reset(self) -> None:
        """Forget all that was heard."""


_WITH_YAMNET: dict[str, Callable[[], Detector]] = {
    "yamnet-tv": YamnetTv,
    "yamnet-lstm": lambda: YamnetLstm(["yamnet-lstm"]),
    "ensemble": lambda: YamnetLstm(ENSEMBLE_HEADS),
}


def load(name: str) -> Detector:
    """Return a detector, or raise `ModelError`."""
    if name == "default":
        return Default(with_yamnet=_has_yamnet())
    if name == "ebm":
        return EnergyBalance()
    if name in VARIANTS:
        return Slst(name)
    if name in _WITH_YAMNET:
        return _WITH_YAMNET[name]()
    raise ModelError(f"There is no model {name!r}. Choose one of {', '.join(MODELS)}.")


def available() -> tuple[str, ...]:
    """Return the names of the models that can run on this machine."""
    return tuple(name for name in MODELS if name not in _WITH_YAMNET or _has_yamnet())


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
