"""Evaluate the detectors: python -m tv_sound_training.evaluate --help."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tv_sound_agent.detectors.models import installed
from tv_sound_agent.errors import AgentError

from ..work_dir import WorkDir
from . import homes, labelled, recordings, short_scenes, without_tv


class Split(StrEnum):
    """The voices and music to use. Tune on one, and report the other."""

    VALIDATION = "validation"
    TEST = "test"


class Simulation(StrEnum):
    """The simulated chapters of the report."""

    SCENES = "scenes"
    HOMES = "homes"
    WITHOUT_TV = "without-tv"


def main(
    corpus: Annotated[Path | None, Option(exists=True, help="Simulate homes from this corpus.")] = None,
    folders: Annotated[
        list[Path] | None, Option("--labelled", exists=True, help="A folder of labelled recordings.")
    ] = None,
    out: Annotated[Path, Option(help="Receives report.md.")] = Path(".cache/report"),
    work: Annotated[Path, Option(help="The training's work folder; keeps the recordings.")] = Path(".cache/training"),
    seed: int = 0,
    split: Split = Split.TEST,
    part: Annotated[list[Simulation] | None, Option(help="Simulate only these.")] = None,
    count: Annotated[int, Option("--homes", min=2, help="Homes that are learned.")] = 24,
    scene_count: Annotated[int, Option("--scenes", min=10, help="Short scenes, for every model.")] = 480,
) -> None:
    """Write a report on every model, on self-teaching and on the smart gate."""
    if not corpus and not folders:
        raise typer.BadParameter("give --corpus, --labelled or both")
    models = installed()
    chapters = {
        f"Recordings in {folder}": recordings.sections(models, labelled.read(folder)) for folder in folders or ()
    }
    if corpus:
        work_dir = WorkDir(corpus, work, seed)
        simulated = {
            Simulation.SCENES: short_scenes.sections(work_dir, split, models, scene_count),
            Simulation.HOMES: homes.sections(work_dir, split, models, count),
            Simulation.WITHOUT_TV: without_tv.sections(work_dir, split, models, count),
        }
        chapters |= {f"Simulated: {name}": simulated[name] for name in part or Simulation}
    out.mkdir(parents=True, exist_ok=True)
    with (out / "report.md").open("w", encoding="utf-8", buffering=1) as report:
        for title, sections in chapters.items():
            print(title, flush=True)
            print(f"## {title}\n", file=report)
            for section in sections:
                print(section, file=report)
    print(f"Wrote {out / 'report.md'}")


try:
    typer.run(main)
except AgentError as error:
    sys.exit(str(error))
