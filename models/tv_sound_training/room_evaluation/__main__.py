"""Measure learning the room: python -m tv_sound_training.room_evaluation --help."""

import hashlib
import json
import logging
from enum import StrEnum
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track
from typer import Option

from tv_sound_agent import detectors
from tv_sound_agent.storage import write_atomically

from ..datasets import Workshop
from . import recordings
from .homes import MEASURED_ARRAYS
from .measures import Figures, measure
from .replay import Listener
from .tables import tables


class Split(StrEnum):
    """The voices and music to use. Tune on one, and report the other."""

    VALIDATION = "validation"
    TEST = "test"


def main(
    corpus: Annotated[Path, Option(exists=True, help="The training corpus.")],
    work: Annotated[Path, Option(help="Keeps the recordings (3.4 GB) and the results.")] = Path(".cache/training"),
    seed: Annotated[int, Option(help="The homes of seed 0 were used for tuning.")] = 1,
    split: Split = Split.TEST,
    homes: Annotated[int, Option(min=1, help="Homes with two microphones; the other kinds get fewer.")] = 24,
) -> None:
    """Print the tables of docs/learning-the-room.md. Run it again to resume."""
    logging.getLogger("tv_sound_agent.room").setLevel(logging.ERROR)
    workshop, listen, version = Workshop(corpus, work, seed), Listener(), _version()
    counts = {"pair": homes, "square": homes // 4, "mirror": homes // 3, "measured": min(homes, len(MEASURED_ARRAYS))}
    figures: dict[str, list[Figures]] = {kind: [] for kind in counts}
    places = [(kind, index) for kind, count in counts.items() for index in range(count)]
    for kind, index in track(places, "Measuring homes", console=Console(stderr=True)):
        folder = recordings.folder(workshop, split, kind, index)
        result = folder / f"figures-{version}.json"
        if not result.exists():
            write_atomically(result, json.dumps(measure(workshop.rng("linked", index), listen, folder)).encode())
        figures[kind].append(json.loads(result.read_bytes()))
    print(tables(figures))


def _version() -> str:
    """Return a digest of all that the figures depend on: the code, the weights, and whether YAMNet is there."""
    digest = hashlib.sha256(" ".join(detectors.available()).encode())
    for package in ("tv_sound_agent", "tv_sound_models", __package__):
        for path in sorted(Path(str(resources.files(package))).rglob("*")):
            if path.suffix in (".py", ".tflite", ".json"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


if __name__ == "__main__":
    typer.run(main)
