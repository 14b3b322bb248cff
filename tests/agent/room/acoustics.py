"""Bursts of noise from places with echoes of their own, heard with a general score that the test chooses."""

from functools import cache
from itertools import cycle, islice

import numpy as np
from tv_sound_agent.room.signature import Ear

from tv_sound_agent.contract import REFERENCE_REPEAT_S, Action, Settings
from tv_sound_agent.decision import Decision
from tv_sound_agent.features import RATE, Second, Seconds

TV, SOFA, SPEAKER, KITCHEN = range(4)
LOUDSPEAKER, LIVE = 0.9, 0.01


def response(place):
    rng = np.random.default_rng(place)
    echoes = rng.standard_normal((2, 2000)) * np.exp(-np.arange(2000) / 500) * 0.08
    echoes[[0, 1], rng.integers(3, size=2)] = 1
    return echoes / np.linalg.norm(echoes[0])


def through(echoes, sound):
    size = len(sound) + echoes.shape[1]
    return np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(echoes, size))[:, : len(sound)].astype(np.float32)


@cache
def sound(place, seconds=20, take=0):
    """(2, samples) of syllables, or of steady noise on take -1."""
    rng = np.random.default_rng([place, take + 1])
    envelope = np.repeat(rng.random(seconds * 10) ** 4, RATE // 10) if take >= 0 else 0.3
    voice = through(response(place), 0.05 * envelope * rng.standard_normal(seconds * RATE))
    return voice + 1e-4 * rng.standard_normal(voice.shape, np.float32)


def examples(samples, general):
    ear = Ear()
    return [ear.listen(Second(rows), general, for_teaching=True) for rows in Seconds(len(samples)).feed(samples.T)]


@cache
def heard(place, general, take=0, microphones=2):
    """Twenty seconds of examples. Tests learn from take 0, and judge take 1."""
    return examples(sound(place, take=take)[:microphones], general)


def play(room, seconds, count=None):
    """Return the sensor's state in each second."""
    decision, states = Decision(), []
    for example in islice(cycle(seconds), count or len(seconds)):
        if example:
            room.count(example.microphones)
        decision.step(room.take(example, example.general if example else 0), Settings())
        states.append(decision.playing)
    return states


def press(room, action, seconds):
    """Return the outcome of a lesson."""
    room.obey(action)
    learning, source = room.status.phase, cycle(seconds)
    while room.status.phase is learning:
        play(room, [next(source)])
    return room.status.phase


def live(room, seconds, minutes, *, on):
    """Let time pass with the linked entity in one state."""
    for _ in range(minutes):
        room.obey(Action.REFERENCE_ON if on else Action.REFERENCE_OFF)
        play(room, seconds, REFERENCE_REPEAT_S)


def turns_on(room, place, general, microphones=2):
    room.reset()
    return play(room, heard(place, general, 1, microphones), 12)[-1]
