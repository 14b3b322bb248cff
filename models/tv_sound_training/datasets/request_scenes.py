"""Scenes for the person detector: a known TV plays, and someone may say a word or a command over it."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from tv_sound_agent.features import RATE, Floats
from tv_sound_agent.person.cues import STEP_SAMPLES, CueExtractor
from tv_sound_agent.room import bearings

from ..files import Arrays, load_arrays
from ..simulator import dsp, household, people, programmes, request_sounds
from ..simulator.home import Home
from ..simulator.sounds import Sounds
from ..simulator.voices import Voice
from ..work_dir import Example, WorkDir

_SHARD_SIZE = 50
_SHARDS = {"train": 50, "validation": 2}
_LESSON_S = 32
"""Of programme, from which the TV's bearings are learned."""
_LATER_S = 20
"""Of further programme, from which the scenes are cut."""
_SCENES = 5
"""In each home."""
_STEPS = 128
"""Of the person detector in each scene: about 8 s."""
_SIZE = _STEPS * STEP_SAMPLES
_SPOKEN_DB = -17.0
"""Under a voice's own level. Fainter parts of a word are lost under any TV."""
_LONGEST_GAP_STEPS = 3
"""A gap of 0.2 s between words is still speech."""


def load(work: WorkDir, *features: str) -> tuple[Arrays, Arrays]:
    """Return the training and the validation scenes: each feature as (homes, scenes, steps, ...)."""
    training, validation = (
        load_arrays(work.shards(request, split, count, _SHARD_SIZE), *features) for split, count in _SHARDS.items()
    )
    return training, validation


def request(rng: Generator, sounds: Sounds) -> Example:
    """Return several scenes of one home: their cues, and for each step whether a person and the TV are heard."""
    home = _home(rng, sounds)
    lesson, later = _programmes(rng, sounds)
    lesson = home.play(lesson)
    if rng.random() < 0.2:
        talk = people.conversation(rng, people.gather(rng, sounds, home.room, (0.5, 4), 1), 8 * RATE)
        dsp.add(lesson, talk * dsp.gain(rng.uniform(-10, 0)), 0)
    lesson = home.record(rng, lesson, -35, rng.uniform(-45, -15))
    known = sum(bearings.summary(second) for second in np.split(lesson, _LESSON_S, axis=1))
    # The air is warmer or colder by now, and the satellite may have been nudged by a millimetre or two.
    home = request_sounds.warmer(home, rng.normal(0, 2))
    home = replace(home, tv_spot=replace(home.tv_spot, position=home.tv_spot.position + rng.normal(0, 0.001, 3)))
    tv = home.play(later)
    samples, labels = zip(*(_scene(rng, sounds, home, tv) for _ in range(_SCENES)), strict=True)
    cues = [CueExtractor([np.asarray(known)]).feed(each) for each in samples]
    return {"cues": np.stack(cues).astype(np.float16), "labels": np.stack(labels)}


def _home(rng: Generator, sounds: Sounds) -> Home:
    """Draw a home whose two microphones differ, as inside a housing. A fifth have a loudspeaker close by."""
    close = rng.random() < 0.2
    home = Home.draw(rng, sounds, "pair" if rng.random() < 0.9 else "processed_pair", "measured" if close else None)
    if close:
        home = replace(home, tv_spot=home.room.spot(rng, dsp.log_uniform(rng, 0.12, 0.8)))
    cases = np.stack([dsp.filter_of(dsp.ripple(rng, rng.uniform(0, 3), 3) * (dsp.OCTAVES > 0)) for _ in range(2)])
    return replace(
        home, microphones=replace(home.microphones, responses=dsp.filtered(home.microphones.responses, cases))
    )


def _programmes(rng: Generator, sounds: Sounds) -> list[Floats]:
    """Return what plays in the lesson, and later. At times that is one voice, whose sounds leave bins unlearned."""
    size = (_LESSON_S + _LATER_S) * RATE
    if rng.random() < 0.15:
        voice = Voice.draw(rng, sounds)
        words = [
            np.pad(request_sounds.wake_word(rng, voice), (0, int(rng.integers(4000))))
            for _ in range(rng.integers(3, 30))
        ]
        sound = np.tile(np.hstack([words[index] for index in rng.integers(len(words), size=120)])[:size], (2, 1))
    else:
        sound = np.hstack([programmes.programme(rng, sounds, size // 4) for _ in range(4)])
    if rng.random() < 0.25:  # wide stereo
        sound = sound + np.array([[1], [-1]], np.float32) * np.roll(sound[0], 4000) * dsp.gain(rng.uniform(-25, -8))
    return np.split(sound, [_LESSON_S * RATE], axis=1)


def _scene(rng: Generator, sounds: Sounds, home: Home, tv: Floats) -> tuple[Floats, Floats]:
    start = rng.integers(tv.shape[1] - _SIZE)
    sound = tv[:, start : start + _SIZE] * (rng.random() < 0.9)
    for cut in rng.integers(_SIZE, size=rng.integers(8) * (rng.random() < 0.2)):  # a recorder that drops samples
        sound[:, cut:] = np.roll(sound[:, cut:], rng.integers(RATE), axis=1)
    noise_db = rng.uniform(-45, -8)
    tv_heard = _step_levels_db(sound[0]) > max(noise_db, -25)
    spot = (
        request_sounds.in_line(rng, home) if rng.random() < 0.25 else home.room.spot(rng, dsp.log_uniform(rng, 0.2, 5))
    )
    person = people.Person.draw(rng, Voice.draw(rng, sounds), home.room, spot)
    spoken, at = np.zeros(_SIZE, np.float32), int(rng.uniform(0, 5) * RATE)
    level_db = rng.triangular(-7, 1, 16)
    for index in range(dsp.choose(rng, {0: 0.25, 1: 0.3, 2: 0.45})):
        phrase = (request_sounds.command if index else request_sounds.wake_word)(rng, person.voice)
        dsp.add(spoken, phrase, at)
        dsp.add(sound, dsp.at_level(person.utter(rng, phrase), level_db + rng.normal(0, 1.5)), at)
        at += len(phrase) + int(rng.uniform(0.3, 1.5) * RATE)
    if rng.random() < 0.6:
        chime = request_sounds.chime(rng, person.pose(0)) * dsp.gain(rng.uniform(-6, 20))
        after_word = np.argmax(spoken != 0) + int(rng.uniform(0.6, 1.4) * RATE)
        dsp.add(sound, chime, int(after_word if spoken.any() and rng.random() < 0.6 else rng.integers(_SIZE)))
    if rng.random() < 0.1:
        sound += household.chores(rng, sounds, home.room, _SIZE) * dsp.gain(rng.uniform(-25, -3))
    elif rng.random() < 0.3:
        sound += household.fan(rng, home.room, _SIZE) * dsp.gain(noise_db)
    speaking = ndimage.binary_closing(_step_levels_db(spoken) > _SPOKEN_DB, np.ones(_LONGEST_GAP_STEPS + 1))
    labels = np.column_stack([speaking, tv_heard]).astype(np.float32)
    return home.record(rng, sound, rng.uniform(-55, -25), noise_db), labels


def _step_levels_db(sound: Floats) -> Floats:
    levels: Floats = 10 * np.log10(np.square(sound).reshape(_STEPS, -1).mean(axis=1) + 1e-12)
    return levels
