"""The commands `learn` and `attribute`."""

import json
import shutil

import numpy as np
import pytest
import soundfile

from tests.agent import sounds
from tests.agent.room.acoustics import LOUDSPEAKER, PERSON, SPEAKER, TV, Home, heard, moving
from tests.agent.running import cli
from tv_sound_agent.contract import LessonOutcome
from tv_sound_agent.features import RATE
from tv_sound_agent.room import from_files, profile_file
from tv_sound_agent.room.observations import observe
from tv_sound_agent.room.profile import Profile
from tv_sound_agent.signature import SignatureExtractor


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
    tv, talk, mono = map(json.loads, result.stdout.splitlines())
    assert tv == {"file": str(sounds.TV), "source": "tv", "person": []}
    assert mono == {"file": str(files[3]), "source": "unknown", "person": []}
    assert talk["source"] == "person"
    assert sum(end - start for start, end in talk["person"]) > 14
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
    learned = profile_file.load(path)
    assert (len(learned.places[0].ripple), len(learned.places), len(learned.backgrounds)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("lesson", "message"),
    [("talk", "does not sound like a loudspeaker"), ("hiss", "too little sound")],
)
def test_a_useless_lesson_leaves_the_profile(profile, tmp_path, path, lesson, message):
    files = {
        "talk": sounds.TALK,
        "hiss": write(tmp_path / "hiss.wav", sounds.hiss(20, steps=99)),
    }
    shutil.copy(profile, path)
    result = cli("learn", "--tv", files[lesson], "--out", path)
    assert result.returncode == 1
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


def test_the_tv_given_as_not_the_tv_is_left_out(path):
    result = cli("learn", "--tv", sounds.LESSON, "--no-tv", sounds.TV, "--out", path, check=True)
    assert "a known loudspeaker plays in it" in result.stderr
    assert (len(profile_file.load(path).places), profile_file.load(path).backgrounds) == (1, ())


@pytest.mark.parametrize(("file", "places"), [(sounds.LESSON, 1), (sounds.TALK, 0)])
def test_run_learns_a_stream_at_full_speed(tmp_path, path, file, places):
    samples = sounds.read(file)
    stream = write(tmp_path / "stream.wav", np.tile(samples, (400 * RATE // len(samples), 1)))
    with stream.open("rb") as source:
        cli("run", "--input", "-", "--state-dir", tmp_path, stdin=source, input=None, check=True)
    assert len(profile_file.load_or_set_aside(path)[0].bearings) == places


def observations(seconds, judgement):
    extractor = SignatureExtractor()
    seconds = [raw.prepared([0, 1]) for raw in seconds]
    return [observe(second, extractor.extract(second), judgement, with_bearings=True) for second in seconds]


def test_files_are_grouped_by_place(path):
    tv = observations(heard(TV), LOUDSPEAKER)
    files = {f"clip {start}": tv[start : start + 5] for start in range(0, 20, 5)}
    files |= {"speaker": observations(heard(SPEAKER), LOUDSPEAKER), "talk": observations(moving(5), PERSON), "none": []}
    profile, outcomes = from_files.teach(Profile(), files, insist=False)
    assert {file: outcome for file, outcome in outcomes.items() if outcome is not LessonOutcome.LEARNED} == {
        "talk": LessonOutcome.NOT_A_LOUDSPEAKER,
        "none": LessonOutcome.TOO_QUIET,
    }
    profile_file.save(path, profile)
    assert [Home(path).turns_on(place) for place in (TV, SPEAKER, 10)] == [True, True, False]


def test_a_long_file_is_thinned_out_evenly():
    collector = from_files.ObservationCollector()
    for moment in range(1, 10_000):
        collector.step(moment, None)
    assert len(collector.observations) < 1200
    assert np.diff([0, *collector.observations, 10_000]).max() <= 24
