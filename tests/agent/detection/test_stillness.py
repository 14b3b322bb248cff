"""The cues of how still a source stands."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tv_sound_agent.detectors import stillness
from tv_sound_agent.features import LEAD_IN, RATE, Second
from tv_sound_agent.signature import SignatureExtractor

SIZE = LEAD_IN + RATE
BURSTS = np.where(np.arange(SIZE) % 8000 < 4000, 1, 0.03)


def echoed(seed, place, envelope=BURSTS):
    """A second of new noise, through the echoes of a place to two microphones."""
    source = np.random.default_rng([0, seed]).normal(0, 0.01, SIZE) * envelope
    echoes = np.random.default_rng([1, place]).normal(0, 0.2, (2, 800)) * np.exp(-np.arange(800) / 300)
    return np.fft.irfft(np.fft.rfft(source) * np.fft.rfft(echoes, SIZE)).astype(np.float32)


def last_cues(seconds):
    extractor, still = SignatureExtractor(), stillness.Stillness()
    return [still.step(extractor.extract(Second(rows))) for rows in seconds][-1]


def correlations(cues):
    """For one microphone and for two: the last second against the last few, and against older and older ones."""
    return cues[: stillness.CORRELATIONS].reshape(-1, 2, 3).mean(axis=2).T[:, :3]


@pytest.mark.parametrize("microphones", [1, 2])
def test_a_source_that_stays_is_like_its_past_and_one_that_moves_is_not(microphones):
    stayed, moved, came_back = (
        correlations(last_cues(echoed(seed, at)[:microphones] for seed, at in enumerate(places)))[microphones - 1]
        for places in ([0] * 20, range(20), [0] * 16 + [1, 1, 1, 0])
    )
    assert np.all(stayed > 0.5)
    assert np.all(np.abs(moved) < 0.2)
    assert came_back[0] < 0.2 < 0.5 < came_back[1]


def test_one_microphone_gives_no_view_of_a_pair():
    assert not correlations(last_cues(echoed(seed, 0)[:1] for seed in range(3)))[1].any()


def test_a_fan_keeps_its_place_but_does_not_count():
    cues = last_cues(echoed(seed, 0, envelope=1) for seed in range(8))
    assert cues[stillness.CORRELATIONS] == 1
    assert correlations(cues).max() < 0.15


@settings(max_examples=10)
@given(st.floats(-20, 20))
def test_no_cue_depends_on_the_gain(gain_db):
    plain, scaled = (last_cues(echoed(seed, 0) * gain for seed in range(4)) for gain in (1, 10 ** (gain_db / 20)))
    assert np.allclose(plain, scaled, atol=1e-3)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["noise", "tone", "click", "offset"]), st.integers(1, 4)), min_size=1))
def test_cues_stay_in_range_on_any_sound_and_when_microphones_come_and_go(steps):
    sounds = {
        "noise": echoed(0, 0)[0],
        "tone": np.sin(np.arange(SIZE) * np.pi / 8),
        "click": np.arange(SIZE) == 5000,
        "offset": np.ones(SIZE),
    }
    cues = last_cues(np.tile(sounds[name].astype(np.float32), (count, 1)) for name, count in steps)
    assert np.abs(cues).max() <= 1
