"""Scores -> a steady on or off."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tv_sound_agent.contract import Reason, Settings
from tv_sound_agent.decision import Decision

SETTINGS = Settings(on_threshold=0.8, off_threshold=0.4, on_delay_s=2, off_delay_s=3)


def states(scores, settings=SETTINGS):
    decision = Decision()
    return [(decision.step(score, settings), decision.playing) for score in scores]


def test_each_delay_runs_only_while_its_threshold_is_passed():
    assert states([0.9, 0.7, 0.8, 0.9, 0.5, 0.3, 0.3, 0.4, 0, 0, 0]) == [
        (Reason.TURNING_ON, False),
        (Reason.STARTING, False),
        (Reason.TURNING_ON, False),
        (Reason.MEDIA, True),
        (Reason.MEDIA, True),
        (Reason.TURNING_OFF, True),
        (Reason.TURNING_OFF, True),
        (Reason.MEDIA, True),
        (Reason.TURNING_OFF, True),
        (Reason.TURNING_OFF, True),
        (Reason.NO_MEDIA, False),
    ]


@given(st.lists(st.floats(0, 1), max_size=60), st.integers(0, 5), st.integers(0, 5))
def test_the_state_changes_just_when_a_whole_delay_says_so(scores, on_s, off_s):
    settings = Settings(on_threshold=0.6, off_threshold=0.4, on_delay_s=on_s, off_delay_s=off_s)
    before = False
    for now, (_, playing) in enumerate(states(scores, settings), 1):
        needed = max(1, off_s if before else on_s)
        contrary = [score < 0.4 if before else score >= 0.6 for score in scores[:now][-needed:]]
        assert (playing != before) == (contrary == [True] * needed)
        before = playing


def known(scores, decision=None):
    decision = decision or Decision()
    return [decision.step(score or 0, Settings(), no_signal=score is None) and decision.known for score in scores]


@pytest.mark.parametrize(("score", "unknown_s"), [(0.9, 3), (0, 7), (0.2, 48)])
def test_the_state_is_unknown_until_enough_is_heard(score, unknown_s):
    assert known([score] * 60) == [False] * unknown_s + [True] * (60 - unknown_s)


def test_after_a_gap_the_tv_is_never_known_to_be_off():
    decision = Decision()
    known([0.9] * 10 + [None] * 10, decision)
    for _ in range(10):
        assert known([0.9], decision) == [decision.playing]


def test_a_second_or_two_of_zeros_is_no_gap():
    assert all(known([0] * 8 + [None, None, 0.1])[7:])
