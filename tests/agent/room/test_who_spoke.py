"""Who spoke, on the generated recordings of a living room."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.agent import sounds
from tv_sound_agent import detectors
from tv_sound_agent.contract import Settings, WakeOrigin
from tv_sound_agent.features import RATE
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.room import Room


def recording(name):
    return sounds.read(sounds.TV.with_name(f"{name}.flac")).astype(np.float32) / 32768


def chime():
    """Two loud notes, 0.95 s in all, from beside the microphones."""
    time = np.arange(int(0.475 * RATE)) / RATE
    notes = [
        (np.sin(2 * np.pi * hz * time) + np.sin(4 * np.pi * hz * time) / 3) * np.exp(-4 * time) for hz in (660, 990)
    ]
    return 0.15 * np.column_stack([np.hstack(notes), 0.7 * np.roll(np.hstack(notes), 2)])


def wake(who, gain=1, lag_s=0.5, *, chimes=False, at_s=9.3):
    """The TV plays, and a wake word ends `lag_s` before the end."""
    scene, word = recording("tv")[: int((at_s + 3) * RATE)], recording(f"wake_{who}")
    end = int(at_s * RATE)
    scene[end - len(word) : end] += gain * word
    scene[end + 1600 : end + 1600 + len(chime())] += chimes * chime()
    return scene[: end + int(lag_s * RATE)]


def ask(profile, samples):
    room = Room.fixed(profile)
    room.recent.add(samples)
    return room.who_spoke()


@pytest.mark.parametrize("chimes", [False, True])
@pytest.mark.parametrize("lag_s", [0, 0.15, 0.7, 1.5])
@pytest.mark.parametrize(("who", "gain"), [("tv", 1), ("person", 2), ("person", 1)])
def test_the_word_is_judged_and_not_the_chime(profile, who, gain, lag_s, chimes):
    assert ask(profile, wake(who, gain, lag_s, chimes=chimes)) == who


@pytest.mark.parametrize("gain", [0.05, 10])
def test_volume_and_an_offset_change_nothing(profile, gain):
    assert [ask(profile, gain * wake(who) + 0.1) for who in ("tv", "person")] == ["tv", "person"]


def test_a_person_in_a_quiet_room_is_a_person(profile):
    assert ask(profile, recording("talk")) is WakeOrigin.PERSON


def test_talk_that_ended_earlier_does_not_count(profile):
    assert ask(profile, wake("person", 2, lag_s=2.9)) is WakeOrigin.TV


@pytest.mark.parametrize(
    "spoil",
    [
        lambda samples: samples[:, :1],
        lambda samples: samples[:, [0, 0]],
        lambda samples: samples * np.float32([1, 0]),
        lambda samples: samples[-RATE // 2 :],
        lambda samples: samples * 0,
        lambda samples: sounds.hiss(3).astype(np.float32) / 32768,
    ],
    ids=["mono", "duplicated", "dead", "short", "zeros", "hiss"],
)
def test_doubt_gives_unknown(profile, spoil):
    assert ask(profile, spoil(wake("tv"))) is WakeOrigin.UNKNOWN


def test_swapped_channels_never_block(profile):
    assert ask(profile, wake("person")[:, ::-1]) is not WakeOrigin.TV


def test_without_a_profile_or_after_lost_audio_it_is_unknown(profile):
    pipelines = [Pipeline(Settings(), room) for room in (None, Room(), Room.fixed(profile))]
    for pipeline in pipelines:
        pipeline.feed(wake("tv"))
    assert [pipeline.who_spoke() for pipeline in pipelines] == ["unknown", "unknown", "tv"]
    pipelines[-1].miss()
    assert pipelines[-1].who_spoke() is WakeOrigin.UNKNOWN


@settings(max_examples=6)
@given(st.integers(100, 3 * RATE), st.sampled_from(["tv", "person"]))
def test_block_size_changes_neither_the_scores_nor_the_answer(profile, size, who):
    samples = wake(who, lag_s=0, at_s=4.9)
    whole, cut = (Pipeline(Settings(), Room.fixed(profile)) for _ in range(2))
    readings = [
        reading for start in range(0, len(samples), size) for reading in cut.feed(samples[start : start + size])
    ]
    assert readings == whole.feed(samples)
    assert cut.who_spoke() == whole.who_spoke() == who


@pytest.mark.parametrize(("model", "changed"), [("default", True), ("slst", False)])
def test_only_the_default_model_uses_the_profile(profile, model, changed, monkeypatch):
    load = detectors.load
    monkeypatch.setattr(detectors, "load", lambda _: load("default"))
    plain, learned = (Pipeline(Settings(model=model), room) for room in (None, Room.fixed(profile)))
    assert (plain.feed(wake("tv")) != learned.feed(wake("tv"))) is changed
    assert learned.who_spoke() is WakeOrigin.TV
