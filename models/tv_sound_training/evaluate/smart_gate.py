"""Measures who spoke, and when they stopped, in a learned home."""

from collections.abc import Iterator

import numpy as np

from tv_sound_agent.blocks import Block
from tv_sound_agent.contract import Answer, WakeOrigin
from tv_sound_agent.detectors.models import Models
from tv_sound_agent.features import RATE, Floats
from tv_sound_agent.person import from_files
from tv_sound_agent.person.requests import VoiceRequests
from tv_sound_agent.room.profile import Profile

from ..simulator import dsp, people, programmes, request_sounds
from ..simulator.voices import Voice
from .home_recordings import MINUTE, PEOPLE_M, HomeRecorder, HomeRecordings

_OPENS_S = 6
"""A request opens this far into each clip."""
_JUDGED_S = 3
"""The integration may refuse it this much later."""
_COMMAND_AT_S = 6.7
_COMMAND_CLIP_S = 12
_SILENCE_S = 0.7
"""Home Assistant's default for "finished speaking"."""
_END_WITHIN_S = 0.8
_WORDS = {
    "TV": (20, 0),
    "person, 6 dB over the TV": (12, 6),
    "person, as loud": (16, 0),
    "person, 6 dB under": (6, -6),
    "person, as loud, in line": (6, 0),
    "person, as loud, 4 s late": (10, 0),
}
"""How many in each home, and their level over the TV in dB."""
_COMMANDS = {"6 dB over dialogue": (8, 6), "as loud": (4, 0)}


def record_words(recorder: HomeRecorder, name: str, bed: Floats) -> Floats:
    """Return (clips, microphones, samples): a word over the TV, perhaps a chime, and no command after it."""
    rng, home, (count, level_db) = recorder.rng, recorder.home, _WORDS[name]
    clips = []
    for _ in range(count):
        person = _person(recorder, in_line="in line" in name)
        phrase = request_sounds.wake_word(rng, person.voice)
        word = home.play(np.tile(np.pad(phrase, (0, RATE // 2)), (2, 1))) if name == "TV" else person.utter(rng, phrase)
        clip = _excerpt(recorder, bed, _OPENS_S + _JUDGED_S)
        end = int((_OPENS_S - (4 if "late" in name else rng.uniform(0, 1.5))) * RATE)
        dsp.add(clip, dsp.at_level(word, level_db), end - len(phrase))
        if rng.random() < 0.8:
            chime = request_sounds.chime(rng, person.pose(0)) * dsp.gain(rng.uniform(-3, 18))
            dsp.add(clip, chime, end + int(rng.uniform(0.03, 0.5) * RATE))
        clips.append(recorder.record(clip))
    return np.stack(clips)


def record(recorder: HomeRecorder) -> Iterator[tuple[str, Floats]]:
    """Yield the clips of words and of commands, and where each command ends, as a share of its clip."""
    rng, bed = recorder.rng, np.hstack([recorder.tv(), recorder.tv()])
    for name in _WORDS:
        yield name, record_words(recorder, name, bed)
    dialogue = recorder.home.play(programmes.stems(rng, recorder.sounds, MINUTE, {"dialogue": 1})[:2])
    for name, (count, level_db) in _COMMANDS.items():
        clips, ends = [], []
        for _ in range(count):
            person, clip = _person(recorder, in_line=False), _excerpt(recorder, dialogue, _COMMAND_CLIP_S)
            phrase = request_sounds.command(rng, person.voice)
            dsp.add(clip, dsp.at_level(person.utter(rng, phrase), level_db), int(_COMMAND_AT_S * RATE))
            clips.append(recorder.record(clip))
            ends.append(_COMMAND_AT_S + np.flatnonzero(dsp.envelope_db(phrase) > -20)[-1] * dsp.STEP / RATE)
        yield name, np.stack(clips)
        yield f"{name}, ends", np.divide(ends, _COMMAND_CLIP_S, dtype=np.float32)


def refused(models: Models, profile: Profile, clips: Floats) -> float:
    """Return the share of requests that the gate would refuse."""
    return float(np.mean([list(_answers(models, profile, clip))[-1].source is WakeOrigin.TV for clip in clips]))


def measure(models: Models, profile: Profile, recordings: HomeRecordings) -> dict[str, float]:
    """Return the smart gate's figures for one home, each as a share."""
    figures = {f"Refused: {name}": refused(models, profile, recordings[name]) for name in _WORDS}
    for name in _COMMANDS:
        found = [_end_s(models, profile, clip) for clip in recordings[name]]
        late_s = np.array(found) - recordings[f"{name}, ends"] * _COMMAND_CLIP_S
        # The engine gets the silence too, so nothing is lost unless the request ends before the command does.
        figures[f"Command {name}: end found within 0.8 s"] = float(np.mean(np.abs(late_s) <= _END_WITHIN_S))
        figures[f"Command {name}: cut short"] = float(np.mean(late_s < -_SILENCE_S))
    tv = recordings["tv"]
    spans = from_files.attribute([Block.of(tv.T)], profile.bearings, models.weights)[1]
    return figures | {"Time for which the TV is taken for a person": sum(b - a for a, b in spans) * RATE / tv.shape[1]}


def _person(recorder: HomeRecorder, *, in_line: bool) -> people.Person:
    rng, home = recorder.rng, recorder.home
    spot = request_sounds.in_line(rng, home) if in_line else home.room.spot(rng, dsp.log_uniform(rng, *PEOPLE_M))
    return people.Person.draw(rng, Voice.draw(rng, recorder.sounds), home.room, spot)


def _excerpt(recorder: HomeRecorder, sound: Floats, seconds: int) -> Floats:
    start = recorder.rng.integers(sound.shape[1] - seconds * RATE)
    return sound[:, start : start + seconds * RATE].copy()


def _answers(models: Models, profile: Profile, clip: Floats) -> Iterator[Answer]:
    """Yield what the agent would tell Home Assistant, every quarter of a second."""
    followed, sound = VoiceRequests(models.weights), Block.of(clip.T)
    followed.feed(sound.cut(0, _OPENS_S * RATE))
    followed.follow("request", profile.bearings)
    for start in range(_OPENS_S * RATE, clip.shape[1], RATE // 4):
        followed.feed(sound.cut(start, start + RATE // 4))
        yield from followed.answers()


def _end_s(models: Models, profile: Profile, clip: Floats) -> float:
    """Return where the speech ended, as the agent tells it when the integration ends the request."""
    answers = _answers(models, profile, clip)
    ends_s = (each.elapsed_s - each.quiet_s for each in answers if each.quiet_s and each.quiet_s >= _SILENCE_S)
    return _OPENS_S + next(ends_s, np.inf)
