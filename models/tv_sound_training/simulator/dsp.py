"""Signal helpers. Sound is float32 at 16 kHz, with time on the last axis."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import fft, ndimage, signal

from tv_sound_agent.features import RATE, Floats

Curve = NDArray[Any]
"""Gains in dB at `CURVE_HZ`."""

CURVE_SIZE = 2048
CURVE_HZ = np.maximum(fft.rfftfreq(CURVE_SIZE, 1 / RATE), 3)
OCTAVES = np.log2(CURVE_HZ / 1000)
STEP = RATE // 100
"""Samples in one step of an envelope."""

DECAY_60_DB = 6.9
"""ln(1000): an amplitude that goes as exp(-DECAY_60_DB * t / T) has fallen by 60 dB at the reverberation time T."""


def choose[T](rng: Generator, weights: Mapping[T, float]) -> T:
    """Draw one key, in proportion to its weight."""
    shares = np.array(list(weights.values()), float)
    return list(weights)[rng.choice(len(shares), p=shares / shares.sum())]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    """Draw evenly on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def gain(decibels: float) -> float:
    """Return the amplitude factor."""
    return float(10 ** (decibels / 20))


def envelope_db(sound: Floats) -> Floats:
    """Return the level of each step of the first channel."""
    first = np.atleast_2d(sound)[0]
    steps = first[: len(first) // STEP * STEP].reshape(-1, STEP)
    levels: Floats = 10 * np.log10(np.einsum("ij,ij->i", steps, steps) / STEP + 1e-14)
    return levels


def at_level(sound: Floats, level_db: float) -> Floats:
    """Scale a sound so that its active part, within 20 dB of its loud steps, has this RMS level."""
    levels = envelope_db(sound)
    if not len(levels) or levels.max() < -130:
        return sound
    active = levels[levels > np.percentile(levels[levels > -130], 97) - 20]
    return sound * gain(float(level_db - 10 * np.log10(np.mean(10 ** (active / 10)))))


def with_gains(sound: Floats, step_gains_db: Curve) -> Floats:
    """Apply one gain a step, smoothly."""
    gains = (10 ** (np.append(step_gains_db, [step_gains_db[-1]] * 2) / 20)).astype(np.float32)
    ramps = gains[:-1, None] + np.diff(gains)[:, None] * np.linspace(0, 1, STEP, False, dtype=np.float32)
    shaped: Floats = sound * ramps.ravel()[: sound.shape[-1]]
    return shaped


def compress(sound: Floats, ratio: float, depth_db: float, release_s: float) -> Floats:
    """Compress all that is within `depth_db` of the loud steps."""
    levels = envelope_db(sound)
    size = max(2, round(release_s * 100))
    held = ndimage.uniform_filter1d(ndimage.maximum_filter1d(levels, size, origin=(size - 1) // 2), 3)
    return with_gains(sound, -(1 - 1 / ratio) * np.maximum(0, held - np.percentile(levels, 97) + depth_db))


def wander(rng: Generator, size: int, period: float) -> Curve:
    """Return a smooth random line of about unit deviation that turns every `period` points."""
    knots = int(np.ceil(size / period + 3))
    return np.asarray(np.interp(np.arange(size) / period + rng.random(), np.arange(knots), rng.normal(size=knots)))


def ripple(rng: Generator, depth_db: float, per_octave: float) -> Curve:
    """Return random peaks and dips."""
    knots = np.arange(-9, 4, 1 / per_octave) + rng.random() / per_octave
    return np.asarray(np.interp(OCTAVES, knots, rng.normal(0, depth_db, len(knots))))


def high_pass(corner_hz: float, order: float) -> Curve:
    """Return a Butterworth slope."""
    return np.asarray(-10 * np.log10(1 + (corner_hz / CURVE_HZ) ** (2 * order)))


def low_pass(corner_hz: float, order: float) -> Curve:
    """Return a Butterworth slope."""
    return np.asarray(-10 * np.log10(1 + (CURVE_HZ / corner_hz) ** (2 * order)))


def peak(centre_hz: float, height_db: float, octaves: float) -> Curve:
    """Return a bell."""
    return np.asarray(height_db * np.exp(-0.5 * (np.log2(CURVE_HZ / centre_hz) / octaves) ** 2))


def curve_of(response: Floats, octaves: float) -> Curve:
    """Return the power response of the first channel, averaged over a width in octaves, at 0 dB in the middle."""
    spectrum = np.abs(fft.rfft(np.atleast_2d(response)[0].astype(float), 8 * CURVE_SIZE)) ** 2
    total = np.cumsum(spectrum)
    low, high = (np.minimum(CURVE_HZ * 2 ** (side * octaves / 2), RATE / 2 + side * 20 - 20) for side in (-1, 1))
    hz = np.linspace(0, RATE / 2, len(total))
    curve = 10 * np.log10((np.interp(high, hz, total) - np.interp(low, hz, total)) / (high - low) + 1e-12)
    return np.asarray(curve - curve[(CURVE_HZ > 400) & (CURVE_HZ < 3000)].mean())


def filter_of(curve: Curve) -> Floats:
    """Return the minimum-phase impulse response with these gains."""
    cepstrum = fft.irfft(np.maximum(curve, curve.max() - 80) * np.log(10) / 20)
    cepstrum[1 : CURVE_SIZE // 2] *= 2
    cepstrum[CURVE_SIZE // 2 + 1 :] = 0
    response: Floats = fft.irfft(np.exp(fft.rfft(cepstrum)))[: CURVE_SIZE // 2].astype(np.float32)
    return response


def convolve(sound: Floats, response: Floats) -> Floats:
    """Return the whole convolution, with channels broadcast."""
    dimensions = max(sound.ndim, response.ndim)
    result: Floats = signal.oaconvolve(
        np.array(sound, ndmin=dimensions, copy=None), np.array(response, ndmin=dimensions, copy=None), axes=-1
    )
    return result


def filtered(sound: Floats, response: Floats) -> Floats:
    """Return the convolution, cut to the sound's length."""
    return convolve(sound, response)[..., : sound.shape[-1]]


def add(track: Floats, sound: Floats, start: int) -> None:
    """Mix a sound into a track, as far as it fits; it may start before the track does."""
    sound = sound[..., max(0, -start) :]
    part = track[..., max(0, start) : max(0, start) + sound.shape[-1]]
    part += sound[..., : part.shape[-1]]


def faded(sound: Floats, seconds: float = 0.015) -> Floats:
    """Return a copy with soft ends."""
    size = min(int(seconds * RATE), sound.shape[-1] // 2)
    sound, ramp = sound.copy(), np.linspace(0, 1, size, dtype=np.float32)
    sound[..., :size] *= ramp
    sound[..., sound.shape[-1] - size :] *= ramp[::-1]
    return sound


def noise(rng: Generator, curve: Curve, channels: int, size: int) -> Floats:
    """Return independent channels of noise with this spectrum, at 0 dB."""
    padded = fft.next_fast_len(size, real=True)
    shape = np.interp(np.linspace(0, 1, padded // 2 + 1), np.linspace(0, 1, len(curve)), 10 ** (curve / 20))
    spectrum = rng.standard_normal((channels, 2 * len(shape)), np.float32).view(np.complex64)
    sound: Floats = fft.irfft(spectrum * shape.astype(np.float32), padded)[:, :size]
    return sound / float(sound[0].std())
