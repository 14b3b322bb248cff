"""Seconds, spectra and the check of channels."""

from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from tests.agent import sounds
from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.channels import ChannelSelector
from tv_sound_agent.contract import MicrophoneHealth
from tv_sound_agent.detectors import timbre
from tv_sound_agent.features import FRAMES, LEAD_IN, RATE, Second, power
from tv_sound_agent.signature import is_steady_noise

TIME = np.arange(LEAD_IN + RATE) / RATE


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(0, 0.02, shape).astype(np.float32)


def prepared(*pieces, rate=RATE):
    seconds, blocks = Seconds(), [replace(Block.of(piece), rate=rate) for piece in pieces]
    return [raw.prepared(block.layout.microphones).samples for block in blocks for raw in seconds.feed(block)]


def choice(rows):
    return ChannelSelector().step(next(Seconds().feed(Block.of(rows.T))))


@given(st.lists(st.integers(0, 3 * RATE), max_size=12), st.sampled_from([RATE, 11_025]))
def test_block_size_never_changes_the_seconds(cuts, rate):
    sound = noise(3 * rate + 5, 2)
    pieces = prepared(*np.split(sound, sorted(cuts)), rate=rate)
    assert np.array_equal(pieces, prepared(sound, rate=rate))
    assert np.shape(pieces) == (3, 2, LEAD_IN + RATE)


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_a_dc_offset_is_removed_from_the_first_sample_on(rate):
    sound = noise(2 * rate, 1)
    assert np.allclose(prepared(sound + 0.3, rate=rate), prepared(sound, rate=rate), atol=1e-5)


@pytest.mark.parametrize("rate", [22_050, 44_100, 48_000, 96_000])
def test_seconds_that_are_resampled_one_by_one_give_the_same_picture(rate):
    sound = sounds.read(sounds.TV)[: 5 * RATE, :1] / np.float32(32768)
    direct, resampled = (
        np.array([timbre.band_powers(Second(each)) for each in seconds])
        for seconds in (prepared(sound), prepared(soxr.resample(sound, RATE, rate), rate=rate))
    )
    error = np.abs(timbre.log_mel(direct) - timbre.log_mel(resampled))
    assert error.mean() < 0.002
    assert error[:, [0, -1]].mean() < 0.002, "the first and the last frame"


def test_a_recording_in_another_format_keeps_the_time():
    seconds = Seconds()
    assert not list(seconds.feed(Block.of(noise(RATE // 4, 2))))
    assert len(list(seconds.feed(replace(Block.of(sounds.hiss(2.25)), rate=48_000)))) == 1
    assert seconds.missing_s == 1


@pytest.mark.parametrize("rate", [8_000, RATE, 44_100, 48_000])
@pytest.mark.parametrize("hz", [50, 60, 440, 1000, 2000])
def test_the_level_from_a_few_samples_is_that_of_all(rate, hz):
    tone = 0.2 + 0.1 * np.sin(2 * np.pi * hz * np.arange(rate) / rate)
    block = replace(Block.of((tone[:, None] * 32768).astype(np.int16)), rate=rate)
    assert block.level_dbfs(0) == pytest.approx(-23.01, abs=0.3)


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
    assert choice(np.array(rows(*noise(2, len(TIME))))) == (tuple(kept), health)


def test_a_loud_hum_at_two_microphones_is_no_copy():
    hum = 0.3 * np.sin(2 * np.pi * 50 * TIME, dtype=np.float32)
    assert choice(hum + noise(2, len(TIME)) / 100).health == MicrophoneHealth.OK


def test_only_faint_and_steady_sound_is_steady_noise():
    faint = noise(1, len(TIME)) / 20
    assert is_steady_noise(Second(faint))
    assert not is_steady_noise(Second(faint * 20))
    assert not is_steady_noise(Second(faint * np.where(TIME < 0.3, 2, 1).astype(np.float32)))
