"""The default detector's encoder: one second of bands -> evidence of a loudspeaker."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import layers, ops
from numpy.random import Generator

from tv_sound_agent.detectors import timbre
from tv_sound_agent.detectors.default import ENCODER
from tv_sound_agent.features import FRAMES, Floats

from ..datasets import clips
from ..datasets.augment import Augmenter
from ..datasets.clips import CLIP_S
from ..datasets.front_end import band_powers
from ..files import Arrays
from ..work_dir import WorkDir
from . import export, fitting

_BATCH, _EPOCHS, _STEPS = 32, 40, 400
_FLAG_WEIGHTS = np.array([[0.4], [0.4], [0.15], [0.15], [0.3]], np.float32)
"""The weight in the loss of each `audible` flag, in the order of `scenes.SOURCES`."""


def train(work: WorkDir, out: Path) -> None:
    """Train and export the encoder."""
    data, held_out = clips.load(work, "log_bands", "audible")
    validation = _examples(band_powers(held_out["log_bands"]), held_out["media"], held_out["audible"])
    model = _network()
    model.compile(fitting.cosine_adam(3e-3, _EPOCHS * _STEPS, 0.15), _loss, jit_compile=False)
    fitting.fit(work, ENCODER, model, lambda rng: _batches(rng, data), validation, epochs=_EPOCHS, steps=_STEPS)

    log_mel = keras.Input((1, FRAMES, timbre.BANDS), name="log_mel")
    step = keras.Model({"log_mel": log_mel}, {"output": model(log_mel[:, 0])})
    export.write_network(work, out, ENCODER, step, [{"log_mel": each[None, None]} for each in validation[0][::10]])


def _network() -> keras.Model:
    def block(layer: Any, x: Any) -> Any:
        return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(layer(x)))

    log_mel = keras.Input((FRAMES, timbre.BANDS))
    # Filters that slide along frequency learn harmonics and decays once for all pitches. Four frames at a time
    # are their channels, which keeps them cheap.
    x = layers.Permute((1, 3, 2))(layers.Reshape((FRAMES // 4, 4, timbre.BANDS))(log_mel))
    x = block(layers.Conv2D(24, (1, 7), (1, 2), use_bias=False), x)
    x = block(layers.Conv2D(32, 3, (1, 2), "same", use_bias=False), x)
    x = block(layers.Conv1D(96, 1, use_bias=False), layers.Reshape((FRAMES // 4, -1))(x))
    for _ in range(2):
        x = x + block(layers.Conv1D(96, 3, 1, "same", use_bias=False), x)
    x = layers.Concatenate()([layers.GlobalAveragePooling1D()(x), layers.GlobalMaxPooling1D()(x)])
    x = layers.Dense(64, activation="relu")(layers.Dropout(0.15)(x))
    return keras.Model(log_mel, layers.Dense(timbre.OUTPUTS)(x))


def _loss(truth: Any, output: Any) -> Any:
    """Judge the weighted mean of a clip's seconds, and each second's audible flags."""
    truth, output = (ops.reshape(x, (-1, CLIP_S, x.shape[-1])) for x in (truth, output))
    weights = ops.sigmoid(output[..., timbre.WEIGHT]) + 1e-3
    pooled = ops.sum(weights * output[..., timbre.MEDIA], axis=1) / ops.sum(weights, axis=1)
    whole = ops.binary_crossentropy(0.01 + 0.98 * truth[:, 0, 0], pooled, from_logits=True)
    flags = ops.binary_crossentropy(truth[..., 1:], output[..., timbre.TV :], from_logits=True)
    return ops.mean(whole) + ops.mean(flags @ _FLAG_WEIGHTS)


def _examples(bands: Floats, media: Any, audible: Floats) -> fitting.Batch:
    truth = np.dstack([np.repeat(media[:, None], CLIP_S, axis=1), audible]).astype(np.float32)
    return timbre.log_mel(bands).reshape(-1, FRAMES, timbre.BANDS), truth.reshape(-1, truth.shape[-1])


def _batches(rng: Generator, data: Arrays) -> Iterator[fitting.Batch]:
    augmenter, media = Augmenter(rng, data), np.arange(_BATCH) % 2 == 0
    while True:
        bands, audible = zip(*(augmenter.draw(media=bool(label)) for label in media), strict=True)
        yield _examples(np.stack(bands), media, np.stack(audible))
