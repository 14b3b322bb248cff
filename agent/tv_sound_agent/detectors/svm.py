"""The thesis's two detectors that reduce the last 30 s to one number, and classify that with an RBF SVM."""

from abc import ABC, abstractmethod
from collections import deque
from importlib.resources.abc import Traversable

import numpy as np

from ..features import LEAD_IN, RATE, Floats, Second, power, stft
from .network import manifest, sigmoid
from .yamnet import LOGITS, RADIO, TELEVISION, Yamnet

MEMORY_S = 30
_WINDOW, _FFT_SIZE = RATE // 10, 4096
_LOW, _SUB_BASS_TOP, _TOP = np.searchsorted(np.fft.rfftfreq(_FFT_SIZE, 1 / RATE), [20, 80, 250])
_MOST_SKEWNESS = 1.0


def energy_balances(second: Second) -> Floats:
    """Return, for each 0.1 s, the energy in 20-80 Hz over that in 20-250 Hz."""
    energy = power(stft(second.samples[0, LEAD_IN:], _WINDOW, _WINDOW, _FFT_SIZE)[:, _LOW:_TOP])
    balances: Floats = energy[:, : _SUB_BASS_TOP - _LOW].sum(axis=1) / (energy.sum(axis=1) + 1e-20)
    return balances


def median_without_outliers(balances: Floats) -> float:
    """Drop values from the long tail until the skewness is small, but at most half; return the median of the rest."""
    values = np.sort(balances.ravel()).astype(float)
    if np.mean((values - values.mean()) ** 3) < 0:
        values = values[::-1]
    counts = np.arange(1, len(values) + 1)
    mean, square, cube = np.cumsum(values ** np.arange(1, 4)[:, None], axis=1) / counts
    skewness = (cube - 3 * mean * square + 2 * mean**3) / np.maximum(square - mean**2, 1e-9) ** 1.5
    kept = counts[np.abs(skewness) <= _MOST_SKEWNESS].max(initial=(len(values) + 1) // 2)
    return float(np.median(values[:kept]))


def log_mean_tv_score(logits: Floats) -> float:
    """Return the log of the mean of Television + Radio, from their logits as (seconds, 2)."""
    return float(np.log(np.sum(1 / (1 + np.exp(-logits.astype(float)))) / len(logits)))


class _SvmDetector(ABC):
    def __init__(self, name: str, weights: Traversable) -> None:
        self._svm = {key: np.asarray(value) for key, value in manifest(name, weights)["svm"].items()}
        self._recent: deque[Floats] = deque(maxlen=MEMORY_S)

    @abstractmethod
    def _measure(self, second: Second) -> float:
        """Remember a second, and return the number to classify."""

    def score(self, second: Second) -> float:
        """Return the SVM's margin as a probability."""
        svm = self._svm
        value = np.clip(self._measure(second), *svm["range"])
        return sigmoid(float(svm["weights"] @ np.exp(-svm["gamma"] * (svm["vectors"] - value) ** 2) + svm["bias"]))

    def reset(self) -> None:
        """Forget all that was heard."""
        self._recent.clear()


class EnergyBalance(_SvmDetector):
    """A loudspeaker over-excites the sub-bass."""

    def __init__(self, weights: Traversable) -> None:
        super().__init__("ebm", weights)

    def _measure(self, second: Second) -> float:
        self._recent.append(energy_balances(second))
        return median_without_outliers(np.array(self._recent))


class YamnetTv(_SvmDetector):
    """YAMNet's own Television and Radio classes."""

    def __init__(self, weights: Traversable) -> None:
        self._yamnet = Yamnet(LOGITS)
        super().__init__("yamnet-tv", weights)

    def _measure(self, second: Second) -> float:
        self._recent.append(self._yamnet.hear(second)[[TELEVISION, RADIO]])
        return log_mean_tv_score(np.array(self._recent))
