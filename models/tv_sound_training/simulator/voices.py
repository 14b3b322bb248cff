"""Phrases, song and laughter in a recorded voice."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import fft, ndimage, signal

from tv_sound_agent.features import RATE, Floats, frames

from . import dsp
from .sounds import Clip, Sounds, at_speed, excerpt, pick

_NATURAL_FUNDAMENTAL_DB = -3.0
"""A voice's fundamental beside its strongest low harmonic, through a flat microphone."""
_MAX_BASS_BOOST_DB = 14.0


def restored(clip: Floats) -> Floats | None:
    """Undo a recording's noise floor, long pauses and loss of bass, or return None if that cannot be done.

    Many speech corpora are recorded on phones. Left as they are, live voices would sound like small loudspeakers.
    """
    pieces = frames(clip, 1024, 512) * np.hanning(1024).astype(np.float32)
    energy = pieces.std(axis=1)
    power = np.abs(fft.rfft(pieces[energy > np.percentile(energy, 65)], dsp.CURVE_SIZE)) ** 2
    correlation = fft.irfft(np.sqrt(power) * (dsp.CURVE_HZ < 1500))
    shortest, longest = RATE // 400, RATE // 75
    lags = shortest + correlation[:, shortest:longest].argmax(axis=1)
    rows = np.flatnonzero(correlation[np.arange(len(lags)), lags] > 0.35 * correlation[:, 0])
    if len(rows) < 8:
        return None
    fundamentals = ndimage.maximum_filter1d(power, 5)[rows, np.round(dsp.CURVE_SIZE / lags[rows]).astype(int)]
    strongest = power[rows][:, dsp.CURVE_HZ < 1000].max(axis=1)
    boost_db = max(0.0, _NATURAL_FUNDAMENTAL_DB - 10 * np.log10(np.median(fundamentals / strongest)))
    if boost_db > _MAX_BASS_BOOST_DB:
        return None
    pitch_hz = RATE / np.median(lags[rows])
    curve = boost_db * np.interp(np.log2(dsp.CURVE_HZ / pitch_hz), [0, 1.4], [1, 0]) + dsp.high_pass(0.55 * pitch_hz, 3)
    clip = dsp.filtered(clip, dsp.filter_of(curve))
    levels = ndimage.maximum_filter1d(dsp.envelope_db(clip), 7)
    loud = np.percentile(levels, 95)
    floor = np.clip(np.percentile(levels[levels > loud - 70], 8) + 6, loud - 50, loud - 25)
    clip = dsp.with_gains(clip, ndimage.uniform_filter1d(np.clip(2.5 * (levels - floor), -25, 0), 5))
    near_speech = np.repeat(ndimage.maximum_filter1d(levels > max(floor, loud - 32), 15), dsp.STEP)
    clip = clip[: len(near_speech)][near_speech]
    return dsp.at_level(clip, -26) if len(clip) > 2 * RATE else None


@dataclass(frozen=True)
class Voice:
    """One person's voice. Every method returns mono sound at about 0 dB."""

    clip: Clip
    speed: float
    effort: float = 0.0
    """From 0, as recorded, to 1 for a voice that is often raised: higher, and with a weaker fundamental."""

    @classmethod
    def draw(cls, rng: Generator, sounds: Sounds) -> Voice:
        """Draw a recorded voice, a little higher or lower than it was."""
        return cls(pick(rng, sounds.voices), rng.uniform(0.86, 1.1), max(0, rng.uniform(-1, 1)))

    def speak(self, rng: Generator, seconds: float) -> Floats:
        """Return a phrase of about this length, cut at quiet points."""
        slack = RATE // 4
        raised = self.effort * rng.random()
        speed = self.speed * (1 + 0.3 * raised)
        size = min(int(seconds * RATE * speed) + 2 * slack, len(self.clip))
        start = int(rng.integers(len(self.clip) - size + 1))
        part = np.asarray(self.clip[start : start + size], np.float32)
        levels, edge = dsp.envelope_db(part), slack // dsp.STEP
        first, last = levels[:edge].argmin(), len(levels) - edge + levels[-edge:].argmin()
        phrase = at_speed(part[first * dsp.STEP : last * dsp.STEP], speed)
        if raised:
            phrase = dsp.filtered(phrase, dsp.filter_of(raised * (dsp.peak(1500, 5, 1) - dsp.peak(160, 9, 0.9))))
        return dsp.at_level(dsp.faded(phrase), 0)

    def sing(self, rng: Generator, seconds: float) -> Floats:
        """Return a melody on this voice's vowels."""
        steps = int(seconds * 100) + 20
        notes = np.repeat(rng.choice([0, 2, 4, 5, 7, 9, 12], steps // 12), rng.integers(15, 70, steps // 12))[:steps]
        vibrato = rng.uniform(0.05, 0.5) * np.sin(np.arange(steps) * rng.uniform(0.3, 0.4))
        semitones = ndimage.uniform_filter1d(notes.astype(float), 7) + vibrato + 0.2 * dsp.wander(rng, steps, 8)
        return self._voiced(rng, dsp.log_uniform(rng, 95, 280) * 2 ** (semitones / 12), breath=0.03)

    def laugh(self, rng: Generator, seconds: float) -> Floats:
        """Return breathy bursts that fall in pitch."""
        time = np.arange(int(min(seconds, 2.5) * 100) + 40) / 100
        bursts = np.cos(2 * np.pi * rng.uniform(4, 6) * time + 0.6 * dsp.wander(rng, len(time), 25))
        pitch_hz = dsp.log_uniform(rng, 160, 450) * 2 ** (0.15 * bursts - 0.25 * time)
        return dsp.at_level(dsp.with_gains(self._voiced(rng, pitch_hz, breath=0.4), 13 * bursts - 4 * time), 0)

    def _voiced(self, rng: Generator, step_pitches_hz: dsp.Curve, breath: float) -> Floats:
        """Excite the slowed-down spectral envelope of a phrase with pulses of the given pitch."""
        pitch_hz = np.repeat(step_pitches_hz, dsp.STEP)
        phase = np.pi * np.cumsum(pitch_hz) / RATE + 0.1
        harmonics = int(RATE / 2 / pitch_hz.max())
        pulses = (np.sin((2 * harmonics + 1) * phase) / np.sin(phase) - 1) / np.sqrt(2 * harmonics)
        source = signal.stft((pulses + breath * rng.standard_normal(len(pulses))).astype(np.float32), nperseg=512)[2]
        spoken = np.abs(signal.stft(excerpt(rng, self.clip, len(pulses) // 3 + 1024), nperseg=512)[2]) ** 2
        shape = ndimage.uniform_filter(spoken, (9, 2)).clip(1e-14) ** 0.5
        shape /= shape.max(axis=0) ** 0.6
        sound = signal.istft(source * np.repeat(shape, 3, axis=1)[:, : source.shape[1]], nperseg=512)[1]
        return dsp.at_level(dsp.faded(sound[: len(pulses)].astype(np.float32), 0.05), 0)
