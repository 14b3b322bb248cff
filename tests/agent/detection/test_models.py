"""The shipped weights, on the bundled recordings."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tv_sound_agent import detectors
from tv_sound_agent.contract import MODELS, Settings
from tv_sound_agent.detectors import cues, slst, svm, yamnet
from tv_sound_agent.detectors.network import BUNDLE
from tv_sound_agent.detectors.yamnet_lstm import confidence_weighted
from tv_sound_agent.errors import ModelError
from tv_sound_agent.features import LEAD_IN, RATE, Second
from tv_sound_agent.pipeline import Pipeline

FIXTURES = Path(__file__).parents[2] / "fixtures"
TV, TALK = (soundfile.read(FIXTURES / f"{name}.flac", dtype="float32")[0] for name in ("tv", "talk"))


@pytest.fixture(params=MODELS)
def model(request):
    if request.param in detectors.NEED_YAMNET:
        request.getfixturevalue("yamnet_path")
    return request.param


@pytest.fixture(params=["bundled weights alone", "with YAMNet"])
def default(request):
    if request.param == "with YAMNet":
        request.getfixturevalue("yamnet_path")
    return Pipeline(Settings())


def heard(pipeline, sound, block=RATE):
    pipeline.reset()
    return [r.state for start in range(0, len(sound), block) for r in pipeline.feed(sound[start : start + block])]


def test_scores_use_nothing_later_and_do_not_depend_on_block_size(model):
    pipeline = Pipeline(Settings(model=model))
    sound = np.concatenate([TALK[: 3 * RATE], TV[: 5 * RATE]])
    whole = heard(pipeline, sound, 8 * RATE)
    assert heard(pipeline, sound[: 5 * RATE], 777) == whole[:5]
    assert all(0 <= state.score <= 1 for state in whole)
    assert len({state.score for state in whole}) > 1


@pytest.mark.parametrize("model", [name for name in MODELS if name not in ("ebm", "yamnet-tv")], indirect=True)
@pytest.mark.parametrize("microphones", [1, 2])
def test_every_network_scores_the_tv_above_the_talk(model, microphones):
    pipeline = Pipeline(Settings(model=model))
    tv, talk = (np.mean([s.score for s in heard(pipeline, sound[:, :microphones])[4:]]) for sound in (TV, TALK))
    assert tv > talk + 0.2


@pytest.mark.parametrize("microphones", [1, 2])
@pytest.mark.parametrize("gain", [0.1, 1])
def test_the_default_follows_the_tv_and_never_the_talk(default, microphones, gain):
    playing = [state.playing for state in heard(default, np.concatenate([TALK, TV, TALK])[:, :microphones] * gain)]
    assert not any(playing[:20])
    assert all(playing[28:40])
    assert not any(playing[55:])


@pytest.mark.parametrize("noise_dbfs", [-90, -62, -45])
def test_the_default_holds_through_a_pause_and_lets_go_after_the_end(default, noise_dbfs):
    pause = np.random.default_rng(0).normal(0, 10 ** (noise_dbfs / 20), (15 * RATE, 2)).astype(np.float32)
    playing = [state.playing for state in heard(default, np.concatenate([TV, pause[: 5 * RATE], TV, pause]))]
    assert all(playing[8:45])
    assert not any(playing[57:])


def test_an_hour_of_tv_leaves_the_default_able_to_let_go():
    states = heard(Pipeline(Settings()), np.concatenate([*[TV[:, :1]] * 180, TALK[:, :1]]))
    assert all(state.playing for state in states[8:3600])
    assert not any(state.playing for state in states[3615:])


@pytest.mark.parametrize("microphones", [1, 2])
def test_a_fan_that_stands_still_does_not_make_talk_the_tv(default, microphones):
    rng = np.random.default_rng(0)
    echoes = rng.normal(size=(2, 3000)) * np.exp(-np.arange(3000) / 600)
    fan = np.fft.irfft(np.fft.rfft(rng.normal(size=len(TALK))) * np.fft.rfft(echoes, len(TALK))).T
    sound = (TALK + fan * TALK.std() / fan.std() / 6).astype(np.float32)
    assert not any(state.playing for state in heard(default, sound[:, :microphones]))


def test_a_short_sound_from_a_loudspeaker_is_not_the_tv(default):
    sound = np.concatenate([TALK, TV[5 * RATE : 7 * RATE], TALK])
    assert not any(state.playing for state in heard(default, sound))


@pytest.mark.parametrize("seconds", [14, 15])
def test_a_sure_default_skips_every_other_second_but_never_a_change_of_level(seconds):
    sound = np.concatenate([TV[: seconds * RATE], TV[:RATE] / 30])
    changed = np.diff([state.score for state in heard(Pipeline(Settings()), sound)]) != 0
    assert np.all(changed[-7:-1] | changed[-8:-2])
    assert not changed[-7:-1].all()
    assert changed[-1]


def test_the_default_rations_yamnet(yamnet_path):
    listener = cues.Listener(yamnet.Yamnet(yamnet.LOGITS))
    seconds = [Second(TV[start : start + LEAD_IN + RATE].T) for start in range(0, 19 * RATE, RATE)]
    asked = np.flatnonzero([listener.step(second).context[cues.YAMNET][0] for second in seconds])
    assert len(asked) > 1
    assert np.diff(asked).min() >= cues.YAMNET_EVERY_S


def test_weights_for_another_front_end_are_refused(tmp_path):
    shutil.copytree(str(BUNDLE), tmp_path, dirs_exist_ok=True)
    manifest = json.loads((tmp_path / "default-head.json").read_bytes())
    manifest["front_end"]["hop"] += 1
    (tmp_path / "default-head.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="another front end"):
        detectors.load("default", tmp_path)


def test_energy_balance_is_the_share_of_the_sub_bass():
    time = np.arange(LEAD_IN + RATE) / RATE
    sound = sum(amplitude * np.sin(2 * np.pi * hz * time) for hz, amplitude in ((50, 1), (170, 2), (900, 9)))
    assert svm.energy_balances(Second(sound[None].astype(np.float32))) == pytest.approx([0.2] * 10, abs=0.005)


@pytest.mark.parametrize("side", [1, -1])
def test_outliers_on_either_side_do_not_move_the_median(side):
    usual = 0.5 + np.linspace(-0.01, 0.01, 41)
    assert svm.median_without_outliers(np.append(usual, [0.5 + side * 0.4] * 6)) == pytest.approx(0.5, abs=1e-6)


def test_the_ensemble_counts_each_head_for_its_confident_class_only():
    assert confidence_weighted([0.9, 0.6, 0.3]) == pytest.approx(1.5 / (1.5 + 0.7))
    assert confidence_weighted([0.5, 0.5]) == 0.5


@pytest.mark.parametrize("delay", [-3, 0, 2])
def test_the_cross_correlation_peaks_at_the_delay_between_the_microphones(delay):
    left = np.random.default_rng(0).normal(0, 0.1, LEAD_IN + RATE).astype(np.float32)
    inputs = slst.inputs(Second(np.stack([left, np.roll(left, delay)])), slst.VARIANTS["slst-xcorr"])
    assert inputs["first"].shape == (100, 64)
    assert inputs["correlation"].argmax(axis=1).tolist() == [delay + 3] * 100
