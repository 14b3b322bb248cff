"""What is heard around a voice request: the wake word, the satellite's chime, and the command."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from . import dsp
from .home import Home
from .rooms import ShoeboxRoom, Spot
from .voices import Voice

_PARTIALS: tuple[tuple[float, ...], ...] = (
    (1,),
    (1, 2, 3),
    (1, 2.76, 5.4),
    (1, 1.26, 1.5, 2),
    tuple(range(1, 12)),
    tuple(range(1, 20, 2)),
)


def warmer(home: Home, celsius: float) -> Home:
    """Return the home on a warmer day. Measured responses stay as they are."""
    if isinstance(home.room, ShoeboxRoom):
        return replace(home, room=replace(home.room, celsius=home.room.celsius + celsius))
    return home


def in_line(rng: Generator, home: Home) -> Spot:
    """Return a place between the microphones and the TV; in a measured room, any place but the TV's."""
    if not isinstance(home.room, ShoeboxRoom):
        return home.room.spot(rng, 1)
    array, share = home.room.microphones.mean(axis=0), rng.uniform(0.3, 0.95)
    position = array + share * (home.tv_spot.position - array)
    return Spot(position, share * home.tv_spot.distance_m, int(rng.integers(2**62)))


def wake_word(rng: Generator, voice: Voice) -> Floats:
    """Return a phrase of 0.5 to 1 s."""
    while not 0.5 * RATE < len(phrase := voice.speak(rng, rng.uniform(0.4, 0.7))) < RATE:
        pass
    return phrase


def command(rng: Generator, voice: Voice) -> Floats:
    """Return about 3 s of speech, with a pause of 0.2 to 0.45 s in it."""
    first, second = (voice.speak(rng, rng.uniform(0.8, 1.4)) for _ in range(2))
    return np.hstack([first, np.zeros(int(rng.uniform(0.2, 0.45) * RATE), np.float32), second])


def chime(rng: Generator, room_response: Floats) -> Floats:
    """Return a satellite's chime at 0 dB: beeps, a bell, a chord or a glide, from right by the microphones."""
    size = int(rng.uniform(0.15, 1.3) * RATE)
    partials, fall = _PARTIALS[rng.integers(len(_PARTIALS))], rng.uniform(0.5, 2)
    ringing, glide = rng.random() < 0.6, rng.uniform(-0.5, 1) * (rng.random() < 0.15)
    notes, decay_s = rng.integers(1, 6 if ringing else 4), dsp.log_uniform(rng, 0.08, 2)
    sound = np.zeros(size, np.float32)
    for start in np.arange(notes) * int(size / notes * (rng.uniform(0.05, 1) if ringing else 1)):
        time = np.arange(size - start if ringing else size // notes, dtype=np.float32) / RATE
        pitch_hz = dsp.log_uniform(rng, 250, 1600)
        phase = 2 * np.pi * pitch_hz * time * (1 + glide * time / 2)
        tones = (np.sin(phase * ratio) / ratio**fall for ratio in partials if ratio * pitch_hz < 7500)
        strike = rng.standard_normal(len(time), np.float32) * np.exp(-time * 60) * dsp.gain(rng.uniform(-50, -10))
        note = sum(tones, strike) * np.exp(-time / decay_s)
        dsp.add(sound, dsp.faded(note.astype(np.float32), dsp.log_uniform(rng, 0.001, 0.03)), int(start))
    response = room_response / np.linalg.norm(room_response[0]) * dsp.gain(rng.uniform(-25, -2))
    for row in response:
        row[rng.integers(3)] += rng.uniform(0.5, 1)
    return dsp.at_level(dsp.convolve(sound, response.astype(np.float32)), 0)
