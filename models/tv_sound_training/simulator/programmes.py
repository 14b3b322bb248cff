"""What a TV plays."""

from collections.abc import Mapping

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp, instruments
from .sounds import Sounds, excerpt, pick
from .voices import Voice

PRODUCED = {"dialogue": 0.26, "news": 0.18, "music": 0.28, "advert": 0.08}
GENRES = {**PRODUCED, "unproduced": 0.2}
"""`unproduced` is bare speech with long gaps, as in a voice message or a video call."""
_SOLO_SHARE = 0.06
"""Of the music. The synthesised instruments are heard in both classes, so that their sound alone proves nothing."""


def programme(rng: Generator, sounds: Sounds, size: int) -> Floats:
    """Return (2, size) of stereo at 0 dB: items of all genres, cut one after another."""
    return stems(rng, sounds, size, GENRES)[:2]


def stems(rng: Generator, sounds: Sounds, size: int, genres: Mapping[str, float]) -> Floats:
    """Return (4, size): the left and right of a programme of the weighted genres, its music, and its speech."""
    track, start = np.zeros((4, size), np.float32), 0
    while start < size:
        length = min(int(rng.uniform(12, 45) * RATE), max(size - start, RATE))
        dsp.add(track, _item(rng, sounds, length, dsp.choose(rng, genres)) * dsp.gain(rng.normal(0, 2)), start)
        start += length + int(RATE * (rng.uniform(2, 5) if rng.random() < 0.2 else rng.uniform(0, 0.6)))
    return track


def _item(rng: Generator, sounds: Sounds, size: int, genre: str) -> Floats:
    item = np.zeros((4, size), np.float32)
    if genre == "music":
        item[:3] += _music(rng, sounds, size)
        if rng.random() < 0.45:
            voice = _speech(rng, sounds, size, gap_s=0.5, singing=rng.random() < 0.75)
            item[:2] += voice * dsp.gain(rng.uniform(-6, 4))
    else:
        gap_s = {"dialogue": 0.7, "news": 0.25, "advert": 0.15, "unproduced": 1.2}[genre]
        item[[0, 1, 3]] += _speech(rng, sounds, size, gap_s, singing=False)
        if rng.random() < {"dialogue": 0.5, "news": 0.15, "advert": 0.95, "unproduced": 0}[genre]:
            item[:3] += _music(rng, sounds, size) * dsp.gain(rng.uniform(-22, -5))
        if sounds.household and genre != "unproduced" and rng.random() < 0.4:
            effects = dsp.at_level(excerpt(rng, pick(rng, sounds.household), size), rng.uniform(-25, -6))
            item[:2] += effects * rng.uniform(0.4, 1, (2, 1)).astype(np.float32)
    if genre != "unproduced" and rng.random() < 0.85:
        item = dsp.compress(item, rng.uniform(1.5, 6), rng.uniform(6, 20), dsp.log_uniform(rng, 0.04, 0.4))
    return dsp.at_level(item, 0)


def _music(rng: Generator, sounds: Sounds, size: int) -> Floats:
    if rng.random() < _SOLO_SHARE:
        middle = instruments.solo(rng, size)
    else:
        middle = dsp.at_level(excerpt(rng, pick(rng, sounds.music), size, rng.uniform(0.75, 1.25)), 0)
    side = np.roll(middle, rng.integers(100, 500)) * rng.uniform(0.1, 0.6)
    return np.stack([middle + side, middle - side, middle])


def _speech(rng: Generator, sounds: Sounds, size: int, gap_s: float, *, singing: bool) -> Floats:
    """Return mono speech of a few voices, with the microphone, room and noise of its own recording."""
    cast = [Voice.draw(rng, sounds) for _ in range(rng.integers(1, 4))]
    track, start = np.zeros(size, np.float32), int(rng.uniform(-0.3, 0.3) * RATE)
    while start < size:
        voice, seconds = cast[rng.integers(len(cast))], dsp.log_uniform(rng, 0.4, 5)
        phrase = voice.sing(rng, seconds + 1) if singing else voice.speak(rng, seconds)
        dsp.add(track, phrase * dsp.gain(rng.normal(0, 2)), start)
        start += len(phrase) + int(min(rng.exponential(gap_s), 3) * RATE)
    curve = dsp.ripple(rng, 1.5, 1) + dsp.high_pass(rng.uniform(40, 120), 2) + dsp.peak(3500, rng.uniform(0, 5), 0.8)
    response = dsp.filter_of(curve)
    if singing or rng.random() < 0.4:
        time = np.arange(int(rng.uniform(0.2, 0.9) * RATE))
        tail = (rng.standard_normal(len(time)) * np.exp(-dsp.DECAY_60_DB * time / len(time)) * (time > 100)).astype(
            np.float32
        )
        tail *= dsp.gain(rng.uniform(-20, -3)) / np.linalg.norm(tail)
        tail[0] = 1
        response = dsp.convolve(tail, response)
    track = dsp.at_level(dsp.filtered(track, response), 0)
    if rng.random() < 0.5:
        track += dsp.noise(rng, dsp.ripple(rng, 3, 1) - 3 * dsp.OCTAVES, 1, size)[0] * dsp.gain(rng.uniform(-45, -20))
    return track
