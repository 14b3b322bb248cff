"""A seeded training loop that resumes after an interruption."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.random import Generator

from ..work_dir import WorkDir

Batch = tuple[Any, Any]
LOGIT_LOSS = keras.losses.BinaryCrossentropy(from_logits=True)


def fit(
    work: WorkDir,
    name: str,
    model: keras.Model,
    batches: Callable[[Generator], Iterator[Batch]],
    validation: Batch,
    *,
    epochs: int,
    steps: int,
) -> None:
    """Train a compiled model. Each epoch is saved, so a finished model is only loaded."""
    folder = work.folder / "checkpoints" / name
    folder.mkdir(parents=True, exist_ok=True)
    log, last = folder / "losses.txt", folder / "last.weights.h5"
    losses = [float(line) for line in log.read_text().split()] if log.exists() else []
    model.optimizer.build(model.trainable_variables)
    if losses:
        model.load_weights(last)
    while len(losses) < epochs:
        epoch = islice(batches(work.rng(name, len(losses))), steps)
        training_loss = np.mean([model.train_on_batch(*batch) for batch in epoch])
        losses.append(float(model.evaluate(*validation, batch_size=200, verbose=0)))
        print(f"{name}: epoch {len(losses)} of {epochs}, loss {training_loss:.4f}, validation {losses[-1]:.4f}")
        _save(model, last)
        log.write_text("\n".join(map(str, losses)))


def inputs(**shapes: tuple[int | None, ...]) -> dict[str, Any]:
    """Return a model's inputs, by the names under which the agent feeds them."""
    return {name: keras.Input(shape, name=name) for name, shape in shapes.items()}


def gru_model(features: dict[str, Any], x: Any, units: int, *, outputs: int, streaming: bool) -> keras.Model:
    """End a network with a GRU on `x` and a layer of logits. A streaming one takes its state and returns the next."""
    if streaming:
        features = features | inputs(state=(units,))
    gru = keras.layers.GRU(units, return_sequences=True, return_state=True, unroll=streaming)
    x, state = gru(x, initial_state=features.get("state"))
    logits = keras.layers.Dense(outputs)(x)
    return keras.Model(features, {"output": logits, "next_state": state} if streaming else logits)


def balanced_rows(rng: Generator, media: Any, size: int) -> Any:
    """Draw as many examples with media as without."""
    return np.concatenate([rng.choice(np.flatnonzero(media == label), size // 2) for label in (0, 1)])


def cosine_adam(peak_rate: float, steps: int, weight_decay: float) -> Any:
    """Return an optimiser that warms up, and then slows down to the last step."""
    warmup = steps // 25
    rate = keras.optimizers.schedules.CosineDecay(
        peak_rate / 10, steps - warmup, 0.01, warmup_target=peak_rate, warmup_steps=warmup
    )
    return keras.optimizers.AdamW(rate, weight_decay=weight_decay, global_clipnorm=2.0)


def _save(model: keras.Model, path: Path) -> None:
    unfinished = path.with_name(f"unfinished-{path.name}")
    model.save_weights(unfinished)
    unfinished.replace(path)
