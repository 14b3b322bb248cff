"""Samples as a device or file gives them -> the microphones at 16 kHz. Channels are picked, never mixed."""

import logging
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import boards
from ..config import HIGHEST_RATE, LOWEST_RATE, MOST_CHANNELS
from ..errors import InputError
from ..features import RATE, Floats

Samples = NDArray[Any]
"""(samples, channels), as int16 or as float32 with a full scale of 1."""

_LOGGER = logging.getLogger(__name__)
_INT16_STEP = np.float32(2**-15)
# Floating-point audio may pass full scale a little. Far beyond it, the numbers are on another scale.
_HIGHEST_SAMPLE = 100.0


class Block(NamedTuple):
    """16 kHz sound, in the order in which the pipeline takes it."""

    microphones: Floats
    """(samples, microphones), widest pair first."""
    playback: Floats | None
    """(samples,) of the satellite's own sound, where the board gives it."""
    channels: tuple[int, ...]
    """The input's channel number for each microphone."""


class Converter:
    """Converts one stream, block by block."""

    def __init__(self, rate: int, channels: int, board: str) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE or not 0 < channels <= MOST_CHANNELS:
            raise InputError(
                f"it has {channels} channel(s) at {rate} Hz; "
                f"the agent takes up to {MOST_CHANNELS} channels, at {LOWEST_RATE} to {HIGHEST_RATE} Hz"
            )
        self._rate, self._channels = rate, channels
        self._raw_silent_samples = 0
        self._use(boards.layout_of(board, channels))

    def convert(self, samples: Samples, *, last: bool = False) -> Block:
        """Return the next block. With `last`, the resampler gives up what it still holds."""
        self._check_raw_channels(samples)
        if self._picked != list(range(self._channels)):
            samples = samples[:, self._picked]
        if samples.dtype == np.int16:
            samples = samples * _INT16_STEP
        elif not (peak := np.abs(samples).max(initial=0)) <= _HIGHEST_SAMPLE:
            raise InputError(
                f"its samples reach {peak:.3g}, and full scale is 1"
                if np.isfinite(peak)
                else "it has samples that are NaN or infinite"
            )
        if self._resampler is not None:
            samples = self._resampler.resample_chunk(np.ascontiguousarray(samples), last=last)
        if self._layout.playback is None:
            return Block(samples, None, self._layout.microphones)
        return Block(samples[:, :-1], samples[:, -1], self._layout.microphones)

    def _use(self, layout: boards.Layout) -> None:
        self._layout = layout
        self._picked = [channel for channel in (*layout.microphones, layout.playback) if channel is not None]
        self._resampler = None
        if self._rate != RATE:
            import soxr

            # "HQ" is no slower than "MQ", and "LQ" would cut into the bands that the models use.
            self._resampler = soxr.ResampleStream(self._rate, RATE, len(self._picked), quality="HQ")

    def _check_raw_channels(self, samples: Samples) -> None:
        layout = self._layout
        if layout.processed is None:
            return
        if any(samples[:, channel].any() for channel in layout.microphones):
            self._raw_silent_samples = 0
        elif samples[:, layout.processed].any():
            self._raw_silent_samples += len(samples)
        if self._raw_silent_samples >= self._rate:
            _LOGGER.warning("The board's raw channels are all zeros; using its processed channel, in mono")
            self._use(boards.Layout((layout.processed,), layout.playback))
