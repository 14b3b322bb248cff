"""The training sequences of the default's head."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tv_sound_agent.detectors import timbre
from tv_sound_agent.detectors.stillness import CORRELATIONS
from tv_sound_agent.signature import BINS
from tv_sound_training.datasets import sequences
from tv_sound_training.datasets.episodes import EPISODE_S


def episodes():
    """Two with a TV and two without, each from a place of its own, with steady noise in every fifth second."""
    playing = np.repeat(np.float32([[1], [1], [0], [0]]), EPISODE_S, axis=1)
    activity = np.tile(np.where(np.arange(EPISODE_S) % 5, 0.5, -1), (4, 1))
    ripples = np.repeat(np.random.default_rng(0).normal(size=(4, 1, 4, BINS)), EPISODE_S, axis=1)
    evidence = np.repeat(8 * playing[..., None] - 4, timbre.OUTPUTS, axis=2)
    return {
        "playing": playing,
        "activity": activity,
        "ripples": ripples,
        "evidence": evidence,
        "pair": np.zeros(4, bool),
    }


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_sequences_keep_labels_and_steady_noise_and_the_stored_episodes(seed):
    stored, rng = episodes(), np.random.default_rng(seed)
    joined = sequences.join(rng, stored)
    inputs, playing = next(sequences.batches(rng, stored, joined, 200))
    assert all(np.array_equal(stored[name], values) for name, values in episodes().items())
    media, heard = playing[..., 0] == 1, inputs["stillness"][..., CORRELATIONS] == 1
    assert not inputs["evidence"][~heard].any()
    assert inputs["evidence"][heard & media, 0].mean() > 2 > -3 > inputs["evidence"][heard & ~media, 0].mean()
    assert all(first == then or then > 1 for first, then in joined["rows"][:2])
