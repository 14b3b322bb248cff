"""The evaluation's figures, its readers of folders, and the command."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tv_sound_agent.errors import AgentError
from tv_sound_training.evaluate import labelled, metrics
from tv_sound_training.evaluate.runs import Run

ROOT = Path(__file__).parents[2]


def run(media, scores, kind="any"):
    return Run(media, {"kind": kind}, {"m": [0.5] * 4 + scores}, {})


@pytest.fixture
def folder(tmp_path):
    for label, name in (("media", "tv"), ("live", "talk")):
        (tmp_path / label).mkdir()
        shutil.copy(ROOT / f"tests/fixtures/{name}.flac", tmp_path / label)
    return tmp_path


def test_the_five_measures():
    found = metrics.classification(np.array([1, 1, 1, 1, 0, 0], bool), np.array([0.9, 0.9, 0.9, 0.1, 0.9, 0.1]))
    assert list(found.values()) == pytest.approx([3 / 4, 1 / 2, 3 / 4, 3 / 4, 4 / 6])


def test_in_the_equal_error_rate_a_short_kind_weighs_as_much_as_a_long_one():
    runs = [run(True, [0.6]), run(False, [0.1] * 99, "long"), run(False, [0.1, 0.9], "short")]
    assert metrics.equal_error_rate(runs, "m", "kind") == 0.25


def test_delays_and_alarms():
    playing = [True, False, False, False, True, True]
    assert (metrics.delay_s(playing, 2, True), metrics.delay_s(playing, 4, False)) == (3, np.inf)
    assert metrics.alarms(playing) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("notes.txt", ""),
        ("manifest.csv", "file,label\nmedia/tv.flac,media\nlive/talk.flac,live\n"),
        ("manifest.csv", "\ufeffFile, Label ,kind\r\nmedia/tv.flac, Media \r\n,,\r\n\r\nlive/talk.flac,live,talk,\r\n"),
        ("meta.txt", "media/tv.flac\twatching_tv\ts1\r\n\r\nlive/talk.flac\tsocial_activity\ts2\r\n"),
    ],
)
def test_every_form_of_a_folder_gives_the_same_labels(folder, name, text):
    (folder / name).write_bytes(text.encode())
    assert [(each.path.name, each.media) for each in labelled.read(folder)] == [
        ("tv.flac", True),
        ("talk.flac", False),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("manifest.csv", b"file;label\n", "comma-separated"),
        ("manifest.csv", b"file,label\nmedia/tv.flac,yes\n", "line 2: the label"),
        ("manifest.csv", b"file,label\nmedia/tv.flac,media\n", "with and without media"),
        ("manifest.csv", b"file,label\nmedia/tv.flac,media\ngone.wav,live\n", "gone.wav is listed"),
        ("manifest.csv", "file,label".encode("utf-16"), "not UTF-8"),
        ("meta.txt", b"media/tv.flac watching_tv s1\n", "line 1: .* tabs"),
    ],
)
def test_a_bad_list_gets_its_cause(folder, name, content, cause):
    (folder / name).write_bytes(content)
    with pytest.raises(AgentError, match=cause):
        labelled.read(folder)


@pytest.mark.slow
def test_the_command_reports_on_recordings_and_simulated_homes(work, folder):
    options = {"corpus": work.corpus, "labelled": folder, "work": work.path, "out": folder / "report"}
    command = [
        sys.executable,
        "-m",
        "tv_sound_training.evaluate",
        "--scenes=10",
        "--homes=2",
        "--part=scenes",
        "--part=homes",
    ]
    command += [f"--{name}={value}" for name, value in options.items()]
    subprocess.run(command, check=True, env={**os.environ, "PYTHONPATH": str(ROOT / "models")})
    report = (folder / "report/report.md").read_text()
    assert all(
        row in report for row in ("| live | 0.0% |", "| media | 100.0% |", "| live | 0 of 1 |", "| media | 1 of 1 |")
    )
    assert all(title in report for title in ("F1 in the paper", "Learned within 10 minutes", "Refused: TV"))
