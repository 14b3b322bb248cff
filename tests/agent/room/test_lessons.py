"""The buttons: what each lesson says of itself, and that a slip does no harm."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.agent.room.acoustics import (
    DOUBTFUL,
    LOUDSPEAKER,
    PERSON,
    SOFA,
    SPEAKER,
    TV,
    Home,
    heard,
    moving,
    seconds,
    sound,
)
from tv_sound_agent.contract import Action, LessonOutcome, RoomPhase
from tv_sound_agent.room.learning import Learning


@pytest.mark.parametrize("microphones", [1, 2])
def test_a_taught_place_overrules_the_detector(new_home, microphones):
    assert new_home.press(Action.TEACH_TV, heard(TV, microphones=microphones), DOUBTFUL) is LessonOutcome.LEARNED
    assert new_home.turns_on(TV, microphones=microphones)
    assert not new_home.turns_on(SOFA, DOUBTFUL._replace(logit=2), microphones=microphones)


@pytest.mark.parametrize("sounds", [lambda: [None], lambda: heard(TV, take=-1)], ids=["silence", "a fan"])
def test_a_lesson_without_sound_ends_after_three_minutes(new_home, sounds):
    new_home.learning.carry_out(Action.TEACH_TV)
    new_home.play(sounds(), LOUDSPEAKER, 90)
    assert (new_home.room.status.phase, new_home.room.status.progress_percent) == (RoomPhase.LEARNING_TV, 50)
    new_home.play(sounds(), LOUDSPEAKER, 90)
    status = new_home.room.status
    assert (status.phase, status.last_lesson) == (RoomPhase.NOT_LEARNED, LessonOutcome.TOO_QUIET)


def test_sound_from_no_one_place_is_refused_however_often_and_the_tv_stays_known(home, path):
    stored = path.read_bytes()
    for _ in range(2):
        assert home.press(Action.TEACH_TV, moving(15), LOUDSPEAKER) is LessonOutcome.NOT_A_LOUDSPEAKER
    home.play([None], PERSON, 40)
    assert (home.room.status.phase, home.room.status.sources, path.read_bytes()) == (RoomPhase.LEARNED, 1, stored)


def test_someone_who_talks_in_the_lesson_is_not_learned(new_home):
    sounds = [*seconds(sound(TV) + sound(SOFA))[:6], *heard(TV)[6:]]
    assert new_home.press(Action.TEACH_TV, sounds, LOUDSPEAKER) is LessonOutcome.LEARNED
    assert [new_home.turns_on(place) for place in (TV, SOFA)] == [True, False]


def test_the_same_tv_again_is_already_known(home):
    assert home.press(Action.TEACH_TV, heard(TV, take=1), LOUDSPEAKER) is LessonOutcome.ALREADY_KNOWN
    assert home.room.status.sources == 1


def test_not_the_tv_in_an_untaught_room_claims_no_loudspeaker(new_home):
    assert new_home.press(Action.TEACH_NOT_TV, moving(10), PERSON) is LessonOutcome.NOTED
    assert (new_home.room.status.phase, new_home.room.status.sources) == (RoomPhase.NOT_LEARNED, 0)


@pytest.mark.parametrize(("place", "outcome"), [(TV, LessonOutcome.REMOVED), (SPEAKER, LessonOutcome.NOTED)])
def test_not_the_tv_on_a_loudspeaker_counts_the_second_time_and_outranks_self_teaching(home, place, outcome):
    before = home.learning.profile
    assert home.press(Action.TEACH_NOT_TV, heard(place), LOUDSPEAKER) is LessonOutcome.TV_WAS_PLAYING
    assert home.learning.profile is before
    assert home.press(Action.TEACH_NOT_TV, heard(place), LOUDSPEAKER) is outcome
    assert not any(home.play(heard(place, take=1), LOUDSPEAKER, 500)[20:])
    assert len(home.places) == (place != TV)
    assert home.press(Action.TEACH_TV, heard(place), LOUDSPEAKER) is LessonOutcome.LEARNED
    assert home.turns_on(place)


def test_a_second_press_does_not_restart_the_lesson_and_cancelling_keeps_the_room(home):
    home.learning.carry_out(Action.TEACH_TV)
    home.play(heard(SPEAKER), LOUDSPEAKER, 46)
    home.learning.carry_out(Action.TEACH_TV)
    assert home.room.status.progress_percent == 50
    home.learning.carry_out(Action.CANCEL_LESSON)
    assert (home.room.status.last_lesson, home.room.status.sources) == (LessonOutcome.CANCELLED, 1)


def test_forgetting_lasts_and_can_be_undone_even_when_each_command_comes_twice(home, path):
    for action, known in ((Action.FORGET_ROOM, False), (Action.UNDO, True)):
        home.learning.carry_out(action)
        home.learning.carry_out(action)
        assert home.room.status.can_undo is not known
        assert Home(path).turns_on(TV) is known


@settings(max_examples=15, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(sorted(Learning.ACTIONS)), st.booleans(), st.integers(1, 100)), max_size=5))
def test_no_order_of_commands_turns_the_sensor_on_for_a_talker(tmp_path_factory, steps):
    home = Home(tmp_path_factory.mktemp("state") / "room.json")
    for action, tv, count in steps:
        home.learning.carry_out(action)
        home.play(*((heard(TV), LOUDSPEAKER) if tv else (moving(5), PERSON)), count)
    assert not home.turns_on(SOFA)
    assert not home.turns_on(12)
