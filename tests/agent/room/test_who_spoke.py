"""Who spoke, on the generated recordings of a living room."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.agent import sounds
from tv_sound_agent.blocks import Block
from tv_sound_agent.contract import MAX_FOLLOWED, WakeOrigin
from tv_sound_agent.detectors.network import BUNDLE
from tv_sound_agent.features import RATE
from tv_sound_agent.person import from_files, requests
from tv_sound_agent.room import profile_file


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
    scene, word = recording("tv")[: int((at_s + 7) * RATE)], recording(f"wake_{who}")
    end = int(at_s * RATE)
    scene[end - len(word) : end] += gain * word
    scene[end + 1600 : end + 1600 + len(chime())] += chimes * chime()
    return scene[: end + int(lag_s * RATE)]


def ask(profile, samples):
    return from_files.attribute([Block.of(samples)], profile_file.load(profile).bearings, BUNDLE)[0]


def follow(profile, before, after, block=RATE // 10):
    """The answers to a request that opens between two sounds."""
    followed = requests.VoiceRequests(BUNDLE)
    followed.feed(Block.of(before))
    followed.follow("id", profile_file.load(profile).bearings)
    answers = followed.answers()
    for start in range(0, len(after), block):
        followed.feed(Block.of(after[start : start + block]))
        answers += followed.answers()
    return answers


def command_over_tv():
    """From the 9th second, the same word four times, with a pause of 0.4 s in the middle. Also returns its end."""
    word, scene = recording("wake_person"), recording("tv")[: 16 * RATE]
    word = word[: np.flatnonzero(np.abs(word[:, 0]) > 0.2 * np.abs(word).max())[-1]]
    spoken = np.concatenate([word, word, np.zeros((int(0.4 * RATE), 2), np.float32), word, word])
    scene[9 * RATE : 9 * RATE + len(spoken)] += 2 * spoken
    return scene, 9 + len(spoken) / RATE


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


@pytest.mark.parametrize(("lag_s", "origin"), [(3, "unknown"), (4, "unknown"), (6, "tv")])
def test_a_person_who_spoke_a_little_earlier_leaves_a_doubt(profile, lag_s, origin):
    assert ask(profile, wake("person", 2, lag_s)) == origin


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


@pytest.mark.parametrize("second_channel", [0, 1], ids=["zeros", "a copy"])
def test_a_microphone_that_has_failed_unnoticed_never_blocks(profile, second_channel):
    followed = requests.VoiceRequests(BUNDLE)
    followed.feed(Block.of(wake("person")[:, [0, 0]] * np.float32([1, second_channel])))
    assert followed.who_spoke(profile_file.load(profile).bearings) is not WakeOrigin.TV


def test_swapped_channels_never_block(profile):
    assert ask(profile, wake("person")[:, ::-1]) is not WakeOrigin.TV


@pytest.mark.parametrize("lag_s", [0.2, 2.5, 4])
def test_a_person_is_known_at_once_however_late_the_request_and_no_end_is_told_before_the_command(profile, lag_s):
    scene, opens = wake("person", 2, 7, chimes=True), int((9.3 + lag_s) * RATE)
    answers = follow(profile, scene[:opens], scene[opens:])
    assert {(answer.source, answer.quiet_s) for answer in answers} == {(WakeOrigin.PERSON, None)}


def test_the_tv_stays_the_tv_through_the_request(profile):
    scene = wake("tv", lag_s=5, chimes=True)
    answers = follow(profile, scene[: 10 * RATE], scene[10 * RATE :])
    assert {answer.source for answer in answers} == {WakeOrigin.TV}
    assert answers[-1].elapsed_s == pytest.approx(4.3)


def test_a_command_is_heard_without_a_wake_word_and_ends_at_its_end(profile):
    scene, end_s = command_over_tv()
    answers = follow(profile, scene[: 8 * RATE], scene[8 * RATE :])
    assert (answers[0].source, answers[20].source) == (WakeOrigin.TV, WakeOrigin.PERSON)
    ended = next(answer for answer in answers if answer.quiet_s and answer.quiet_s >= 0.7)
    assert 8 + ended.elapsed_s - ended.quiet_s == pytest.approx(end_s, abs=0.5)


@pytest.mark.parametrize("reported_early_s", [0, 0.4])
@pytest.mark.parametrize(("answer_after_s", "origin"), [(None, "tv"), (0.6, "person"), (1.5, "person")])
def test_the_satellites_reply_is_no_person_but_a_short_answer_to_it_is(
    profile, reported_early_s, answer_after_s, origin
):
    scene, end_s = command_over_tv()
    if answer_after_s:
        word, start = recording("wake_person"), int((end_s + answer_after_s) * RATE)
        scene[start : start + len(word)] += 2 * word[: len(scene) - start]
    followed, opens = requests.VoiceRequests(BUNDLE), int((end_s - reported_early_s) * RATE)
    followed.note_own_sound(playing=True)
    followed.feed(Block.of(scene[:opens]))
    followed.note_own_sound(playing=False)
    followed.follow("id", profile_file.load(profile).bearings)
    followed.feed(Block.of(scene[opens : opens + 3 * RATE]))
    assert followed.answers()[0].source == origin


def test_too_little_sound_lost_sound_and_an_unlearned_room_give_doubt(profile):
    bearings, tv, followed = profile_file.load(profile).bearings, recording("tv").T, requests.VoiceRequests(BUNDLE)
    followed.feed(Block.of(tv[:, : 3 * RATE].T))
    followed.follow("early", bearings)
    followed.feed(Block.of(tv[:, 3 * RATE :].T))
    followed.follow("unlearned", [])
    followed.follow("good", bearings)
    assert [answer.source for answer in followed.answers()] == ["unknown", "unknown", "tv"]
    followed.interrupt()
    followed.feed(Block.of(tv.T))
    assert [answer.source for answer in followed.answers()] == ["unknown"] * 3


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_a_request_takes_little_memory_at_any_rate(profile, rate):
    followed, known = requests.VoiceRequests(BUNDLE), profile_file.load(profile).bearings
    followed.feed(replace(Block.of(soxr.resample(wake("person"), RATE, rate)), rate=rate))
    assert followed.who_spoke(known) is WakeOrigin.PERSON
    tracemalloc.start()
    followed.who_spoke(known)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5e6


def test_requests_are_bounded_in_number_and_in_time(monkeypatch):
    followed = requests.VoiceRequests(BUNDLE)
    for index in range(MAX_FOLLOWED + 3):
        followed.follow(str(index), [])
    followed.unfollow("0")
    assert len(followed.answers()) == MAX_FOLLOWED - 1
    monkeypatch.setattr(requests, "FOLLOW_S", 0)
    followed.follow("brief", [])
    assert "brief" not in [answer.request for answer in followed.answers()]


@settings(max_examples=6, deadline=None)
@given(st.integers(100, RATE))
def test_block_size_does_not_change_the_answer(profile, size):
    scene, _ = command_over_tv()
    cut, whole = (follow(profile, scene[: 8 * RATE], scene[8 * RATE :], block)[-1] for block in (size, RATE // 10))
    assert cut.source is whole.source is WakeOrigin.PERSON

    assert cut.quiet_s == whole.quiet_s
