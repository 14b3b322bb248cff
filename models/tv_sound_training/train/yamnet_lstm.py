"""Trains the thesis's LSTM on YAMNet embeddings: once on all scenes, and once on each fold for the ensemble."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.random import Generator

from tv_sound_agent.detectors.yamnet_lstm import ENSEMBLE_HEADS

from ..datasets import Workshop
from ..files import Arrays
from . import export, fitting, papers

_EMBEDDING, _UNITS, _LAYERS, _BATCH = 1024, 64, 2, 32


def train(workshop: Workshop, out: Path) -> None:
    """Train and export `yamnet-lstm` and the heads of `ensemble`."""
    data, held = papers.scenes(workshop, "embedding")
    everything = np.arange(len(data["media"]))
    folds = dict(zip(ENSEMBLE_HEADS, np.array_split(everything, len(ENSEMBLE_HEADS)), strict=True))
    for name, rows in {"yamnet-lstm": everything, **folds}.items():
        model = _network(streaming=False)
        model.compile(keras.optimizers.Adam(3e-4), fitting.LOGIT_LOSS, jit_compile=False)
        validation = _examples(held, np.arange(len(held["media"])))
        batches = partial(_batches, data, rows)
        fitting.fit(workshop, name, model, batches, validation, epochs=100, steps=len(rows) // _BATCH, patience=10)
        step = _network(streaming=True)
        step.set_weights(model.get_weights())
        export.write_network(workshop, out, name, step)


def _network(*, streaming: bool) -> keras.Model:
    inputs = fitting.inputs(embedding=(1 if streaming else None, _EMBEDDING))
    if streaming:
        inputs |= fitting.inputs(state=(2 * _LAYERS * _UNITS,))
    before = keras.ops.split(inputs["state"], 2 * _LAYERS, axis=1) if streaming else []
    x, after = inputs["embedding"], []
    for index in range(_LAYERS):
        lstm = layers.LSTM(_UNITS, return_sequences=True, return_state=True, unroll=streaming)
        x, *state = lstm(x, initial_state=before[2 * index : 2 * index + 2] or None)
        after += state
    logit = layers.Dense(1, kernel_initializer="he_normal")(x)
    return keras.Model(inputs, {"output": logit, "next_state": layers.Concatenate()(after)} if streaming else logit)


def _examples(data: Arrays, rows: Any) -> fitting.Batch:
    """Join each scene to the one before it, so that the state learns to follow a change."""
    pairs = np.column_stack([np.roll(rows, 1), rows])
    seconds = data["embedding"].shape[1]
    embedding = data["embedding"][pairs].reshape(len(rows), 2 * seconds, -1).astype(np.float32)
    return {"embedding": embedding}, np.repeat(data["media"][pairs], seconds, axis=1)[..., None]


def _batches(data: Arrays, rows: Any, rng: Generator) -> Iterator[fitting.Batch]:
    for batch in rng.permutation(rows)[: len(rows) // _BATCH * _BATCH].reshape(-1, _BATCH):
        yield _examples(data, batch)
