"""The training sequences of the default's head."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tv_sound_agent.detectors import cues
from tv_sound_agent.detectors.default import EVIDENCE
from tv_sound_training import sequences
from tv_sound_training.datasets import EPISODE_S


def episodes():
    """Speech from a TV, music, talk and chores, each as still as can be, with a hush in every fifth second."""
    audible = np.array([[1, 0, 0, 0], [1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0]], np.float32)
    audible = np.repeat(audible[:, None], EPISODE_S, axis=1)
    context = np.ones((4, EPISODE_S, cues.CONTEXT), np.float32)
    context[:, ::5] = 0
    evidence = np.repeat(8 * audible[..., :1] - 4, EVIDENCE, axis=2) * context[..., :1]
    return {"audible": audible, "playing": audible[..., 0], "context": context, "evidence": evidence}


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_spoiling_keeps_labels_and_hushes_and_the_stored_episodes(seed):
    stored = episodes()
    inputs, playing = next(sequences.batches(np.random.default_rng(seed), stored, 200))
    assert all(np.array_equal(stored[name], values) for name, values in episodes().items())
    media, heard = playing[..., 0] == 1, inputs["context"][..., cues.HEARD] == 1
    assert not inputs["evidence"][~heard].any()
    assert not inputs["context"][~heard].any()
    assert inputs["evidence"][heard & media, 0].mean() > 2 > -3 > inputs["evidence"][heard & ~media, 0].mean()

    # Only media is moved: a person who seemed less still than in the simulator would teach too much trust.
    stillness = inputs["context"][..., cues.STILLNESS.start]
    assert np.all(stillness[heard & ~media] == 1)
    assert 0.3 < np.mean(stillness[heard & media] < 1) < 0.95
