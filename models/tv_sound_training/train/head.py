"""The default detector's head: evidence and context, second by second -> the logit of media."""

from collections.abc import Iterator
from pathlib import Path

import keras
import numpy as np
from keras import layers
from numpy.random import Generator

from tv_sound_agent.detectors import cues
from tv_sound_agent.detectors.default import EVIDENCE
from tv_sound_agent.detectors.network import Network

from .. import datasets
from ..datasets import Workshop
from ..files import Arrays, load_arrays
from . import encoder, export, fitting

NAME = "default-head"
_SHARDS, _EPOCHS = 8, 16
_MISLED, _BIAS = 0.3, 1.5
_UNITS, _BATCH, _STEPS = 24, 64, 100
_JOINED = 3
"""Episodes to a training sequence, so that the state learns to let go of what it heard before."""


def train(workshop: Workshop, out: Path) -> None:
    """Train and export the head, on the evidence of the encoder as it was exported."""
    data = _load(workshop.shards(datasets.episode, "train", _SHARDS, 200), out)
    held = _load(workshop.shards(datasets.episode, "validation", 1, 200), out)
    validation = next(_batches(workshop.rng(NAME), held, 1000))
    model = _network(streaming=False)
    model.compile(fitting.cosine_adam(1e-2, _EPOCHS * _STEPS, 0.1), fitting.LOGIT_LOSS, jit_compile=False)
    fitting.fit(workshop, NAME, model, lambda rng: _batches(rng, data), validation, epochs=_EPOCHS, steps=_STEPS)
    step = _network(streaming=True)
    step.set_weights(model.get_weights())
    export.write_network(workshop, out, NAME, step)


def _load(folders: list[Path], out: Path) -> Arrays:
    data = load_arrays(folders, "log_bands", "context", "playing")
    network = Network(encoder.NAME, out)
    evidence = [
        [network.run(picture=picture) for picture in cues.picture(datasets.bands_of(episode))]
        for episode in data.pop("log_bands")
    ]
    return {**data, "evidence": np.array(evidence) * data["context"][..., cues.HEARD, None]}


def _network(*, streaming: bool) -> keras.Model:
    seconds = 1 if streaming else None
    inputs = fitting.inputs(evidence=(seconds, EVIDENCE), context=(seconds, cues.CONTEXT))
    x = layers.Dense(_UNITS, activation="tanh")(layers.Concatenate()([inputs["evidence"] / 4, inputs["context"]]))
    if streaming:
        inputs |= fitting.inputs(state=(_UNITS,))
    x, state = layers.GRU(_UNITS, return_sequences=True, return_state=True, unroll=streaming)(
        x, initial_state=inputs.get("state")
    )
    logit = layers.Dense(1)(x)
    return keras.Model(inputs, {"output": logit, "next_state": state} if streaming else logit)


def _batches(rng: Generator, data: Arrays, size: int = _BATCH) -> Iterator[fitting.Batch]:
    """Yield joined episodes, some without YAMNet and some without their second microphone."""
    pairs = np.flatnonzero(data["context"][:, 1:, cues.PLACE.start].all(axis=1))
    while True:
        rows = rng.integers(len(data["playing"]), size=(size, _JOINED))
        evidence, context, playing = (data[name][rows] for name in ("evidence", "context", "playing"))
        # Place is easier to read in a simulated room than in a real one, where a phone is carried about and a reader
        # sits quite still. Giving some episodes another's place cues bounds the trust that the head puts in them.
        misled = (rng.random(rows.shape) < _MISLED) & context[..., cues.PLACE.start].any(axis=-1)
        others = data["context"][rng.choice(pairs, misled.sum())]
        context[misled, :, cues.PLACE] = others[..., cues.PLACE] * context[misled][..., cues.PLACE.start, None]
        # Likewise the encoder, which knows only simulated sound, will be biased in a real home.
        evidence[..., 0] += rng.normal(0, _BIAS, (*rows.shape, 1)) * context[..., cues.HEARD]
        context[rng.random(size) < 0.35, ..., cues.YAMNET] = 0
        context[rng.random(size) < 0.15, ..., cues.PLACE] = 0
        evidence, context, playing = (
            each.reshape(size, _JOINED * datasets.EPISODE_S, -1) for each in (evidence, context, playing)
        )
        yield {"evidence": evidence, "context": context}, playing
