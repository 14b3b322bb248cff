"""Which channels carry the room's sound."""

import numpy as np
import pytest
import soundfile
import soxr

from tests.agent import sounds
from tests.agent.running import cli
from tv_sound_agent.channels import ChannelSelector
from tv_sound_agent.features import LEAD_IN, RATE, Seconds
from tv_sound_agent.sources.convert import Converter

TV, TALK = (soundfile.read(path, dtype="float32")[0] for path in (sounds.TV, sounds.TALK))


def hiss(seconds, dbfs, channels=1):
    return np.random.default_rng(-dbfs).normal(0, 10 ** (dbfs / 20), (seconds * RATE, channels)).astype(np.float32)


def choices(samples):
    selector = ChannelSelector()
    return [selector.select(second[:, LEAD_IN:])[0] for second in Seconds(samples.shape[1]).feed(samples)]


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
    assert choices(np.vstack([np.hstack([hiss(20, -58), TV[: 20 * RATE, :1]]), TV]))[24] == [0, 1]


def test_of_many_channels_only_the_first_usable_pair_is_resampled_whatever_the_blocks(caplog):
    columns = [hiss(4, -58), TV[: 4 * RATE, :1], TV[: 4 * RATE, :1], 0 * hiss(4, -58), TV[: 4 * RATE, 1:], hiss(4, -60)]
    samples = soxr.resample(np.hstack(columns), RATE, 48_000)

    def convert(blocks):
        converter = Converter(48_000, 6, "none")
        converted = [converter.convert(block) for block in np.array_split(samples, blocks)]
        assert converted[-1].channels == (1, 4)
        return np.concatenate([block.microphones for block in converted])

    whole = convert(1)
    assert caplog.messages == ["Using channels 1 and 4, since an earlier one is dead or a copy"]
    np.testing.assert_allclose(convert(37)[: 3 * RATE], whole[: 3 * RATE], atol=1e-6)
    np.testing.assert_allclose(whole[2 * RATE : 3 * RATE], TV[2 * RATE : 3 * RATE], atol=0.005)


def test_detect_and_doctor_pass_over_a_channel_of_hiss(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.hstack([hiss(20, -58), TV[: 20 * RATE, :1]]), RATE)
    assert "- 0:00:20  playing" in cli("detect", path).stdout
    assert "note   Microphone: channel 0: -58 dBFS, not used" in cli("doctor", "--input", path).stdout
