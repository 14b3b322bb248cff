"""The shipped weights, on the bundled recordings."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.agent.pipelines import states
from tv_sound_agent.contract import MODELS, Reason
from tv_sound_agent.detectors import slst, svm, yamnet
from tv_sound_agent.detectors.models import NEED_YAMNET, Models, installed
from tv_sound_agent.detectors.network import BUNDLE
from tv_sound_agent.detectors.yamnet_lstm import confidence_weighted
from tv_sound_agent.errors import ModelError
from tv_sound_agent.features import LEAD_IN, RATE, Second
from tv_sound_agent.room import profile_file

FIXTURES = Path(__file__).parents[2] / "fixtures"
TV, TALK = (soundfile.read(FIXTURES / f"{name}.flac", dtype="float32")[0] for name in ("tv", "talk"))


@pytest.fixture(params=MODELS)
def model(request):
    if request.param in NEED_YAMNET:
        request.getfixturevalue("yamnet_path")
    return request.param


@pytest.fixture(params=["bundled weights alone", "with YAMNet"])
def default(request):
    if request.param == "with YAMNet":
        request.getfixturevalue("yamnet_path")


def test_scores_use_nothing_later_and_do_not_depend_on_block_size(model):
    sound = np.concatenate([TALK[: 3 * RATE], TV[: 5 * RATE]])
    whole = states(sound, model, block=8 * RATE)
    assert states(sound[: 5 * RATE], model, block=777) == whole[:5]
    assert all(0 <= state.score <= 1 for state in whole)
    assert len({state.score for state in whole}) > 1


@pytest.mark.parametrize("model", [name for name in MODELS if name not in ("ebm", "yamnet-tv")], indirect=True)
@pytest.mark.parametrize("microphones", [1, 2])
def test_every_network_scores_the_tv_above_the_talk(model, microphones):
    tv, talk = (np.mean([s.score for s in states(sound[:, :microphones], model)[4:]]) for sound in (TV, TALK))
    assert tv > talk + 0.2


@pytest.mark.parametrize("microphones", [1, 2])
@pytest.mark.parametrize("gain", [0.1, 1])
def test_the_default_follows_the_tv_and_never_the_talk(default, microphones, gain):
    playing = [state.playing for state in states(np.concatenate([TALK, TV, TALK])[:, :microphones] * gain)]
    assert not any(playing[:20])
    assert all(playing[28:40])
    assert not any(playing[55:])


@pytest.mark.parametrize("noise_dbfs", [-90, -62, -45])
def test_the_default_holds_through_a_pause_and_lets_go_after_the_end(default, noise_dbfs):
    pause = np.random.default_rng(0).normal(0, 10 ** (noise_dbfs / 20), (15 * RATE, 2)).astype(np.float32)
    playing = [state.playing for state in states(np.concatenate([TV, pause[: 5 * RATE], TV, pause]))]
    assert all(playing[8:45])
    assert not any(playing[57:])


def test_an_hour_of_tv_leaves_the_default_able_to_let_go():
    heard = states(np.concatenate([*[TV[:, :1]] * 180, TALK[:, :1]]))
    assert all(state.playing for state in heard[8:3600])
    assert not any(state.playing for state in heard[3615:])


@pytest.mark.parametrize("microphones", [1, 2])
def test_a_fan_that_stands_still_does_not_make_talk_the_tv(default, microphones):
    rng = np.random.default_rng(0)
    echoes = rng.normal(size=(2, 3000)) * np.exp(-np.arange(3000) / 600)
    fan = np.fft.irfft(np.fft.rfft(rng.normal(size=len(TALK))) * np.fft.rfft(echoes, len(TALK))).T
    sound = (TALK + fan * TALK.std() / fan.std() / 6).astype(np.float32)
    assert not any(state.playing for state in states(sound[:, :microphones]))


def test_a_short_sound_from_a_loudspeaker_is_not_the_tv(default):
    sound = np.concatenate([TALK[: 10 * RATE], TV[5 * RATE : 7 * RATE], TALK[10 * RATE :]])
    assert not any(state.playing for state in states(sound))


@pytest.mark.parametrize("seconds", [38, 39, 40])
def test_a_known_tv_skips_seconds_but_never_a_change_of_level(profile, seconds):
    talk = TALK[5 * RATE : 6 * RATE] / 30
    sound = np.concatenate([*[TV] * 4, np.tile(TV, (2, 1))[: seconds * RATE], talk])
    *_, before, after = states(sound, profile=profile_file.load(profile))
    assert after.score < before.score


def test_the_default_rations_yamnet(yamnet_path, monkeypatch):
    passes, run = [], yamnet.Yamnet.run
    monkeypatch.setattr(yamnet.Yamnet, "run", lambda *arguments: passes.append(1) or run(*arguments))
    states(np.concatenate([TALK, TV]))
    assert 3 <= len(passes) <= 10


@pytest.mark.parametrize("gain", [0.1, 1])
def test_no_model_turns_on_for_talk(model, gain):
    assert not any(state.playing for state in states(np.tile(TALK * gain, (3, 1)), model))


def test_every_model_follows_a_known_tv(model, profile):
    heard = states(np.concatenate([TALK, TV, TALK]), model, profile_file.load(profile))
    assert [heard[second].playing for second in (19, 27, 39, 59)] == [False, True, True, False]


def test_a_model_that_nothing_confirms_says_so(monkeypatch):
    monkeypatch.setattr(svm.EnergyBalance, "logit", lambda *_: 5.0)
    last = states(np.tile(TALK, (2, 1)), "ebm")[-1]
    assert (last.score > 0.9, last.playing, last.reason) == (True, False, Reason.UNCONFIRMED)


@pytest.mark.parametrize(
    "filters",
    [
        "highpass=300,highpass=300",
        "highpass=300,lowpass=3400,aresample=8000,aresample=16000",
        "acompressor=threshold=0.005:ratio=8:attack=10:release=250:makeup=6",
    ],
)
@pytest.mark.parametrize("microphones", [1, 2])
def test_no_microphone_makes_talk_the_tv(default, filters, microphones, tmp_path):
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", FIXTURES / "talk.flac", "-af", filters, tmp_path / "t.wav"], check=True
    )
    talk = soundfile.read(tmp_path / "t.wav", dtype="float32")[0]
    assert not any(state.playing for state in states(talk[:, :microphones]))


def test_models_for_two_microphones_are_not_offered_with_one():
    assert set(installed().names(2)) - set(installed().names(1)) == {"slst", "slst-xcorr"}


def test_weights_for_another_front_end_are_refused(tmp_path):
    shutil.copytree(str(BUNDLE), tmp_path, dirs_exist_ok=True)
    manifest = json.loads((tmp_path / "default-head.json").read_bytes())
    manifest["front_end"]["hop"] += 1
    (tmp_path / "default-head.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="another front end"):
        Models(None, tmp_path).default()


def test_energy_balance_is_the_share_of_the_sub_bass():
    time = np.arange(LEAD_IN + RATE) / RATE
    sound = sum(amplitude * np.sin(2 * np.pi * hz * time) for hz, amplitude in ((50, 1), (170, 2), (900, 9)))
    assert svm.energy_balances(Second(sound[None].astype(np.float32))) == pytest.approx([0.2] * 10, abs=0.005)


@pytest.mark.parametrize("side", [1, -1])
def test_outliers_on_either_side_do_not_move_the_median(side):
    usual = 0.5 + np.linspace(-0.01, 0.01, 41)
    assert svm.median_without_outliers(np.append(usual, [0.5 + side * 0.4] * 6)) == pytest.approx(0.5, abs=1e-6)


def test_the_ensemble_counts_each_head_for_its_confident_class_only():
    assert confidence_weighted([0.9, 0.6, 0.3]) == pytest.approx(0.5 + (1.5 - 0.7) / 6)
    assert confidence_weighted([0.1, 0.1]) < confidence_weighted([0.4, 0.4]) < 0.5
    assert confidence_weighted([0.5, 0.5]) == 0.5


@pytest.mark.parametrize("delay", [-3, 0, 2])
def test_the_cross_correlation_peaks_at_the_delay_between_the_microphones(delay):
    left = np.random.default_rng(0).normal(0, 0.1, LEAD_IN + RATE).astype(np.float32)
    inputs = slst.inputs(Second(np.stack([left, np.roll(left, delay)])), slst.VARIANTS["slst-xcorr"])
    assert inputs["first"].shape == (100, 64)
    assert inputs["correlation"].argmax(axis=1).tolist() == [delay + 3] * 100
