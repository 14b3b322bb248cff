"""The simulator's physics and labels."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroomacoustics.experimental import measure_rt60
from scipy import signal

from tv_sound_agent.features import RATE
from tv_sound_training import corpus
from tv_sound_training.datasets import clips, episodes, request_scenes
from tv_sound_training.files import load_arrays
from tv_sound_training.simulator import dsp, rooms, scenes
from tv_sound_training.simulator.hardware import MICROPHONES, Loudspeaker
from tv_sound_training.simulator.home import Home
from tv_sound_training.simulator.people import Person
from tv_sound_training.simulator.processing import Processing
from tv_sound_training.simulator.voices import Voice

ROOM = rooms.ShoeboxRoom(np.array([6, 4, 2.6]), 0.5, 1.0, np.array([2, 2, 1.2]) + rooms.array(2, 0.0858))
SPOT = rooms.Spot(np.array([3, 2, 1.2]), 1.0, seed=1)


def test_a_room_has_the_delay_and_the_decay_of_its_geometry():
    near, far = ROOM.response(SPOT)
    assert np.abs(far).argmax() - np.abs(near).argmax() == round(0.0858 / 343 * RATE)
    assert measure_rt60(near, RATE, decay_db=25) == pytest.approx(0.5, rel=0.2)


def test_reverberation_changes_gradually_with_movement_and_temperature():
    def likeness(room, offset_m):
        return np.corrcoef(ROOM.response(SPOT)[0, 800:4000], room.response(SPOT, offset_m)[0, 800:4000])[0, 1]

    still, swayed, moved = (likeness(ROOM, np.array([0, metres, 0])) for metres in (0.001, 0.02, 0.5))
    assert still > 0.95 > swayed > 0.3 > moved
    assert likeness(replace(ROOM, celsius=22), None) < 0.5


def test_a_person_drifts_and_does_not_come_back(work):
    rng = work.rng("drift")
    seated = [Person.draw(rng, Voice.draw(rng, work.sounds("train")), ROOM, SPOT) for _ in range(8)]
    soon, later = (
        np.mean([np.corrcoef(each.pose(0)[0, 800:4000], each.pose(lag_s)[0, 800:4000])[0, 1] for each in seated])
        for lag_s in (0.05, 15)
    )
    assert soon > 0.9 > 0.7 > later


def test_a_move_in_a_measured_room_changes_its_echoes_and_not_its_power():
    room = rooms.MeasuredRoom([ROOM.response(SPOT)], 1)
    still, swayed, moved = (room.response(SPOT, np.array([0, metres, 0]))[0] for metres in (0, 0.002, 0.2))
    assert np.corrcoef(still[800:], swayed[800:])[0, 1] > 0.95 > 0.5 > np.corrcoef(still[800:], moved[800:])[0, 1]
    assert moved.std() == pytest.approx(still.std(), rel=0.1)


def test_a_filter_has_the_gains_of_its_curve():
    _, gains = signal.freqz(dsp.filter_of(dsp.high_pass(400, 2)), worN=[200, 400, 4000], fs=RATE)
    assert 20 * np.log10(np.abs(gains)) == pytest.approx([-12.3, -3, 0], abs=0.2)


def test_a_laptop_has_less_bass_than_a_hifi(work):
    def bass_db(kind):
        players = [Loudspeaker.draw(work.rng(n), work.sounds("train"), kind) for n in range(10)]
        return np.mean([np.interp(120, dsp.CURVE_HZ, dsp.curve_of(each.response, 0.5)) for each in players])

    assert bass_db("laptop") < bass_db("hifi") - 20


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([*scenes.SCENARIOS, "still_talk"]), st.sampled_from(list(MICROPHONES)))
def test_every_scene_is_a_recording_with_true_labels(work, seed, scenario, microphones):
    rng, sounds = work.rng(seed), work.sounds("train")
    scene = scenes.scene(rng, sounds, Home.draw(rng, sounds, microphones), scenario, 4, (2, 4))
    assert (scene.samples.shape, scene.samples.dtype) == ((MICROPHONES[microphones], 4 * RATE), np.float32)
    assert 0 < np.abs(scene.samples).max() <= 1
    assert scene.playing.tolist() == [0, 0, *[scenario in scenes.MEDIA_SCENARIOS] * 2]
    assert np.all(scene.audible[:, 0] <= scene.playing)
    assert scenario.endswith("talk") or not scene.audible[:, 1].any()
    assert scenario in scenes.MEDIA_SCENARIOS or not scene.audible[:, 3].any()


def test_splits_have_their_shares():
    splits = [corpus.split_of(f"voice-{n}") for n in range(5000)]
    assert [splits.count(name) / 5000 for name in corpus.SPLITS] == pytest.approx([0.78, 0.08, 0.14], abs=0.02)


def test_shards_depend_on_the_seed_alone_and_are_made_once(work, tmp_path):
    first, again, other = (replace(work, path=tmp_path / str(n), seed=seed) for n, seed in enumerate((1, 1, 2)))
    (kept,) = first.shards(episodes.episode, "test", 1, 1)
    written = kept.stat().st_mtime_ns
    a, b, c = (load_arrays(each.shards(episodes.episode, "test", 2, 1), "log_bands") for each in (first, again, other))
    assert kept.stat().st_mtime_ns == written
    assert np.array_equal(a["log_bands"], b["log_bands"])
    assert not np.array_equal(a["log_bands"], c["log_bands"])


@pytest.mark.parametrize("make", [clips.clip, episodes.episode, request_scenes.request])
def test_examples_hold_finite_features(work, yamnet_path, make):
    example = make(work.rng(make.__name__), work.sounds("train"))
    assert all(np.isfinite(values).all() for values in example.values())


def test_processed_microphones_cut_the_bass_or_narrow_the_band_or_compress(work):
    drawn = [Processing.draw(work.rng(index)) for index in range(200)]
    bass, treble = np.array(
        [np.interp([120, 6000], dsp.CURVE_HZ, dsp.curve_of(each.response, 0.2)) for each in drawn]
    ).T
    assert 0.3 < np.mean(bass < -15) < 0.7
    assert 0.15 < np.mean(treble < -15) < 0.4
    assert max(each.ratio for each in drawn) > 8
