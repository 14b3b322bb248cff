"""Reads a training corpus, and splits it so that no voice, track or room is in two splits."""

import csv
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from rich.progress import track

from .files import save_arrays
from .simulator.rooms import without_colour
from .simulator.sounds import Clip, Sounds
from .simulator.voices import restored

SPLITS = ("train", "validation", "test")


def split_of(group: str) -> str:
    """Return the split of a voice, track or room: 78%, 8% and 14% of them, by a hash of the name."""
    return SPLITS[int(np.searchsorted([78, 86], zlib.crc32(group.encode()) % 100, side="right"))]


def manifest_rows(corpus: Path, split: str) -> list[dict[str, str]]:
    """Return the rows of `manifest.csv` that belong to one split."""
    with (corpus / "manifest.csv").open(encoding="utf-8-sig") as manifest:
        return [row for row in csv.DictReader(manifest) if split_of(row["group"]) == split]


def load(corpus: Path, work: Path, split: str) -> Sounds:
    """Return one split of the folder that `manifest.csv` describes. Decoded clips are kept in `work`."""
    rows = manifest_rows(corpus, split)

    def paths(*folders: str) -> list[Path]:
        return [corpus / row["path"] for row in rows if row["path"].startswith(folders)]

    rooms = defaultdict(list)
    for row in rows:
        if row["kind"] == "rir":
            rooms[row["group"]].append(without_colour(np.atleast_2d(read_clip(corpus / row["path"]).T)))
    cache = work / "corpus" / split
    return Sounds(
        voices=_clips(paths("speech/"), cache / "voices", speech=True),
        music=_clips(paths("music/", "programme/"), cache / "music"),
        household=_clips(paths("household/"), cache / "household"),
        rooms=list(rooms.values()),
        loudspeakers=[read_clip(path) for path in paths("devices/loudspeaker/")],
        microphones=[read_clip(path) for path in paths("devices/microphone/")],
    )


def read_clip(path: Path) -> Clip:
    """Return the samples of one file."""
    return np.asarray(soundfile.read(path, dtype="float32")[0])


def _clips(paths: list[Path], cache: Path, *, speech: bool = False) -> list[Clip]:
    if not cache.exists():
        decoded = (read_clip(path) for path in track(paths, f"Decoding {cache.parent.name} {cache.name}"))
        clips = [clip for clip in (map(restored, decoded) if speech else decoded) if clip is not None]
        save_arrays(cache, {"samples": np.concatenate(clips), "ends": np.cumsum([len(clip) for clip in clips])})
    return np.split(np.asarray(np.load(cache / "samples.npy", mmap_mode="r")), np.load(cache / "ends.npy")[:-1])
