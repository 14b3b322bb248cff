"""What cameras and voice boards do to their microphone's signal. It happens to people and TVs alike."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy import ndimage, signal

from tv_sound_agent.features import Floats

from . import dsp

_MU = 255
"""Of G.711, the codec of most cameras."""


@dataclass(frozen=True)
class Processing:
    """One device's filters, noise suppression, dynamics and codec. A depth of 0 or a ratio of 1 turns a stage off."""

    response: Floats
    suppression_db: float
    ratio: float
    depth_db: float
    release_s: float
    codec: str | None
    level_dbfs: float

    @classmethod
    def draw(cls, rng: Generator) -> Processing:
        """Draw a device that cuts the bass, narrows the band, compresses, or does several of these."""
        band = dsp.choose(rng, {"full": 0.3, "bass cut": 0.42, "telephone": 0.18, "8 kHz": 0.1})
        curve = np.zeros_like(dsp.CURVE_HZ)
        if band in ("bass cut", "telephone"):
            curve += dsp.high_pass(rng.uniform(150 if band == "bass cut" else 250, 380), rng.uniform(2, 6))
        if band in ("telephone", "8 kHz"):
            orders = [2, 4, 8, 30] if band == "telephone" else [30]
            curve += dsp.low_pass(rng.uniform(3200, 3800), int(rng.choice(orders)))
        suppression_db = rng.uniform(8, 25) * (rng.random() < 0.35)
        ratio = rng.uniform(2, 9) if rng.random() < (0.8 if band == "full" else 0.3) else 1
        # A short release is a compressor, and a long one is gain control.
        release_s = dsp.log_uniform(rng, 0.04, 2)
        codec = dsp.choose(rng, {None: 0.7, "mu-law": 0.15, "transform": 0.15})
        return cls(
            dsp.filter_of(curve), suppression_db, ratio, rng.uniform(10, 35), release_s, codec, rng.uniform(-42, -18)
        )

    def apply(self, rng: Generator, sound: Floats) -> Floats:
        """Return (microphones, samples) as the device gives them out."""
        if self.suppression_db:
            sound = suppress_noise(sound, self.suppression_db)
        sound = dsp.compress(dsp.filtered(sound, self.response), self.ratio, self.depth_db, self.release_s)
        sound = dsp.at_level(sound, self.level_dbfs)
        if self.codec == "mu-law":
            steps = np.round(127 * np.log1p(_MU * np.abs(sound)) / np.log1p(_MU))
            return np.asarray(np.sign(sound) * np.expm1(steps / 127 * np.log1p(_MU)) / _MU, np.float32)
        return _transform_coded(sound, rng.uniform(0.3, 1.2)) if self.codec else sound


def suppress_noise(sound: Floats, depth_db: float) -> Floats:
    """Turn down what is near each frequency's noise floor."""
    spectrum = signal.stft(sound, nperseg=512)[2]
    power = ndimage.uniform_filter1d(np.abs(spectrum) ** 2, 3) + 1e-20
    floor = 4 * np.percentile(power[..., ::4], 15, axis=-1, keepdims=True)
    return _samples(spectrum * np.maximum(1 - floor / power, dsp.gain(-depth_db)), sound.shape[1])


def _transform_coded(sound: Floats, coarseness: float) -> Floats:
    """Round the spectrum in steps that follow its envelope, as AAC and Opus do at low bit rates."""
    spectrum = signal.stft(sound, nperseg=512)[2]
    steps = coarseness * ndimage.uniform_filter1d(np.abs(spectrum), 24, axis=1).clip(1e-9)
    return _samples(np.round(spectrum / steps) * steps, sound.shape[1])


def _samples(spectrum: Floats, size: int) -> Floats:
    return np.asarray(signal.istft(spectrum, nperseg=512)[1][:, :size], np.float32)
