"""The commands `learn` and `attribute`."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from tests.agent import sounds
from tests.agent.room.acoustics import LIVE, LOUDSPEAKER, SOFA, SPEAKER, TV, heard, sound, turns_on
from tests.agent.running import cli
from tv_sound_agent.contract import RoomPhase
from tv_sound_agent.features import RATE, Second, Seconds
from tv_sound_agent.room import Room, recorded, store, teaching
from tv_sound_agent.room.profile import Profile


def write(path, samples):
    soundfile.write(path, samples, RATE)
    return path


def test_attribute_answers_for_each_file_and_goes_on_after_a_bad_one(profile, tmp_path):
    files = [
        sounds.TV,
        tmp_path / "missing.wav",
        sounds.TALK,
        write(tmp_path / "mono.wav", sounds.read(sounds.TV)[:, 0]),
    ]
    result = cli("attribute", "--room", profile, "--json", *files)
    answers = zip((files[0], *files[2:]), ("tv", "person", "unknown"), strict=True)
    assert list(map(json.loads, result.stdout.splitlines())) == [{"file": str(f), "source": s} for f, s in answers]
    assert result.returncode == 1
    assert "missing.wav" in result.stderr


def test_attribute_names_a_file_that_is_no_profile():
    result = cli("attribute", "--room", sounds.TALK, sounds.TV)
    assert (result.returncode, result.stdout) == (1, "")
    assert "talk.flac: it is damaged, or not a room profile" in result.stderr


def test_one_microphone_is_learned_over_a_damaged_file(tmp_path, path):
    lesson, talk = (write(tmp_path / f"{f.stem}.wav", sounds.read(f)[:, 0]) for f in (sounds.LESSON, sounds.TALK))
    path.write_text("notes")
    result = cli("learn", "--tv", lesson, "--no-tv", talk, "--out", path, check=True)
    assert "needs two microphones" in result.stdout
    assert path.with_name("room.json.damaged").read_text() == "notes"
    learned = store.load(path)
    assert (learned.microphones, len(learned.sources), len(learned.backgrounds)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("lesson", "status", "message"),
    [("talk", 1, "does not sound like a loudspeaker"), ("hiss", 1, "too little sound"), ("same", 0, "Kept")],
)
def test_a_useless_lesson_leaves_the_profile(profile, tmp_path, path, lesson, status, message):
    files = {
        "talk": sounds.TALK,
        "same": sounds.LESSON,
        "hiss": write(tmp_path / "hiss.wav", sounds.hiss(20, steps=99)),
    }
    shutil.copy(profile, path)
    result = cli("learn", "--tv", files[lesson], "--out", path)
    assert result.returncode == status
    assert message in result.stdout + result.stderr
    assert path.read_bytes() == profile.read_bytes()


@pytest.mark.parametrize(
    ("option", "name", "message"),
    [
        ("--no-tv", "tv.flac", "both"),
        ("--out", "tv.flac", "--out"),
        ("--out", "", "--out"),
        ("--tv", "no.wav", "no.wav"),
    ],
)
def test_mistaken_arguments_write_nothing(tmp_path, path, option, name, message):
    lesson = shutil.copy(sounds.LESSON, tmp_path / "tv.flac")
    result = cli("learn", "--tv", lesson, "--out", path, option, tmp_path / name)
    assert result.returncode == 1
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == [lesson]
    assert lesson.read_bytes() == sounds.LESSON.read_bytes()


def test_insisting_needs_both_classes(tmp_path, path):
    assert cli("learn", "--tv", sounds.TALK, "--insist", "--out", path).returncode == 1
    flat, talk = (write(tmp_path / f"{place}.wav", sound(place).T) for place in (SPEAKER, SOFA))
    cli("learn", "--tv", flat, "--no-tv", talk, "--insist", "--out", path, check=True)
    assert turns_on(Room.fixed(path), SPEAKER, LIVE)


def test_files_are_grouped_by_place():
    tv = heard(TV, LOUDSPEAKER)
    files = {f"clip {start}": tv[start : start + 5] for start in range(0, 20, 5)}
    files |= {"speaker": heard(SPEAKER, LOUDSPEAKER), "talk": heard(SOFA, LIVE), "silence": []}
    files["mono"] = heard(TV, LOUDSPEAKER, microphones=1)[:15]
    profile, phases = recorded.teach(Profile(), files, [], teaching.USER)
    assert {file: phase for file, phase in phases.items() if phase is not RoomPhase.LEARNED} == {
        "talk": RoomPhase.NOT_A_LOUDSPEAKER,
        "silence": RoomPhase.TOO_QUIET,
        "mono": RoomPhase.CHANNELS_CHANGED,
    }
    assert [turns_on(Room(profile), place, 0.1) for place in (TV, SPEAKER, SOFA)] == [True, True, False]


def test_a_long_file_is_thinned_out_evenly(monkeypatch):
    monkeypatch.setattr(recorded, "_MOST_EXAMPLES", 20)
    notebook, second = recorded.Notebook(), Second(next(Seconds(2).feed(sound(TV).T)))
    for moment in np.linspace(0, 1, 500):
        notebook.hear(second, moment)
    moments = [example.general for example in notebook.examples]
    assert len(moments) < 20
    assert np.diff([0, *moments, 1]).max() < 0.15
