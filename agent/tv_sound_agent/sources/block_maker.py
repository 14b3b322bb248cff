"""Checks the samples that a device or file gives, and says which of their channels are microphones."""

import logging

import numpy as np

from .. import boards
from ..blocks import Block, Samples
from ..config import HIGHEST_RATE, LOWEST_RATE, MAX_CHANNELS
from ..errors import InputError

_LOGGER = logging.getLogger(__name__)
# Floating-point audio may pass full scale a little. Far beyond it, the numbers are on another scale.
_HIGHEST_SAMPLE = 100.0
# A channel is silent if every nth sample is zero.
_SILENCE_STEP = 13


class BlockMaker:
    """Makes the blocks of one stream. Raises `InputError` for a format or for samples that the agent cannot take."""

    def __init__(self, rate: int, channels: int, board: str) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE or not 0 < channels <= MAX_CHANNELS:
            raise InputError(
                f"it has {channels} channel(s) at {rate} Hz; "
                f"the agent takes up to {MAX_CHANNELS} channels, at {LOWEST_RATE} to {HIGHEST_RATE} Hz"
            )
        self._rate, self._layout = rate, boards.layout_of(board, channels)
        self._raw_silent_samples = 0

    def make(self, samples: Samples) -> Block:
        """Return the next block."""
        if samples.dtype != np.int16 and not (peak := np.abs(samples).max(initial=0)) <= _HIGHEST_SAMPLE:
            raise InputError(
                f"its samples reach {peak:.3g}, and full scale is 1"
                if np.isfinite(peak)
                else "it has samples that are NaN or infinite"
            )
        self._check_raw_channels(samples)
        return Block(samples, self._rate, self._layout)

    def _check_raw_channels(self, samples: Samples) -> None:
        layout = self._layout
        if layout.processed is None:
            return
        if any(samples[::_SILENCE_STEP, channel].any() for channel in layout.microphones):
            self._raw_silent_samples = 0
        elif samples[::_SILENCE_STEP, layout.processed].any():
            self._raw_silent_samples += len(samples)
        if self._raw_silent_samples >= self._rate:
            _LOGGER.warning("The board's raw channels are all zeros; using its processed channel, in mono")
            self._layout = boards.Layout((layout.processed,), layout.playback)
