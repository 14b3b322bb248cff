"""`detect`, and files as people bring them."""

import json
import os
import shutil
import struct
import subprocess
import sys
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from hypothesis import given
from hypothesis import strategies as st

from tests.agent import pipelines, sounds
from tests.agent.running import cli
from tv_sound_agent.cli.timeline import Timeline
from tv_sound_agent.contract import State
from tv_sound_agent.errors import InputError
from tv_sound_agent.features import RATE
from tv_sound_agent.sources.audio_input import EndOfInput
from tv_sound_agent.sources.files import Recording, replay

CLEAN = soundfile.read(sounds.TV, dtype="float32")[0]


def scores(path):
    pipeline = pipelines.pipeline()
    return np.array([state.score for block in Recording(str(path)) for state in pipeline.feed(block)])


def heard(path, board="none"):
    return sounds.microphones_of(Recording(str(path), board))


def error_db(samples, reference):
    return 10 * np.log10(np.sum((samples[: len(reference)] - reference) ** 2) / np.sum(reference**2) + 1e-20)


def encode(path, *options, piped=False):
    command = ["ffmpeg", "-v", "error", "-i", sounds.TV, *options]
    if piped:
        path.write_bytes(subprocess.check_output([*command, "-f", path.suffix[1:], "-"]))
    else:
        subprocess.run([*command, path], check=True)
    return path


def test_json_has_a_score_a_second_and_the_spans():
    result = cli("detect", "--json", sounds.TV, sounds.TALK)
    tv, talk = map(json.loads, result.stdout.splitlines())
    assert list(tv) == ["file", "seconds", "channels", "scores", "playing"]
    assert (tv["file"], tv["seconds"], tv["channels"]) == (str(sounds.TV), len(CLEAN) / RATE, 2)
    assert tv["scores"] == scores(sounds.TV).tolist()
    assert talk["scores"] == scores(sounds.TALK).tolist(), "nothing of one file reaches the next"
    assert tv["playing"][-1][1] == tv["seconds"]
    assert talk["playing"] == []


def test_timeline_and_plot(tmp_path):
    odd = shutil.copy(sounds.TV, tmp_path / "$a_b^$ [bold].flac")
    result = cli("detect", odd, sounds.TALK, "--plot", tmp_path / "plot.png")
    assert f"{odd}: 0:00:20, 2 channel(s)" in result.stdout
    assert "- 0:00:20  playing" in result.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_plot_never_overwrites_a_recording(tmp_path):
    first = shutil.copy(sounds.TV, tmp_path / "first.flac")
    assert ".png" in cli("detect", "--plot", first, sounds.TALK).stderr
    assert first.read_bytes() == sounds.TV.read_bytes()


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_spans_hold_exactly_the_time_on(playing):
    timeline = Timeline("file", seconds=len(playing) + 0.5)
    for each in playing:
        timeline.add(State(each, 0.5))
    assert [any(a <= index + 1.25 < b for a, b in timeline.playing) for index in range(len(playing))] == playing


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize("length", [None, 0, 4800, 0x7FFFF000, 0xFFFFFFFF])
def test_wav_of_any_depth_whatever_length_its_header_states(tmp_path, subtype, length):
    soundfile.write(path := tmp_path / "a.wav", CLEAN, RATE, subtype)
    if length is not None:
        content = bytearray(path.read_bytes())
        for position in (4, content.index(b"data") + 4):
            struct.pack_into("<I", content, position, length)
        path.write_bytes(content)
    np.testing.assert_array_equal(heard(path), CLEAN)


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000, 96_000])
def test_other_rates_give_the_same_scores(tmp_path, rate):
    soundfile.write(path := tmp_path / "a.wav", soxr.resample(CLEAN, RATE, rate, "VHQ"), rate, "PCM_24")
    np.testing.assert_allclose(scores(path), scores(sounds.TV), atol=0.1)


@pytest.mark.parametrize(
    ("name", "options", "piped"),
    [
        ("a.ogg", ["-q:a", "8"], False),
        ("a.mp3", ["-ar", "44100", "-b:a", "192k"], False),
        ("a.m4a", ["-ar", "48000", "-b:a", "192k"], False),
        ("a.flac", [], True),
    ],
)
def test_compressed_files_give_the_same_sound(tmp_path, name, options, piped):
    samples = heard(encode(tmp_path / name, *options, piped=piped))
    assert len(samples) - len(CLEAN) in range(RATE // 10)
    assert error_db(samples, CLEAN) < -15


def test_an_mp3_without_a_length_is_read_to_its_end(tmp_path):
    assert len(heard(encode(tmp_path / "a.mp3", "-q:a", "4", piped=True))) - len(CLEAN) in range(RATE // 4)


@pytest.mark.parametrize("suffix", ["mp3", "wav", "flac", "ogg", "opus", "aiff", "m4a", "aac", "webm"])
def test_files_joined_with_cat_are_read_to_the_end(tmp_path, suffix):
    one = encode(tmp_path / f"one.{suffix}", "-t", "3")
    (tmp_path / "three").write_bytes(one.read_bytes() * 3)
    assert len(heard(tmp_path / "three")) == pytest.approx(3 * len(heard(one)), abs=RATE // 2)


def test_joined_files_of_two_rates_play_whole_in_real_time(tmp_path, monkeypatch):
    parts = [encode(tmp_path / f"{rate}.wav", "-ar", str(rate)).read_bytes() for rate in (RATE, 48_000)]
    (joined := tmp_path / "joined.wav").write_bytes(b"".join(parts))
    monkeypatch.setattr(replay, "time", SimpleNamespace(monotonic=count(1, 3.15).__next__))
    source, played_s = replay.Replay(str(joined), "none", loop=False), 0
    with pytest.raises(EndOfInput):
        while True:
            played_s += source.read().length_s
    assert played_s == pytest.approx(2 * len(CLEAN) / RATE)


def test_joined_files_may_differ_in_rate_but_not_in_channels(tmp_path):
    usual, fast, mono = (
        encode(tmp_path / f"{n}.wav", *each) for n, each in enumerate([[], ["-ar", "48k"], ["-ac", "1"]])
    )
    (joined := tmp_path / "joined.wav").write_bytes(usual.read_bytes() + fast.read_bytes())
    assert len(heard(joined)) == 2 * len(CLEAN)
    joined.write_bytes(usual.read_bytes() + mono.read_bytes())
    with pytest.raises(InputError, match="different numbers of channels"):
        heard(joined)


def test_the_telephone_rate_is_accepted(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", sounds.tones(2, 2, 8000), 8000, "ULAW")
    assert sounds.tones_in(heard(path)) == [{0}, {1}]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda mono: mono + 0.2,
        lambda mono: np.column_stack([mono, mono]),
        lambda mono: np.column_stack([0 * mono, mono]),
    ],
    ids=["offset", "duplicated", "dead"],
)
def test_faulty_channels_give_the_clean_answer(tmp_path, spoil):
    soundfile.write(tmp_path / "clean.wav", CLEAN[:, 0], RATE, "FLOAT")
    soundfile.write(tmp_path / "spoiled.wav", spoil(CLEAN[:, 0]), RATE, "FLOAT")
    np.testing.assert_allclose(scores(tmp_path / "spoiled.wav"), scores(tmp_path / "clean.wav"), atol=0.05)


def test_any_name(tmp_path):
    names = ["-x.raw", "a: b's 📺", os.fsdecode(b"caf\xe9.mp3"), "concat:x.m4a"]
    for name in names[:-1]:
        shutil.copy(sounds.TV, tmp_path / name)
    encode(tmp_path / "x.m4a").rename(tmp_path / names[-1])
    result = cli("detect", "--json", "--", *names, cwd=tmp_path)
    assert [json.loads(line)["file"] for line in result.stdout.splitlines()] == names
    assert cli("detect", "--", *names, cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("suffix", ["wav", "flac", "ogg", "mp3", "m4a", "aiff"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", *(["-movflags", "faststart"] if suffix == "m4a" else []))
    os.truncate(path, path.stat().st_size // 2)
    with pytest.raises(InputError, match=f"a.{suffix}: .*truncated"):
        heard(path)


def test_bad_files_are_named_and_the_others_are_done(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.wav").write_text("Not sound at all.\n" * 100)
    soundfile.write(tmp_path / "header.wav", CLEAN[:0], RATE)
    soundfile.write(tmp_path / "slow.wav", CLEAN[::4], 4000)
    soundfile.write(tmp_path / "nan.wav", np.append(CLEAN[:, 0], np.float32("nan")), RATE, "FLOAT")
    soundfile.write(tmp_path / "scale.wav", CLEAN * 32768, RATE, "FLOAT")
    causes = {
        "empty.wav": "empty",
        "notes.wav": "not audio",
        "header.wav": "no sound",
        "slow.wav": "4000 Hz",
        "nan.wav": "NaN",
        "scale.wav": "full scale",
        "absent.wav": "No such file",
        ".": "directory",
    }
    result = cli("detect", "--json", *causes, sounds.TV, cwd=tmp_path)
    errors = dict(line.split(": ", 2)[1:] for line in result.stderr.splitlines() if line.startswith("Error"))
    assert {name: cause in errors[name] for name, cause in causes.items()} == dict.fromkeys(causes, True)
    assert (result.returncode, json.loads(result.stdout)["file"]) == (1, str(sounds.TV))
    assert "Traceback" not in result.stderr


def test_a_missing_ffmpeg_is_named(tmp_path, monkeypatch):
    path = encode(tmp_path / "a.m4a")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="apt install ffmpeg"):
        heard(path)


def test_detect_loads_nothing_that_it_does_not_need():
    listing = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import tv_sound_agent.__main__"
    loaded = set(subprocess.check_output([sys.executable, "-c", listing, "detect", sounds.TV], text=True).split())
    assert "numpy" in loaded
    assert not loaded & {"scipy", "sklearn", "matplotlib", "rich", "paho", "soxr", "pydantic", "pyaudio"}


def test_a_room_profile_is_used_and_a_bad_one_is_named(profile):
    with_room = json.loads(cli("detect", "--json", "--room", profile, sounds.TV).stdout)
    assert with_room["scores"] != scores(sounds.TV).tolist()
    assert f"Error: {sounds.TV}: it is damaged" in cli("detect", "--room", sounds.TV, sounds.TV).stderr
