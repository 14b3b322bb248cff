"""Train the detectors: python -m tv_sound_training.train --help."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import keras
import tensorflow as tf
import typer

from ..work_dir import WorkDir

STAGES = ("encoder", "svm", "yamnet_lstm", "slst", "head", "person")
"""Modules of this package. Only the head needs another's weights, the encoder's."""


def main(
    corpus: Annotated[Path, typer.Option(exists=True, help="A folder of sounds with its manifest.csv.")],
    work: Annotated[Path, typer.Option(help="Keeps simulated scenes and checkpoints.")] = Path(".cache/training"),
    out: Annotated[Path, typer.Option(help="Receives the weights.")] = Path("models/tv_sound_models"),
    seed: int = 0,
    stage: Annotated[list[str] | None, typer.Option(help=f"Only these of: {', '.join(STAGES)}.")] = None,
) -> None:
    """Simulate scenes, train, and export. Run it again to resume. It needs YAMNet."""
    if unknown := set(stage or ()) - set(STAGES):
        raise typer.BadParameter(f"there is no stage {unknown.pop()!r}")
    # One thread keeps the order of sums, and so the weights, the same from run to run.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for name in stage or STAGES:
        keras.backend.clear_session()
        keras.utils.set_random_seed(seed)
        import_module(f"{__package__}.{name}").train(WorkDir(corpus, work, seed), out)


typer.run(main)
