"""Joins stored episodes into training sequences for the default's head, and spoils each cue at times.

Every cue is easier to read in a simulated home than in a real one. Spoiling them bounds the head's trust in each.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors import cues, stillness
from tv_sound_agent.features import Floats

from .datasets import EPISODE_S
from .files import Arrays

_JOINED, _GOES_ON = 3, 0.5
"""Episodes to a sequence, and the chance that one is chosen to start as the last one ended."""
_WARM_UP_S = 3
"""Left out at a join, where empty memories of stillness would give the change away."""
_TALK_WEIGHT, _MUSIC_WEIGHT = 1.7, 4.0
_MOVED, _MOVED_MUSIC, _FAINT_MUSIC, _BURSTS = 0.1, 1.0, 0.8, 0.3
"""The chance of each spoiling, in an episode to which it applies."""
_BIAS = 0.7
_IN_DOUBT = np.array([-0.5, -1.4, -0.3, -0.7, -0.7, -2], np.float32)
"""The encoder's evidence for sound that noise has all but drowned."""


def batches(rng: Generator, episodes: Arrays, size: int) -> Iterator[tuple[Arrays, Floats]]:
    """Yield inputs and labels. Some sequences lack YAMNet, and some their second microphone."""
    tv, person, _, music = episodes["audible"].mean(axis=1).T
    music = music / (tv + 0.01)
    weights = np.where((tv == 0) & (person > 0), _TALK_WEIGHT, 1 + (_MUSIC_WEIGHT - 1) * music)
    throughout = np.flatnonzero(episodes["playing"].all(axis=1))
    without_media = episodes["context"][tv == 0, :, cues.YAMNET].sum(axis=(0, 1))
    without_media /= without_media[0]
    kept = np.ones((_JOINED, EPISODE_S), bool)
    kept[1:, :_WARM_UP_S] = False
    while True:
        rows = _joined(rng, episodes["playing"] > 0, weights, size)
        evidence, context, playing = (episodes[name][rows] for name in ("evidence", "context", "playing"))
        media = playing.any(axis=-1)

        # A phone is carried about, be it the loudspeaker or the microphone.
        moved = media & (rng.random(rows.shape) < _MOVED + (_MOVED_MUSIC - _MOVED) * music[rows])
        context[moved, :, cues.STILLNESS] *= _movement(rng, moved.sum())
        # The encoder knows these tracks, and will be less sure of others. Noise hides music from YAMNet too.
        doubt = (rng.random(rows.shape) < _FAINT_MUSIC * music[rows]) * rng.random(rows.shape)
        doubt, logits = (doubt[..., None] * playing)[..., None], context[..., cues.YAMNET]
        evidence += doubt * (_IN_DOUBT - evidence.mean(axis=2, keepdims=True))
        logits += np.sqrt(doubt) * (logits[..., :1] * without_media - logits)
        # A ring tone, or a kettle's whistle, is not the TV.
        bursts = _bursts(rng, ~media & (rng.random(rows.shape) < _BURSTS))
        evidence[bursts] = episodes["evidence"][rng.choice(throughout, rows.shape)][bursts]
        evidence[..., 0] += rng.normal(0, _BIAS, (*rows.shape, 1))
        evidence *= context[..., cues.HEARD, None]

        context[rng.random(size) < 0.35, ..., cues.YAMNET] = 0
        mono = rng.random(size) < 0.15
        context[mono, ..., cues.STILLNESS_TO_TWO] = context[mono, ..., cues.TWO_MICROPHONES] = 0
        yield {"evidence": evidence[:, kept], "context": context[:, kept]}, playing[:, kept, None]


def _joined(rng: Generator, playing: Any, weights: Floats, size: int) -> Any:
    """Return (size, _JOINED) rows of episodes."""

    def draw(allowed: Any) -> Any:
        return rng.choice(len(weights), size, p=weights * allowed / np.sum(weights * allowed))

    rows, starts_on = [draw(True)], playing[:, _WARM_UP_S]
    while len(rows) < _JOINED:
        alike = np.where(playing[rows[-1], -1], draw(starts_on), draw(~starts_on))
        rows.append(np.where(rng.random(size) < _GOES_ON, alike, draw(True)))
    return np.column_stack(rows)


def _movement(rng: Generator, count: int) -> Any:
    """Return (count, 1, cues) of factors on stillness, which a move lowers most in the treble and in old memories."""
    extent = 0.3 * 20 ** rng.random((count, 1, 1))
    lags = np.linspace(0.3, 1, stillness.LAGS)[:, None] ** rng.uniform(0, 2, (count, 1, 1))
    bands = np.linspace(0.3, 1, stillness.BANDS) ** rng.uniform(0, 1.5, (count, 1, 1))
    return np.tile(np.exp(-extent * lags * bands).reshape(count, 1, stillness.VIEW), 2)


def _bursts(rng: Generator, chosen: Any) -> Any:
    """Mark 1 to 4 s in each chosen episode."""
    since_s = np.arange(EPISODE_S) - rng.integers(EPISODE_S, size=(*chosen.shape, 1))
    return chosen[..., None] & (since_s >= 0) & (since_s < rng.integers(1, 5, (*chosen.shape, 1)))
