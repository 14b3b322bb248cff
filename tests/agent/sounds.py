"""Sound for the agent's tests."""

from itertools import groupby
from pathlib import Path

import numpy as np
import soundfile
import soxr

from tv_sound_agent.features import RATE

TV = Path(__file__).parents[1] / "fixtures/tv.flac"
TALK = TV.with_name("talk.flac")
LESSON = TV.with_name("tv_lesson.flac")
TONE_STEP_HZ = 500


def read(path):
    return soundfile.read(path, dtype="int16")[0]


def microphones_of(blocks):
    """Return (samples, microphones) at 16 kHz."""
    runs = groupby(filter(None, blocks), lambda block: block.rate)
    rows = ((rate, np.hstack([block.rows(block.layout.microphones) for block in run])) for rate, run in runs)
    return np.vstack([each.T if rate == RATE else soxr.resample(each.T, rate, RATE) for rate, each in rows])


def hiss(seconds, channels=2, steps=2):
    """Noise of a few 16-bit steps: by default a working microphone in a room too quiet to judge."""
    return np.random.default_rng(0).normal(0, steps, (int(seconds * RATE), channels)).round().astype(np.int16)


def tones(seconds, channels, rate=RATE):
    """Each channel has a pitch that tells its number."""
    phase = 2 * np.pi * TONE_STEP_HZ * np.outer(np.arange(int(seconds * rate)) / rate, np.arange(channels) + 1)
    return (3000 * np.sin(phase)).astype(np.int16)


def tones_in(samples):
    """Return, for each column of 16 kHz sound, the channels of `tones` that are in it."""
    spectra = np.abs(np.fft.rfft(samples[-RATE // 2 :], axis=0))
    strengths = spectra[TONE_STEP_HZ // 2 :: TONE_STEP_HZ // 2]
    return [set(np.flatnonzero(column > 0.05 * column.max()).tolist()) for column in strengths.T]
