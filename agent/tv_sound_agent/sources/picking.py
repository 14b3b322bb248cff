"""Picks channels out of interleaved samples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..channels import ChannelSelector
from ..faults import LastingFault
from ..features import Floats

Samples = NDArray[Any]
"""(samples, channels), as int16 or as float32 with a full scale of 1."""

_INT16_STEP = np.float32(2**-15)
# Channels are judged on this many samples a second, with no filter: aliasing changes neither levels nor copies.
_JUDGED_RATE = 8000
# After a second that confirms the pair, this many are skipped. The pipeline checks the pair itself every second.
_UNJUDGED_S = 7


def pick(samples: Samples, channels: tuple[int, ...]) -> Floats:
    """Return some of the channels, as floats of (channels, samples)."""
    scale = _INT16_STEP if samples.dtype == np.int16 else np.float32(1)
    # One channel at a time is several times as fast as indexing with a list.
    picked = np.empty((len(channels), len(samples)), np.float32)
    for row, channel in zip(picked, channels, strict=True):
        row[:] = samples[:, channel]
    picked *= scale
    return picked


class PairPicker:
    """Picks the first two usable microphones. A second is judged at its end, and decides for those that follow."""

    def __init__(self, rate: int, microphones: tuple[int, ...]) -> None:
        self.channels = microphones[:2]
        self._rate, self._microphones = rate, microphones
        self._selector = ChannelSelector()
        self._replaced = LastingFault("The first two microphones work again", settle_s=60)
        self._judged: list[Floats] = []
        self._position = self._unjudged_s = 0

    def pick(self, samples: Samples, others: tuple[int, ...]) -> Floats:
        """Return the pair, followed by the channels `others`. How the sound is cut into blocks changes nothing."""
        step = self._rate // _JUDGED_RATE
        pieces = []
        for piece in np.split(samples, range(self._rate - self._position, len(samples), self._rate)):
            pieces.append(pick(piece, self.channels + others))
            if not self._unjudged_s:
                self._judged.append(pick(piece[-self._position % step :: step], self._microphones))
            self._position += len(piece)
            if self._position == self._rate:
                self._position = 0
                self._end_second()
        return pieces[0] if len(pieces) == 1 else np.hstack(pieces)

    def _end_second(self) -> None:
        if self._unjudged_s:
            self._unjudged_s -= 1
            return
        second, self._judged = np.hstack(self._judged), []
        kept, _ = self._selector.select(second - second.mean(axis=1, keepdims=True))
        # With one usable microphone a faulty one goes along, so that the pipeline can name the fault.
        ranked = list(dict.fromkeys([*kept, *range(len(self._microphones))]))
        pair = tuple(self._microphones[row] for row in sorted(ranked[:2]))
        self._unjudged_s = _UNJUDGED_S if pair == self.channels and len(kept) >= 2 else 0
        self.channels = pair
        if pair == self._microphones[:2]:
            self._replaced.clear()
        else:
            self._replaced.report(f"Using channels {pair[0]} and {pair[1]}, since an earlier one is dead or a copy")
