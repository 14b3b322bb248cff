"""The default detector's head: evidence and context, second by second -> the logit of media."""

from functools import partial
from pathlib import Path

import keras
import numpy as np
from keras import layers

from tv_sound_agent.detectors import cues
from tv_sound_agent.detectors.default import EVIDENCE
from tv_sound_agent.detectors.network import Network

from .. import datasets, sequences
from ..datasets import Workshop
from ..files import Arrays, load_arrays
from . import encoder, export, fitting

NAME = "default-head"
_SHARDS, _EPOCHS, _BATCH, _STEPS = 36, 20, 64, 100
_HIDDEN, _UNITS = 48, 32
_SCALES = np.ones(cues.CONTEXT, np.float32)
# With weight decay, a small input counts only if it must. YAMNet hears simulated music far better than real music.
_SCALES[cues.STILLNESS], _SCALES[cues.YAMNET] = 3, 0.2


def train(workshop: Workshop, out: Path) -> None:
    """Train and export the head, on the evidence of the encoder as it was exported."""
    data = _load(workshop.shards(datasets.episode, "train", _SHARDS, 200), out)
    held = _load(workshop.shards(datasets.episode, "validation", 4, 200), out)
    validation = next(sequences.batches(workshop.rng(NAME), held, 1000))
    model = _network(streaming=False)
    model.compile(fitting.cosine_adam(1e-2, _EPOCHS * _STEPS, 0.3), fitting.LOGIT_LOSS, jit_compile=False)
    batches = partial(sequences.batches, episodes=data, size=_BATCH)
    fitting.fit(workshop, NAME, model, batches, validation, epochs=_EPOCHS, steps=_STEPS)
    step = _network(streaming=True)
    *weights, bias = model.get_weights()
    # Take the training's share of media out of the score, so that 0.5 means even odds.
    share = next(sequences.batches(workshop.rng(NAME), data, 4000))[1].mean()
    step.set_weights([*weights, bias - np.log(share / (1 - share))])
    export.write_network(workshop, out, NAME, step)


def _load(folders: list[Path], out: Path) -> Arrays:
    data = load_arrays(folders, "log_bands", "context", "playing", "audible")
    network = Network(encoder.NAME, out)
    evidence = [
        [network.run(picture=picture) for picture in cues.picture(datasets.bands_of(episode))]
        for episode in data.pop("log_bands")
    ]
    return {**data, "evidence": np.array(evidence) * data["context"][..., cues.HEARD, None]}


def _network(*, streaming: bool) -> keras.Model:
    seconds = 1 if streaming else None
    inputs = fitting.inputs(evidence=(seconds, EVIDENCE), context=(seconds, cues.CONTEXT))
    x = layers.Concatenate()([inputs["evidence"] / 2, inputs["context"] * _SCALES])
    x = layers.Dropout(0.15)(layers.Dense(_HIDDEN, activation="relu")(x))
    if streaming:
        inputs |= fitting.inputs(state=(_UNITS,))
    x, state = layers.GRU(_UNITS, return_sequences=True, return_state=True, unroll=streaming)(
        x, initial_state=inputs.get("state")
    )
    logit = layers.Dense(1)(x)
    return keras.Model(inputs, {"output": logit, "next_state": state} if streaming else logit)
