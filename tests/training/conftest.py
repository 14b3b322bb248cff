"""A tiny corpus, cut from the bundled recordings."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tv_sound_training import corpus
from tv_sound_training.work_dir import WorkDir

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    talk, tv = (soundfile.read(FIXTURES / f"{name}.flac")[0][:, 0] for name in ("talk", "tv"))
    decay = np.random.default_rng(0).normal(0, 0.1, 3000) * np.exp(-np.arange(3000) / 400)
    sounds = {"speech": talk, "music": tv, "household": tv[::-1], "rir": decay}
    rows = [("path", "kind", "group")]
    for (kind, sound), split in itertools.product(sounds.items(), corpus.SPLITS):
        group = next(name for name in (f"{kind}{n}" for n in itertools.count()) if corpus.split_of(name) == split)
        (folder / kind).mkdir(exist_ok=True)
        soundfile.write(folder / kind / f"{group}.wav", sound, 16_000)
        rows.append((f"{kind}/{group}.wav", kind, group))
    with (folder / "manifest.csv").open("w", newline="") as manifest:
        csv.writer(manifest).writerows(rows)
    return WorkDir(folder, tmp_path_factory.mktemp("work"))
