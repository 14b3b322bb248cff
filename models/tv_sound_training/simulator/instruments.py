"""One person who plays one instrument, synthesised. The corpus has produced music only."""

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp

INSTRUMENTS = {"piano": 0.55, "guitar": 0.25, "bowed": 0.2}
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_NOTE_S, _PARTIALS = 2, 14


def solo(rng: Generator, size: int, instrument: str | None = None) -> Floats:
    """Return mono sound at 0 dB: a melody, with chords under it on a piano or a guitar."""
    instrument = instrument or dsp.choose(rng, INSTRUMENTS)
    lowest = {"piano": rng.integers(33, 48), "guitar": rng.integers(40, 46), "bowed": rng.integers(36, 52)}[instrument]
    body = dsp.ripple(rng, 3, 1.5) + dsp.ripple(rng, 2, 6) + dsp.low_pass(dsp.log_uniform(rng, 700, 4000), 1.5)
    ring_s, beat_s = dsp.log_uniform(rng, 0.3, 1.5), dsp.log_uniform(rng, 0.15, 0.6)
    track, start, degree = np.zeros(size, np.float32), -RATE // 4, 16
    notes: dict[int, Floats] = {}
    while start < size:
        degree, length = int(np.clip(degree + rng.integers(-3, 4), 10, 26)), rng.choice([1, 1, 2, 4]) * beat_s
        with_chord = instrument != "bowed" and rng.random() < 0.4
        for each in [degree, *(rng.integers(8) + np.array([0, 4, 9]) if with_chord else [])]:
            if each not in notes:
                pitch_hz = 440 * 2 ** ((lowest + 12 * (each // 7) + _SCALE[each % 7] - 69) / 12)
                notes[each] = _note(rng, instrument, pitch_hz, ring_s)
            held = int(RATE * length * (1 if instrument == "bowed" else rng.uniform(1, 3)))
            note = notes[each][:held] * dsp.gain(rng.normal(0, 3))
            note[-800:] *= np.linspace(1, 0, 800, dtype=np.float32)
            dsp.add(track, note, start + int(rng.integers(300)))
        start += int(RATE * (length * rng.uniform(0.93, 1.07) + (rng.uniform(0.5, 2) if rng.random() < 0.03 else 0)))
    return dsp.at_level(dsp.filtered(track, dsp.filter_of(body)), 0)


def _note(rng: Generator, instrument: str, pitch_hz: float, ring_s: float) -> Floats:
    time = np.arange(_NOTE_S * RATE, dtype=np.float32) / RATE
    ranks = np.arange(1, min(_PARTIALS, int(7000 / pitch_hz)) + 1, dtype=np.float32)[:, None]
    strengths = (10 ** (rng.normal(0, 4, ranks.shape) / 20) / ranks).astype(np.float32)
    if instrument == "bowed":
        phase = np.float32(2 * np.pi * pitch_hz) * (time + 1.5e-4 * np.sin(35 * time))
        sound = (strengths * np.sin(ranks * phase)).sum(axis=0) + 0.02 * rng.standard_normal(len(time), np.float32)
        return np.asarray(sound * np.minimum(time / 0.06, 1), np.float32)
    # A stiff string's partials lie sharp, and the high ones die first.
    partials_hz = ranks * np.sqrt(1 + (4e-4 if instrument == "piano" else 3e-5) * ranks**2)
    decays = np.exp(-time / ring_s * np.sqrt(ranks))
    sound = (strengths * decays * np.sin(np.float32(2 * np.pi * pitch_hz) * partials_hz * time)).sum(axis=0)
    sound[:400] += 0.15 * rng.standard_normal(400, np.float32) * np.exp(-time[:400] * 200)
    return np.asarray(sound * np.minimum(time / 0.003, 1), np.float32)
