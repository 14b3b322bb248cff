"""Bursts of noise from places with echoes of their own, heard by a real room with a detector that the test controls."""

from functools import cache
from itertools import cycle, islice

import numpy as np

from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.contract import Settings
from tv_sound_agent.detectors.default import Judgement
from tv_sound_agent.features import RATE
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.room.learning import Learning
from tv_sound_agent.room.room import Room

TV, SOFA, SPEAKER, KITCHEN = range(4)
LOUDSPEAKER, DOUBTFUL, PERSON = Judgement(8, 0.9, 0.7), Judgement(-2.2, 0.9, 0.7), Judgement(-8, 0.9, 0.7)
MUSIC = Judgement(8, 0.05, 0.7)


def response(place):
    rng = np.random.default_rng(place)
    echoes = rng.standard_normal((2, 2000)) * np.exp(-np.arange(2000) / 500) * 0.08
    echoes[[0, 1], rng.integers(3, size=2)] = 1
    return echoes / np.linalg.norm(echoes[0])


@cache
def sound(place, take=0, towards=0.0):
    """(2, samples): 20 s of syllables, or of steady noise on take -1. A place can have drifted towards the next."""
    rng, size = np.random.default_rng([place, take + 1]), 20 * RATE
    envelope = np.repeat(rng.random(200) ** 4, RATE // 10) if take >= 0 else 0.3
    echoes = np.cos(towards) * response(place) + np.sin(towards) * response(place + 100)
    spectrum = np.fft.rfft(0.05 * envelope * rng.standard_normal(size)) * np.fft.rfft(echoes, size)
    return (np.fft.irfft(spectrum) + 1e-4 * rng.standard_normal((2, size))).astype(np.float32)


def seconds(samples):
    return list(Seconds().feed(Block.of(samples.T)))


@cache
def heard(place, take=0, microphones=2, towards=0.0):
    """Twenty seconds. Tests learn from take 0, and judge take 1."""
    return seconds(sound(place, take, towards)[:microphones])


def moving(posture_s):
    """Seven minutes of a source that shifts to a new place every so often."""
    return [second for place in range(10, 17) for second in islice(cycle(heard(place)), posture_s)]


class Home:
    """A room and its sensor."""

    def __init__(self, path):
        self.learning = Learning.stored_at(path)
        self.room = Room(self, self.learning)
        self._pipeline = Pipeline(Settings(), self.room)
        self._judgement, self.judged_s = PERSON, 0

    def judge(self, second, signature):
        self.judged_s += 1
        return self._judgement

    def reset(self):
        """The chosen judgement has no memory."""

    @property
    def places(self):
        return self.learning.profile.places

    def play(self, sounds, judgement, count=None):
        """Return the sensor's state in each second. None is a second of silence."""
        self._judgement, pipeline = judgement, self._pipeline
        heard = islice(cycle(sounds), count or len(sounds))
        return [(pipeline.feed(second)[0] if second else pipeline.miss()).playing for second in heard]

    def press(self, action, sounds, judgement):
        """Return the outcome of a lesson."""
        self.learning.carry_out(action)
        source = cycle(sounds)
        while self.learning.lesson:
            self.play([next(source)], judgement)
        return self.room.status.last_lesson

    def turns_on(self, place, judgement=PERSON, **sound):
        self.play([None], judgement, 15)
        return self.play(heard(place, 1, **sound), judgement, 8)[-1]
