"""Which channels carry the room's sound."""

import numpy as np
import pytest
import soundfile
import soxr

from tests.agent import sounds
from tests.agent.running import cli
from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.channels import ChannelSelector
from tv_sound_agent.contract import MicrophoneHealth
from tv_sound_agent.features import RATE
from tv_sound_agent.sources.block_maker import BlockMaker

TV, TALK = (soundfile.read(path, dtype="float32")[0] for path in (sounds.TV, sounds.TALK))


def hiss(seconds, dbfs, channels=1):
    return np.random.default_rng(-dbfs).normal(0, 10 ** (dbfs / 20), (seconds * RATE, channels)).astype(np.float32)


def choices(samples):
    selector = ChannelSelector()
    return [list(selector.step(second).usable) for second in Seconds().feed(Block.of(samples))]


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    "noise",
    [hiss(40, -58), hiss(40, -25), hiss(40, -70) + 0.03 * np.sin(np.arange(40 * RATE)[:, None] * np.pi / 160), 0],
    ids=["hiss", "loud hiss", "hum", "zeros"],
)
def test_a_channel_that_misses_the_room_is_left_out_in_quiet_too(side, noise):
    samples = np.zeros((40 * RATE, 2), np.float32) + noise
    samples[:, side] = np.append(TV[: 20 * RATE, 0], hiss(20, -80))
    assert choices(samples) == [[side]] * 40


@pytest.mark.parametrize("quiet_dbfs", [-50, -70, -90])
def test_a_real_pair_is_kept_through_quiet_a_tap_and_unequal_gains(quiet_dbfs):
    quiet = hiss(20, quiet_dbfs, 2)
    tapped = hiss(5, quiet_dbfs, 2)
    tapped[RATE : RATE + 100, 0] *= 30
    samples = np.round(np.vstack([quiet, TALK, tapped, quiet, TV]) * [1, 0.4] * 32768) / 32768
    assert {tuple(kept) for kept in choices(samples.astype(np.float32))} == {(0, 1)}


def test_a_microphone_that_starts_to_work_is_used_within_seconds():
    assert choices(np.vstack([np.hstack([hiss(20, -58), TV[: 20 * RATE, :1]]), TV]))[32] == [0, 1]


@pytest.mark.parametrize(("dead", "within_s"), [(0, 1), (1, 10)])
@pytest.mark.parametrize("at_s", range(40, 50))
def test_a_microphone_that_dies_is_left_out_and_the_first_one_at_once(dead, within_s, at_s):
    samples = np.tile(TV[: 20 * RATE], (3, 1))
    samples[at_s * RATE :, dead] = 0
    assert choices(samples)[at_s + within_s - 1] == [1 - dead]


def test_sound_after_zeros_is_heard_at_once_on_any_channel():
    samples = np.vstack([np.zeros((3 * RATE, 2), np.float32), TV[:RATE] * np.float32([0, 1])])
    assert choices(samples) == [[0], [0], [0], [1]]


def test_of_many_channels_the_first_usable_pair_is_taken():
    columns = [hiss(4, -58), TV[: 4 * RATE, :1], TV[: 4 * RATE, :1], 0 * hiss(4, -58), TV[: 4 * RATE, 1:], hiss(4, -60)]
    block = BlockMaker(48_000, 6, "none").make(soxr.resample(np.hstack(columns), RATE, 48_000))
    selector = ChannelSelector()
    assert {selector.step(second) for second in Seconds().feed(block)} == {((1, 4), MicrophoneHealth.DEAD_CHANNEL)}


def test_detect_and_doctor_pass_over_a_channel_of_hiss(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.hstack([hiss(20, -58), TV[: 20 * RATE, :1]]), RATE)
    assert "- 0:00:20  playing" in cli("detect", path).stdout
    assert "note   Microphone: channel 0: -58 dBFS, not used" in cli("doctor", "--input", path).stdout
