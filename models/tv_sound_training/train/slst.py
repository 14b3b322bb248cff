"""Trains the three variants of the Split Long- Short-Term network."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.random import Generator

from tv_sound_agent.detectors.slst import VARIANTS

from ..datasets import PAPER_SCENE_S, Workshop
from ..files import Arrays
from . import export, fitting, papers

_UTTERANCE_S, _BATCH, _FRAMES, _UNITS, _FILTERS = 5, 32, 100, 32, 8
_BRANCHES = {"first": (64, 1, 3), "second": (64, 25, 3), "correlation": (7, 25, 1)}
"""For each input: its width, and its pooling in time and along that width."""
_EPOCHS, _STEPS = 25, 40


def train(workshop: Workshop, out: Path) -> None:
    """Train and export each of `VARIANTS`."""
    for name, features in VARIANTS.items():
        data, held = papers.scenes(workshop, *features)
        validation = _examples(held, features, np.arange(len(held["media"])), np.zeros(len(held["media"]), int))
        model = _network(features, _UTTERANCE_S)
        model.compile(keras.optimizers.Adam(3e-3, global_clipnorm=1.0), fitting.LOGIT_LOSS, jit_compile=False)
        batches = partial(_batches, data, features)
        fitting.fit(workshop, name, model, batches, validation, epochs=_EPOCHS, steps=_STEPS, patience=15)
        step = _network(features, 1)
        step.set_weights(model.get_weights())
        rng = workshop.rng(name)
        calibration = [
            {
                **{key: values[row, None, :1] for key, values in validation[0].items()},
                "state": rng.uniform(-1, 1, (1, _UNITS * len(features))).astype(np.float32),
            }
            for row in range(100)
        ]
        export.write_network(workshop, out, name, step, calibration)


def _network(features: tuple[str, ...], seconds: int) -> keras.Model:
    """Return the network for whole utterances or, with one second, for streaming."""
    streaming = seconds == 1
    inputs = fitting.inputs(**{key: (seconds, _FRAMES, _BRANCHES[key][0]) for key in features})
    if streaming:
        inputs |= fitting.inputs(state=(_UNITS * len(features),))
    summaries = []
    for index, key in enumerate(features):
        width, time_pool, width_pool = _BRANCHES[key]
        frames = _FRAMES // time_pool
        # Each second is convolved alone, so that training and streaming see the same edges.
        x = ops.reshape(inputs[key], (-1, _FRAMES, width, 1))
        x = layers.Conv2D(_FILTERS, 3, (1, 1 if key == "correlation" else 2), "same", name=f"{key}_conv")(x)
        x = layers.ReLU()(layers.MaxPooling2D((time_pool, width_pool))(x))
        x = ops.reshape(x, (-1, seconds * frames, x.shape[2] * _FILTERS))
        x = layers.Dropout(0.1)(layers.Dense(_UNITS, activation="relu", name=f"{key}_dense")(x))
        before = inputs["state"][:, index * _UNITS : (index + 1) * _UNITS] if streaming else None
        # The update gate starts nearly shut, or the GRU would forget within a few frames.
        bias = keras.initializers.Constant(np.tile(np.repeat([np.log(frames) / 2, 0, 0], _UNITS), (2, 1)))
        gru = layers.GRU(
            _UNITS, return_sequences=not streaming, unroll=streaming, bias_initializer=bias, name=f"{key}_gru"
        )
        x = gru(x, initial_state=before)
        summaries.append(x if streaming else x[:, frames - 1 :: frames])
    joined = layers.Concatenate()(summaries) if len(summaries) > 1 else summaries[0]
    logit = layers.Dense(1)(layers.Dense(joined.shape[-1] // 2, activation="relu")(joined))
    return keras.Model(inputs, {"output": logit, "next_state": joined} if streaming else logit)


def _examples(data: Arrays, features: tuple[str, ...], rows: Any, starts: Any) -> fitting.Batch:
    seconds = starts[:, None] + np.arange(_UTTERANCE_S)
    inputs = {key: data[key][rows[:, None], seconds].astype(np.float32) for key in features}
    return inputs, np.repeat(data["media"][rows, None, None], _UTTERANCE_S, axis=1)


def _batches(data: Arrays, features: tuple[str, ...], rng: Generator) -> Iterator[fitting.Batch]:
    while True:
        starts = rng.integers(PAPER_SCENE_S - _UTTERANCE_S + 1, size=_BATCH)
        yield _examples(data, features, fitting.balanced_rows(rng, data["media"], _BATCH), starts)
