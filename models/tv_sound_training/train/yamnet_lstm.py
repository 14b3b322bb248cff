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

from ..datasets import clips
from ..files import Arrays
from ..work_dir import WorkDir
from . import export, fitting

_EMBEDDING, _UNITS, _LAYERS, _BATCH = 1024, 64, 2, 32
_STEPS, _EPOCHS, _FOLD_EPOCHS = 200, 12, 4
_JOINED = 4
"""Clips in a sequence."""
_CHANGE = 0.2
"""The chance that the class changes between two clips, so that the state learns to follow a change."""


def train(work: WorkDir, out: Path) -> None:
    """Train and export `yamnet-lstm` and the heads of `ensemble`."""
    data, held_out = clips.load(work, "embedding")
    validation = next(_batches(held_out, np.arange(len(held_out["media"])), 1000, work.rng("lstm")))
    everything = np.arange(len(data["media"]))
    folds = dict(zip(ENSEMBLE_HEADS, np.array_split(everything, len(ENSEMBLE_HEADS)), strict=True))
    for name, rows in {"yamnet-lstm": everything, **folds}.items():
        model = _network(streaming=False)
        epochs = _FOLD_EPOCHS if name in folds else _EPOCHS
        model.compile(fitting.cosine_adam(2e-3, epochs * _STEPS, 0.3), fitting.LOGIT_LOSS, jit_compile=False)
        batches = partial(_batches, data, rows, _BATCH)
        fitting.fit(work, name, model, batches, validation, epochs=epochs, steps=_STEPS)
        step = _network(streaming=True)
        step.set_weights(model.get_weights())
        export.write_network(work, out, name, step)


def _network(*, streaming: bool) -> keras.Model:
    inputs = fitting.inputs(embedding=(1 if streaming else None, _EMBEDDING))
    if streaming:
        inputs |= fitting.inputs(state=(2 * _LAYERS * _UNITS,))
    before = keras.ops.split(inputs["state"], 2 * _LAYERS, axis=1) if streaming else []
    x, after = layers.Dropout(0.3)(inputs["embedding"]), []
    for index in range(_LAYERS):
        lstm = layers.LSTM(_UNITS, return_sequences=True, return_state=True, unroll=streaming)
        x, *state = lstm(x, initial_state=before[2 * index : 2 * index + 2] or None)
        after += state
    logit = layers.Dense(1, kernel_initializer="he_normal")(x)
    return keras.Model(inputs, {"output": logit, "next_state": layers.Concatenate()(after)} if streaming else logit)


def _batches(data: Arrays, rows: Any, size: int, rng: Generator) -> Iterator[fitting.Batch]:
    live, media = (rows[data["media"][rows] == label] for label in (0, 1))
    while True:
        changes = rng.random((size, _JOINED)) < [0.5, *[_CHANGE] * (_JOINED - 1)]
        labels = changes.cumsum(axis=1) % 2
        chosen = np.where(labels, rng.choice(media, labels.shape), rng.choice(live, labels.shape))
        embedding = data["embedding"][chosen].reshape(size, -1, _EMBEDDING).astype(np.float32)
        yield {"embedding": embedding}, np.repeat(labels, clips.CLIP_S, axis=1)[..., None].astype(np.float32)
