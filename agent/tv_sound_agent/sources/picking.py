"""Picks channels out of interleaved samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..channels import ChannelSelector
from ..features import Floats

Samples = NDArray[Any]
"""(samples, channels), as int16 or as float32 with a full scale of 1."""

_INT16_STEP = np.float32(2**-15)
# Channels are judged on this many samples a second, with no filter: aliasing changes neither levels nor copies.
_JUDGED_RATE = 8000


def pick(samples: Samples, channels: tuple[int, ...]) -> Floats:
    """Return some of the channels, as floats."""
    scale = _INT16_STEP if samples.dtype == np.int16 else np.float32(1)
    if channels == tuple(range(samples.shape[1])):
        return np.multiply(samples, scale)
    # Column by column is several times as fast as indexing with a list.
    picked = np.empty((len(samples), len(channels)), np.float32)
    for column, channel in enumerate(channels):
        np.multiply(samples[:, channel], scale, out=picked[:, column])
    return picked


class PairPicker:
    """Picks the first two usable microphones. Each second is judged at its end, and decides for the next one."""

    def __init__(self, rate: int, microphones: tuple[int, ...]) -> None:
        self.channels = microphones[:2]
        self._microphones = microphones
        self._selector = ChannelSelector()
        self._step = rate // _JUDGED_RATE
        self._second = np.empty((len(microphones), rate // self._step), np.float32)
        self._position = 0

    def pick(self, samples: Samples, others: tuple[int, ...]) -> Floats:
        """Return the pair, followed by the channels `others`. How the sound is cut into blocks changes nothing."""
        length = self._second.shape[1] * self._step
        pieces = []
        for piece in np.split(samples, range(length - self._position, len(samples), length)):
            pieces.append(pick(piece, self.channels + others))
            judged = pick(piece[-self._position % self._step :: self._step], self._microphones)
            start = -(-self._position // self._step)
            self._second[:, start : start + len(judged)] = judged.T
            self._position += len(piece)
            if self._position == length:
                self._position = 0
                self._choose()
        return pieces[0] if len(pieces) == 1 else np.concatenate(pieces)

    def _choose(self) -> None:
        kept, _ = self._selector.select(self._second - self._second.mean(axis=1, keepdims=True))
        # With one usable microphone a faulty one goes along, so that the pipeline can name the fault.
        ranked = dict.fromkeys([*kept, *range(len(self._microphones))])
        self.channels = tuple(self._microphones[row] for row in sorted(list(ranked)[:2]))
