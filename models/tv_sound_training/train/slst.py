"""Trains the three variants of the Split Long- Short-Term network."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.random import Generator

from tv_sound_agent.detectors.slst import UTTERANCE_S, VARIANTS

from ..datasets import clips
from ..datasets.augment import COLOUR_KNOTS
from ..files import Arrays
from ..work_dir import WorkDir
from . import export, fitting

_BATCH, _STEPS = 32, 200
_EPOCHS = {"slst-mono": 36, "slst": 10, "slst-xcorr": 10}
"""In the order of training. The variants for two microphones start from the first branch of the one before."""
_FRAMES, _STRIDE, _FILTERS, _HIDDEN = 100, 5, 16, 64
_BRANCHES = {"first": (64, 1, 3, 48), "second": (64, 5, 3, 16), "correlation": (7, 5, 1, 16)}
"""For each input: its width, its pooling in time and along that width, and the size of its GRU."""


def train(work: WorkDir, out: Path) -> None:
    """Train and export each of `VARIANTS`."""
    first_branch: list[Any] = []
    for name, epochs in _EPOCHS.items():
        features = VARIANTS[name]
        data, held_out = clips.load(work, *features)
        model = _network(features, UTTERANCE_S)
        for layer in first_branch:
            model.get_layer(layer.name).set_weights(layer.get_weights())
        model.compile(fitting.cosine_adam(3e-3, epochs * _STEPS, 0.1), fitting.LOGIT_LOSS, jit_compile=False)
        validation = _examples(held_out, features, np.arange(len(held_out["media"])))
        fitting.fit(work, name, model, partial(_batches, data, features), validation, epochs=epochs, steps=_STEPS)
        first_branch = [layer for layer in model.layers if layer.name.startswith("first_")]
        step = _network(features, 1)
        step.set_weights(model.get_weights())
        # The activations stay float: in int8, the state's rounding errors add up from one frame to the next.
        export.write_network(work, out, name, step)


def _network(features: tuple[str, ...], seconds: int) -> keras.Model:
    """Return the network for whole utterances or, with one second, for streaming."""
    streaming = seconds == 1
    inputs = fitting.inputs(**{key: (seconds, _FRAMES, _BRANCHES[key][0]) for key in features})
    if streaming:
        inputs |= fitting.inputs(state=(sum(_BRANCHES[key][3] for key in features),))
    summaries, state_at = [], 0
    for key in features:
        width, time_pool, width_pool, units = _BRANCHES[key]
        steps = _FRAMES // _STRIDE // time_pool
        # The frames of one stride are the convolution's channels, which is several times faster than sliding in time.
        x = ops.transpose(ops.reshape(inputs[key], (-1, _FRAMES // _STRIDE, _STRIDE, width)), (0, 1, 3, 2))
        x = layers.Conv2D(_FILTERS, (1, 5), padding="same", name=f"{key}_conv")(x)
        x = layers.MaxPooling2D((time_pool, width_pool))(x)
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.95, name=f"{key}_conv_norm")(x))
        x = layers.Dense(_HIDDEN, name=f"{key}_dense")(ops.reshape(x, (-1, seconds * steps, x.shape[2] * _FILTERS)))
        x = layers.ReLU()(layers.BatchNormalization(momentum=0.95, name=f"{key}_dense_norm")(x))
        before, state_at = inputs["state"][:, state_at : state_at + units] if streaming else None, state_at + units
        # Some update gates start nearly shut, or the GRU would forget within a few steps.
        shut = np.linspace(0, np.log(UTTERANCE_S * steps) / 2, units)
        bias = keras.initializers.Constant(np.tile(np.append(shut, np.zeros(2 * units)), (2, 1)))
        gru = layers.GRU(
            units, return_sequences=not streaming, unroll=streaming, bias_initializer=bias, name=f"{key}_gru"
        )
        x = gru(x, initial_state=before)
        summaries.append(x if streaming else x[:, steps - 1 :: steps])
    joined = layers.Concatenate()(summaries) if len(summaries) > 1 else summaries[0]
    logit = layers.Dense(1)(layers.Dense(joined.shape[-1] // 2, activation="relu")(joined))
    return keras.Model(inputs, {"output": logit, "next_state": joined} if streaming else logit)


def _examples(data: Arrays, features: tuple[str, ...], rows: Any) -> fitting.Batch:
    inputs = {key: data[key][rows].astype(np.float32) for key in features}
    return inputs, np.repeat(data["media"][rows, None, None], UTTERANCE_S, axis=1)


def _batches(data: Arrays, features: tuple[str, ...], rng: Generator) -> Iterator[fitting.Batch]:
    """Yield clips with their seconds shuffled, as if through a microphone of another colour."""
    while True:
        inputs, labels = _examples(data, features, fitting.balanced_rows(rng, data["media"], _BATCH))
        colour = rng.normal(0, 0.1, (_BATCH, 1, 1, len(COLOUR_KNOTS))) @ COLOUR_KNOTS + rng.normal(0, 0.05, 64)
        order, shift = rng.permutation(UTTERANCE_S), rng.integers(_FRAMES)
        for key, values in inputs.items():
            values += 0 if key == "correlation" else colour.astype(np.float32)
            inputs[key] = np.roll(values[:, order], shift, axis=2)
        yield inputs, labels
