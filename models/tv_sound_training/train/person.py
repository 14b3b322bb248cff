"""The person detector: cues of how sound fits a known loudspeaker -> the logits of a person and of the TV."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.random import Generator

from tv_sound_agent.person.cues import CUES
from tv_sound_agent.person.detector import DELAY_STEPS, NAME
from tv_sound_agent.room.bearings import BANDS

from ..datasets import request_scenes
from ..files import Arrays
from ..work_dir import WorkDir
from . import export, fitting

_BATCH, _EPOCHS, _STEPS, _UNITS = 32, 50, 200, 48


def train(work: WorkDir, out: Path) -> None:
    """Train and export the person detector."""
    data, held_out = (
        {name: values.reshape(-1, *values.shape[2:]) for name, values in arrays.items()}
        for arrays in request_scenes.load(work, "cues", "labels")
    )
    model = _network(streaming=False)
    model.compile(fitting.cosine_adam(6e-3, _EPOCHS * _STEPS, 0.1), _loss, jit_compile=False)
    validation = {"cues": held_out["cues"].astype(np.float32)}, held_out["labels"]
    fitting.fit(work, NAME, model, partial(_batches, data), validation, epochs=_EPOCHS, steps=_STEPS)
    step = _network(streaming=True)
    step.set_weights(model.get_weights())
    export.write_network(work, out, NAME, step)


def _network(*, streaming: bool) -> keras.Model:
    inputs = fitting.inputs(cues=(1 if streaming else None, BANDS, CUES))
    # The same two layers read every band. Their greatest value lets one clear band count, whichever it is.
    bands = layers.Dense(16, activation="relu")(layers.Dense(32, activation="relu")(inputs["cues"]))
    each = layers.Reshape((-1, BANDS * 6))(layers.Dense(6, activation="relu")(bands))
    x = layers.Concatenate()([each, ops.max(bands, axis=2), ops.mean(bands, axis=2)])
    x = layers.Dense(64, activation="relu")(layers.Dropout(0.1)(x))
    return fitting.gru_model(inputs, x, _UNITS, outputs=2, streaming=streaming)


def _loss(labels: Any, logits: Any) -> Any:
    """Judge each step a little later, and each scene as a whole: the gate asks whether a person was heard at all."""
    labels, logits = labels[:, :-DELAY_STEPS], logits[:, DELAY_STEPS:]
    steps = ops.binary_crossentropy(labels, logits, from_logits=True) * np.array([1, 0.1], np.float32)
    spoken = ops.max(labels[..., 0], axis=1)
    highest = ops.max(logits[..., 0] - 20 * (spoken[:, None] - labels[..., 0]), axis=1)
    return 2 * ops.mean(steps) + 0.15 * ops.mean(ops.binary_crossentropy(spoken, highest, from_logits=True))


def _batches(data: Arrays, rng: Generator) -> Iterator[fitting.Batch]:
    """Yield scenes in which, at times, a band is taken from the next, so that no one band is relied on."""
    while True:
        rows, bands = rng.integers(len(data["cues"]), size=_BATCH), np.arange(BANDS)
        bands = (bands + rng.choice([-1, 0, 1], BANDS, p=[0.1, 0.8, 0.1])).clip(0, BANDS - 1)
        yield {"cues": data["cues"][rows][:, :, bands].astype(np.float32)}, data["labels"][rows]
