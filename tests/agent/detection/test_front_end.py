"""Seconds, spectra and the check of channels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tv_sound_agent import channels
from tv_sound_agent.contract import MicrophoneHealth
from tv_sound_agent.detectors import timbre
from tv_sound_agent.features import FRAMES, LEAD_IN, RATE, Second, Seconds, power
from tv_sound_agent.signature import is_steady_noise

TIME = np.arange(LEAD_IN + RATE) / RATE


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 0.02, shape).astype(np.float32)


@given(st.lists(st.integers(0, 3 * RATE), max_size=12))
def test_block_size_never_changes_the_seconds(cuts):
    sound, seconds = noise(3 * RATE + 5, 2), Seconds(2)
    pieces = [second for block in np.split(sound, sorted(cuts)) for second in seconds.feed(block)]
    assert np.array_equal(pieces, list(Seconds(2).feed(sound)))
    assert len(pieces) == 3


def test_a_dc_offset_is_removed_from_the_first_sample_on():
    sound = noise(2 * RATE, 1)
    assert np.allclose(list(Seconds(1).feed(sound + 0.3)), list(Seconds(1).feed(sound)), atol=1e-5)


def test_a_tone_has_its_level_and_its_bin():
    second = Second(0.1 * np.sin(2 * np.pi * 1000 * TIME, dtype=np.float32)[None])
    assert second.level_dbfs == pytest.approx(-23.01, abs=0.02)
    assert power(second.spectrum[0]).argmax(axis=1).tolist() == [32] * FRAMES


@given(st.floats(-40, 20))
def test_the_picture_does_not_depend_on_gain(gain_db):
    sound = noise(1, len(TIME))
    soft, loud = (timbre.log_mel(timbre.band_powers(Second(each))) for each in (sound, sound * 10 ** (gain_db / 20)))
    assert np.allclose(soft, loud, atol=1e-3)


@pytest.mark.parametrize(
    ("rows", "kept", "health"),
    [
        (lambda a, b: [a, b], [0, 1], MicrophoneHealth.OK),
        (lambda a, b: [0 * a, b], [1], MicrophoneHealth.DEAD_CHANNEL),
        (lambda a, b: [a, a / 1000, b], [0, 2], MicrophoneHealth.DEAD_CHANNEL),
        (lambda a, b: [a, -a / 2, b], [0, 2], MicrophoneHealth.DUPLICATED_CHANNEL),
        (lambda a, b: [0 * a, 0 * b], [0], MicrophoneHealth.SILENT),
        (lambda a, b: [np.clip(50 * a, -1, 1)], [0], MicrophoneHealth.CLIPPING),
    ],
)
def test_only_microphones_of_their_own_are_kept(rows, kept, health):
    second = np.array(rows(*noise(2, len(TIME))))
    usable, found = channels.usable(second)
    assert np.array_equal(usable, second[kept])
    assert found == health


def test_a_loud_hum_at_two_microphones_is_no_copy():
    hum = 0.3 * np.sin(2 * np.pi * 50 * TIME, dtype=np.float32)
    assert channels.usable(hum + noise(2, len(TIME)) / 100)[1] == MicrophoneHealth.OK


def test_only_faint_and_steady_sound_is_steady_noise():
    faint = noise(1, len(TIME)) / 20
    assert is_steady_noise(Second(faint))
    assert not is_steady_noise(Second(faint * 20))
    assert not is_steady_noise(Second(faint * np.where(TIME < 0.3, 2, 1).astype(np.float32)))
