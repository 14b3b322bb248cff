"""Joins episodes into training sequences for the default's head, and makes their timbre less reliable.

Timbre is easier to read in a simulated home than in a real one. This bounds the head's trust in it.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from tv_sound_agent.detectors import timbre
from tv_sound_agent.detectors.stillness import CORRELATIONS, Stillness
from tv_sound_agent.features import Floats
from tv_sound_agent.signature import Signature

from ..files import Arrays
from .episodes import EPISODE_S

_JOINED = 2
"""Episodes in a sequence."""
_GOES_ON = 0.35
"""The chance that an episode is followed by itself. The stillness cues remember 40 s, and so see no repeat."""
_BURSTS = 0.25
"""The share of episodes without a TV that get a few seconds of a loudspeaker's timbre."""
_BIAS = 0.8
"""The deviation, in log odds, of what a real voice or room adds to the encoder's verdict."""


def join(rng: Generator, episodes: Arrays) -> Arrays:
    """Return, for a sequence that starts with each episode, its `rows` of episodes and their `stillness` cues."""
    playing, pair = episodes["playing"] > 0, episodes["pair"]
    rows = []
    for row in range(len(playing)):
        steady = playing[row, 0] == playing[row, -1] == playing[row, EPISODE_S // 2]
        # A TV never changes its place while it plays.
        others = np.flatnonzero((pair == pair[row]) & ~(playing[:, 0] & playing[row, -1]))
        rows.append([row, row if steady and rng.random() < _GOES_ON else int(rng.choice(others))])
    return {"rows": np.array(rows), "stillness": np.stack([_stillness(episodes, each) for each in rows])}


def batches(rng: Generator, episodes: Arrays, joined: Arrays, size: int) -> Iterator[tuple[Arrays, Floats]]:
    """Yield inputs and labels."""
    throughout = np.flatnonzero(episodes["playing"].all(axis=1))
    while True:
        chosen = rng.integers(len(joined["rows"]), size=size)
        rows, stillness = joined["rows"][chosen], joined["stillness"][chosen]
        evidence, playing = episodes["evidence"][rows], episodes["playing"][rows]
        media = playing.any(axis=-1)
        # A ring tone, or a kettle's whistle, is not the TV.
        bursts = _bursts(rng, ~media & (rng.random(rows.shape) < _BURSTS))
        evidence[bursts] = episodes["evidence"][rng.choice(throughout, rows.shape)][bursts]
        bias = rng.normal(0, _BIAS, (*rows.shape, 1))
        bias[:, 1] = np.where(rows[:, :1] == rows[:, 1:], bias[:, 0], bias[:, 1])
        for output, sign in ((timbre.MEDIA, 1), (timbre.TV, 1), (timbre.PERSON, -1)):
            evidence[..., output] += sign * bias
        evidence *= stillness[..., CORRELATIONS, None]
        inputs = {"evidence": evidence, "stillness": stillness}
        seconds = _JOINED * EPISODE_S
        yield {name: each.reshape(size, seconds, -1) for name, each in inputs.items()}, playing.reshape(size, -1, 1)


def _stillness(episodes: Arrays, rows: list[int]) -> Floats:
    stillness, kept = Stillness(), 4 if episodes["pair"][rows[0]] else 1
    ripples = episodes["ripples"][rows, :, :kept].astype(np.float32).reshape(len(rows) * EPISODE_S, kept, -1)
    cues = [
        stillness.step(Signature(ripple, activity) if activity >= 0 else None)
        for ripple, activity in zip(ripples, episodes["activity"][rows].ravel().tolist(), strict=True)
    ]
    return np.reshape(cues, (len(rows), EPISODE_S, -1))


def _bursts(rng: Generator, chosen: Any) -> Any:
    """Mark 1 to 4 s in each chosen episode."""
    since_s = np.arange(EPISODE_S) - rng.integers(EPISODE_S, size=(*chosen.shape, 1))
    return chosen[..., None] & (since_s >= 0) & (since_s < rng.integers(1, 5, (*chosen.shape, 1)))
