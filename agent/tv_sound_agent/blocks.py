"""Sound as an input gives it, and its way to 16 kHz. Most seconds need only a level, so nothing is converted early."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .boards import Layout
from .features import LEAD_IN, RATE, Floats, Second, dbfs, mean

Samples = NDArray[Any]
"""(samples, channels), as int16 or as float32 with a full scale of 1."""

_LEVEL_RATE = 1230
"""A level is measured on about this many samples a second, which is within 0.3 dB. Aliasing does not change it."""
_QUALITY = "HQ"
"""soxr's "MQ" is hardly faster, and "LQ" would cut into the bands that the models use."""


@dataclass(slots=True)
class Block:
    """Any length of sound, with all of its channels."""

    samples: Samples
    rate: int
    layout: Layout

    @classmethod
    def of(cls, microphones: Samples) -> Block:
        """Take (samples, microphones) at 16 kHz, widest pair first."""
        return cls(microphones, RATE, Layout(tuple(range(microphones.shape[1]))))

    @property
    def length_s(self) -> float:
        """How long it lasts."""
        return len(self.samples) / self.rate

    @property
    def sample_format(self) -> tuple[int, int, int]:
        """What two blocks must share to be joined."""
        return self.rate, self.samples.shape[1], self.samples.itemsize

    @property
    def scale(self) -> float:
        """The factor that brings the samples to a full scale of 1."""
        return 2**-15 if self.samples.itemsize == 2 else 1.0

    def cut(self, start: int | None, end: int | None) -> Block:
        """Return some of the samples, without a copy."""
        return Block(self.samples[start:end], self.rate, self.layout)

    def only(self, channels: Sequence[int]) -> Block:
        """Return some channels, which are then all microphones."""
        if tuple(channels) == tuple(range(self.samples.shape[1])):
            return self
        samples = np.array([self.samples[:, channel] for channel in channels]).T
        return Block(samples, self.rate, Layout(tuple(range(len(channels)))))

    def rows(self, channels: Sequence[int], step: int = 1) -> Floats:
        """Return every `step`th sample of some channels, as (channels, samples)."""
        samples = self.samples[::step]
        rows = np.empty((len(channels), len(samples)), np.float32)
        # One channel at a time is several times as fast as indexing with a list.
        for row, channel in enumerate(channels):
            rows[row] = samples[:, channel]
        rows *= self.scale
        return rows

    def level_dbfs(self, channel: int) -> float:
        """Return the RMS level of one channel, without its DC offset."""
        # An odd step keeps hum and the usual test tones from looking like an offset.
        heard = self.samples[:: self.rate // _LEVEL_RATE | 1, channel].astype(float)
        variance = float(heard.dot(heard)) / len(heard) - float(mean(heard)) ** 2
        return dbfs(abs(variance) * self.scale**2)


@dataclass(slots=True)
class RawSecond(Block):
    """Exactly one second."""

    before: Samples | None
    """The second before it, if there was one."""

    def prepared(self, channels: Sequence[int]) -> Second:
        """Return some channels as the detectors take them: at 16 kHz, with the lead-in, and free of any DC offset."""
        lead_in = math.ceil(LEAD_IN * self.rate / RATE)
        rows = np.empty((len(channels), lead_in + self.rate), np.float32)
        for row, channel in zip(rows, channels, strict=True):
            row[lead_in:] = self.samples[:, channel]
            offset = mean(row[lead_in:])
            row[:lead_in] = offset if self.before is None else self.before[-lead_in:, channel]
            row -= offset
        rows *= self.scale
        if self.rate == RATE:
            return Second(rows)
        import soxr

        # On its own, since the last second may have been skipped. The filter's start and end lie under window edges.
        return Second(soxr.resample(rows.T, self.rate, RATE, _QUALITY).T[:, -(LEAD_IN + RATE) :])


class Seconds:
    """Regroups blocks of any length into whole seconds. The blocks are kept, not copied."""

    def __init__(self) -> None:
        self.rest: list[Block] = []
        """What has arrived of the next second."""
        self._filled = 0
        self._format = (0, 0, 0)
        self._before: Samples | None = None

    @property
    def missing_s(self) -> float:
        """What the next second still lacks."""
        return 1 - self._filled / self._format[0] if self._filled else 1.0

    def feed(self, block: Block) -> Iterator[RawSecond]:
        """Yield the seconds that a block completes."""
        samples, rate = block.samples, block.rate
        if block.sample_format != self._format:
            # Another recording follows. The rest of the last one becomes silence, so that no time is lost.
            self._filled = int((1 - self.missing_s) * rate)
            silence = np.zeros((self._filled, samples.shape[1]), samples.dtype)
            self._format, self._before = block.sample_format, None
            self.rest = [Block(silence, rate, block.layout)] if self._filled else []
        start = 0
        for end in range(rate - self._filled, len(samples) + 1, rate):
            whole = samples[start:end]
            if self.rest:
                whole = np.concatenate([*(each.samples for each in self.rest), whole])
            second = RawSecond(whole, rate, block.layout, self._before)
            self.rest, self._filled, self._before, start = [], 0, whole, end
            yield second
        if start < len(samples):
            self.rest.append(block.cut(start, None))
            self._filled += len(samples) - start


class Resampler:
    """Turns two channels of one stream into unbroken sound at 16 kHz, which lags by some milliseconds."""

    def __init__(self) -> None:
        self._rate, self._stream = RATE, None

    def feed(self, pair: Block) -> Floats:
        """Take two channels, and return (2, samples)."""
        if pair.rate != self._rate:
            import soxr

            self._rate, self._stream = pair.rate, soxr.ResampleStream(pair.rate, RATE, 2, quality=_QUALITY)
        return self._resampled(pair.rows((0, 1)), last=False)

    def flush(self) -> Floats:
        """Return what is still held back at the end of the stream."""
        return self._resampled(np.zeros((2, 0), np.float32), last=True)

    def _resampled(self, rows: Floats, *, last: bool) -> Floats:
        return rows if self._stream is None else self._stream.resample_chunk(rows.T.copy(), last).T
