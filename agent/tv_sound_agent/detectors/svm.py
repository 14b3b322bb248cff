"""The thesis's two detectors that reduce the last 30 s to one number, and classify that with an RBF SVM."""

from collections import deque
from functools import cache
from pathlib import Path

import numpy as np

from ..features import LEAD_IN, RATE, Floats, Second, power, stft
from .network import manifest
from .yamnet import Yamnet, YamnetOutput

MEMORY_S = 30
_WINDOW, _FFT_SIZE = RATE // 10, 4096
_LOW, _SUB_BASS_TOP, _TOP = np.searchsorted(np.fft.rfftfreq(_FFT_SIZE, 1 / RATE), [20, 80, 250])
_MAX_SKEWNESS = 1.0
"""The thesis drops outliers by skewness, and gives no limit. This one is ours."""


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
    kept = counts[np.abs(skewness) <= _MAX_SKEWNESS].max(initial=(len(values) + 1) // 2)
    return float(np.median(values[:kept]))


def log_mean_tv_score(logits: Floats) -> float:
    """Return the log of the mean of Television + Radio, from their logits as (seconds, 2)."""
    return float(np.log(np.sum(1 / (1 + np.exp(-logits.astype(float)))) / len(logits)))


class Svm:
    """An RBF SVM on one number."""

    def __init__(self, name: str, weights: Path) -> None:
        self._svm = {key: np.asarray(value) for key, value in manifest(name, weights)["svm"].items()}

    def logit(self, value: float) -> float:
        """Return the margin, scaled to the log odds of media."""
        svm = self._svm
        distances = svm["vectors"] - np.clip(value, *svm["range"])
        return float(svm["weights"] @ np.exp(-svm["gamma"] * distances**2) + svm["bias"])


load_svm = cache(Svm)


class EnergyBalance:
    """`ebm`: the share of sub-bass in the bass, which the thesis finds higher from a loudspeaker than from a person."""

    def __init__(self, weights: Path) -> None:
        self._svm = load_svm("ebm", weights)
        self._recent: deque[Floats] = deque(maxlen=MEMORY_S)

    def logit(self, second: Second) -> float:
        """Take the next second, and return the log odds of media."""
        self._recent.append(energy_balances(second))
        return self._svm.logit(median_without_outliers(np.array(self._recent)))

    def reset(self) -> None:
        """Forget all that was heard."""
        self._recent.clear()


class YamnetTv:
    """`yamnet-tv`: YAMNet's own Television and Radio classes."""

    def __init__(self, yamnet: Yamnet, weights: Path, passes: int = MEMORY_S) -> None:
        self._yamnet, self._svm = yamnet, load_svm("yamnet-tv", weights)
        self._recent: deque[Floats] = deque(maxlen=passes)

    def logit(self, second: Second) -> float:
        """Take the next second, and return the log odds of media."""
        return self.logit_from(self._yamnet.run(second))

    def logit_from(self, output: YamnetOutput) -> float:
        """Do the same from a pass of YAMNet that was already made."""
        self._recent.append(output.tv_logits)
        return self._svm.logit(log_mean_tv_score(np.array(self._recent)))

    def reset(self) -> None:
        """Forget all that was heard."""
        self._recent.clear()
