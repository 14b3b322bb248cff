"""The default detector's head: timbre and stillness, second by second -> the logit of media."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.random import Generator

from tv_sound_agent.detectors import stillness, timbre
from tv_sound_agent.detectors.default import ENCODER, HEAD
from tv_sound_agent.detectors.network import Network

from ..datasets import episodes, sequences
from ..datasets.front_end import band_powers
from ..files import Arrays
from ..work_dir import WorkDir
from . import export, fitting

_EPOCHS, _BATCH, _STEPS = 15, 64, 100
_HIDDEN, _UNITS = 40, 24
_LIVE_WEIGHT = 4.0
"""An error on a person weighs this much more than one on the TV."""


def train(work: WorkDir, out: Path) -> None:
    """Train and export the head, on the evidence of the encoder as it was exported."""
    data, held_out = episodes.load(work, "log_bands", "ripples", "activity", "pair", "playing")
    batches, held_out_batches = (_prepare(work, out, each) for each in (data, held_out))
    validation = next(held_out_batches(work.rng(HEAD), size=1000))
    model = _network(streaming=False)
    model.compile(fitting.cosine_adam(1e-2, _EPOCHS * _STEPS, 0.3), _loss, jit_compile=False)

    def training_batches(rng: Generator) -> Iterator[fitting.Batch]:
        return batches(rng, size=_BATCH)

    fitting.fit(work, HEAD, model, training_batches, validation, epochs=_EPOCHS, steps=_STEPS)
    step = _network(streaming=True)
    step.set_weights(model.get_weights())
    export.write_network(work, out, HEAD, step)


def _prepare(work: WorkDir, out: Path, data: Arrays) -> partial[Iterator[fitting.Batch]]:
    encoder = Network(ENCODER, out)
    evidence = [
        [encoder.run(log_mel=second) for second in timbre.log_mel(band_powers(episode))]
        for episode in data.pop("log_bands")
    ]
    joined = sequences.join(work.rng(HEAD, "join"), data)
    return partial(sequences.batches, episodes={**data, "evidence": np.array(evidence)}, joined=joined)


def _loss(playing: Any, logits: Any) -> Any:
    weights = playing + _LIVE_WEIGHT * (1 - playing)
    return ops.mean(weights * ops.binary_crossentropy(playing, logits, from_logits=True))


def _network(*, streaming: bool) -> keras.Model:
    seconds = 1 if streaming else None
    inputs = fitting.inputs(evidence=(seconds, timbre.OUTPUTS), stillness=(seconds, stillness.CUES))
    x = layers.Concatenate()([inputs["evidence"] / 3, inputs["stillness"] * 2])
    x = layers.Dropout(0.1)(layers.Dense(_HIDDEN, activation="relu")(x))
    return fitting.gru_model(inputs, x, _UNITS, outputs=1, streaming=streaming)
