"""One second at 16 kHz -> spectra and log-mel bands. Training uses this same code."""

import math
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Spectrum = NDArray[np.complex64]

RATE = 16_000
FFT_SIZE = 512
FRAMES = 64
HOP = RATE // FRAMES
BINS = FFT_SIZE // 2 + 1
LEAD_IN = FFT_SIZE - HOP
"""Samples of the second before, with which the first frame starts."""
SILENCE_DBFS = -120.0


class Second:
    """One second from a pair of microphones, or from one. Each feature is computed when first asked for."""

    def __init__(self, samples: Floats) -> None:
        self.samples = samples
        """(microphones, LEAD_IN + RATE)"""

    @cached_property
    def level_dbfs(self) -> float:
        """RMS level of the first microphone."""
        heard = self.samples[0, LEAD_IN:]
        return dbfs(float(heard.dot(heard)) / RATE)

    @cached_property
    def spectrum(self) -> Spectrum:
        """(microphones, FRAMES, BINS)"""
        return stft(self.samples)

    @cached_property
    def powers(self) -> Floats:
        """(microphones, FRAMES, BINS)"""
        return power(self.spectrum)


def dbfs(mean_square: float) -> float:
    """Return a level in decibels, where a full scale of 1 is 0 and silence is `SILENCE_DBFS`."""
    return 10 * math.log10(mean_square + 10 ** (SILENCE_DBFS / 10))


def frames(samples: Floats, size: int, hop: int) -> Floats:
    """Return overlapping frames of (..., samples) as (..., frames, size)."""
    samples = np.ascontiguousarray(samples)
    *outer, step = samples.strides
    count = (samples.shape[-1] - size) // hop + 1
    return np.ndarray((*samples.shape[:-1], count, size), samples.dtype, samples, 0, (*outer, hop * step, step))


def stft(samples: Floats, size: int = FFT_SIZE, hop: int = HOP, fft_size: int = FFT_SIZE) -> Spectrum:
    """Return the spectra of Hann frames of (..., samples), as (..., frames, bins)."""
    windowed = frames(samples, size, hop).copy()
    windowed *= _hann(size)
    # With any other norm NumPy leaves single precision, which takes ten times as long.
    return np.fft.rfft(windowed, fft_size, norm="ortho").astype(np.complex64, copy=False)


def power(spectrum: Spectrum) -> Floats:
    """Return the squared magnitude."""
    magnitudes: Floats = np.abs(spectrum)
    magnitudes *= magnitudes
    return magnitudes


def mean(values: NDArray[Any]) -> Any:
    """Return the mean along the last axis, several times as fast as NumPy's own."""
    return values.dot(_ones(values.shape[-1], values.dtype)) / values.shape[-1]


def band_means(values: Floats, bands: int) -> Floats:
    """Return (frames, bins) as (frames, bands)."""
    width = values.shape[1] // bands
    means: Floats = mean(values.reshape(-1, width)).reshape(-1, bands)
    return means


def without_trend(size: int, degree: int) -> Floats:
    """Return the matrix that takes the best-fitting polynomial out of `size` values."""
    # By Gram-Schmidt, since a call to LAPACK would cost the listening process 2 MB.
    matrix = np.eye(size)
    for exponent in range(degree + 1):
        trend = (matrix * np.linspace(-1, 1, size) ** exponent).sum(axis=1)
        matrix -= np.outer(trend, trend) / np.square(trend).sum()
    return matrix.astype(np.float32)


@cache
def mel_filters(bands: int, low_hz: float, high_hz: float) -> Floats:
    """Return triangular filters evenly spaced in mel, as (BINS, bands)."""
    mel = np.log1p(np.fft.rfftfreq(FFT_SIZE, 1 / RATE) / 700)[:, None]
    edges, width = np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), bands + 2, retstep=True)
    filters: Floats = np.maximum(0, 1 - np.abs(mel - edges[1:-1]) / width).astype(np.float32)
    return filters


@lru_cache(maxsize=8)
def _ones(size: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    return np.ones(size, dtype)


@cache
def _hann(size: int) -> Floats:
    return np.hanning(size + 1)[:-1].astype(np.float32)
