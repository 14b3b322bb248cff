"""Evaluate the detectors: python -m tv_sound_training.evaluate --help."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from tv_sound_agent.errors import AgentError

from ..datasets import Workshop
from . import recordings, report, simulated
from .runs import all_models


def main(
    corpus: Annotated[Path | None, Option(exists=True, help="Simulate homes from this corpus's test split.")] = None,
    labelled: Annotated[list[Path] | None, Option(exists=True, help="A folder of labelled recordings.")] = None,
    out: Annotated[Path, Option(help="Receives report.md and its plots.")] = Path(".cache/report"),
    work: Annotated[Path, Option(help="The training's work folder; keeps results.")] = Path(".cache/training"),
    seed: int = 0,
    scenes: Annotated[int, Option(min=10, help="Test scenes; there are a tenth as many evenings.")] = 500,
    hours: Annotated[float, Option(min=0, help="Simulated hours without TV.")] = 24,
) -> None:
    """Write a report on every model. Run it again to resume."""
    if not corpus and not labelled:
        raise typer.BadParameter("give --corpus, --labelled or both")
    folders = {folder: recordings.read(folder) for folder in labelled or ()}
    out.mkdir(parents=True, exist_ok=True)
    models, sections = all_models(), ["# Evaluation\n"]
    for index, (folder, found) in enumerate(folders.items()):
        runs = recordings.play_all(work, "Recordings", found, models)
        sections += [f"## Recordings: {folder.resolve().name}\n"]
        sections += [
            *report.overall(runs, models, "kind", out / f"recordings-{index}.png"),
            report.time_on(runs, models),
        ]
    if corpus:
        sections += _simulated(Workshop(corpus, work, seed), models, scenes, hours, out)
    (out / "report.md").write_text("\n".join(sections), encoding="utf-8")
    print(f"Wrote {out / 'report.md'}")


def _simulated(workshop: Workshop, models: list[str], scenes: int, hours: float, out: Path) -> list[str]:
    runs = simulated.test_scenes(workshop, models, scenes)
    sections = ["## Simulated homes\n", *report.overall(runs, models, "scenario", out / "simulated.png")]
    sections += [*(report.breakdown(runs, models, fact) for fact in runs[0].facts), report.slst_table(runs)]
    if networks := [model for model in models if simulated.has_float_twin(workshop, model)]:
        sections.append(report.quantisation(simulated.float_twins(workshop, networks, scenes // 10), networks))
    else:
        sections.append("Quantised against float needs the work folder of a training run.\n")
    evenings, day = simulated.evenings(workshop, models, scenes // 10), simulated.day(workshop, models, hours)
    return [*sections, report.stream(evenings, day, models)]


try:
    typer.run(main)
except AgentError as error:
    sys.exit(str(error))
