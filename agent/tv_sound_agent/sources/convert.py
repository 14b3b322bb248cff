"""Samples as a device or file gives them -> the microphones at 16 kHz. Channels are picked, never mixed."""

import logging
from typing import NamedTuple

import numpy as np

from .. import boards
from ..config import HIGHEST_RATE, LOWEST_RATE, MAX_CHANNELS
from ..errors import InputError
from ..features import RATE, Floats
from .picking import PairPicker, Samples, pick

_LOGGER = logging.getLogger(__name__)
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
    """Converts one stream, block by block. Resampling is costly, so of many microphones only two go through it."""

    def __init__(self, rate: int, channels: int, board: str) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE or not 0 < channels <= MAX_CHANNELS:
            raise InputError(
                f"it has {channels} channel(s) at {rate} Hz; "
                f"the agent takes up to {MAX_CHANNELS} channels, at {LOWEST_RATE} to {HIGHEST_RATE} Hz"
            )
        self._rate = rate
        self._raw_silent_samples = 0
        self._use(boards.layout_of(board, channels))

    def convert(self, samples: Samples, *, last: bool = False) -> Block:
        """Return the next block. With `last`, the resampler is flushed."""
        self._check_raw_channels(samples)
        if samples.dtype != np.int16 and not (peak := np.abs(samples).max(initial=0)) <= _HIGHEST_SAMPLE:
            raise InputError(
                f"its samples reach {peak:.3g}, and full scale is 1"
                if np.isfinite(peak)
                else "it has samples that are NaN or infinite"
            )
        playback = () if self._layout.playback is None else (self._layout.playback,)
        if self._pair is None:
            microphones = self._layout.microphones
            rows = pick(samples, microphones + playback)
        else:
            rows, microphones = self._pair.pick(samples, playback), self._pair.channels
        if self._resamplers:
            rows = np.array([each.resample_chunk(row, last) for each, row in zip(self._resamplers, rows, strict=True)])
        return Block(rows[: len(microphones)].T, rows[-1] if playback else None, microphones)

    def _use(self, layout: boards.Layout) -> None:
        self._layout = layout
        self._resamplers, self._pair = [], None
        if self._rate != RATE:
            import soxr

            if len(layout.microphones) > 2:
                self._pair = PairPicker(self._rate, layout.microphones)
            rows = min(2, len(layout.microphones)) + (layout.playback is not None)
            # One for each channel is faster than one for all.
            # "HQ" is no slower than "MQ", and "LQ" would cut into the bands that the models use.
            self._resamplers = [soxr.ResampleStream(self._rate, RATE, 1, quality="HQ") for _ in range(rows)]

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
