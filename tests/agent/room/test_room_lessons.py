"""Teaching by button and by a linked entity."""

import logging

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples_of
from hypothesis import strategies as st
from tv_sound_agent.room.signature import likeness

from tests.agent.room.acoustics import (
    KITCHEN,
    LIVE,
    LOUDSPEAKER,
    SOFA,
    SPEAKER,
    TV,
    examples,
    heard,
    live,
    play,
    press,
    response,
    sound,
    through,
    turns_on,
)
from tv_sound_agent import contract
from tv_sound_agent.contract import Action, RoomPhase, RoomStatus, WakeOrigin
from tv_sound_agent.room import Room, store


@pytest.mark.parametrize("microphones", [1, 2])
def test_the_place_overrules_the_general_detector_both_ways(microphones):
    room = Room()
    assert not turns_on(room, TV, 0.1, microphones)
    assert turns_on(room, SOFA, 0.9, microphones)
    press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER, 0, microphones))
    assert room.status == RoomStatus(RoomPhase.LEARNED, 100, 1, microphones, can_attribute=microphones == 2)
    assert turns_on(room, TV, 0.1, microphones)
    assert not turns_on(room, SOFA, 0.9, microphones)


def test_the_sensor_holds_through_a_pause_with_talk_and_then_lets_go(room):
    states = play(room, [*heard(TV, 0.1, 1), *heard(SOFA, LIVE)[:5], *heard(TV, 0.1, 1), *heard(SOFA, LIVE)])
    assert all(states[3:45])
    assert not any(states[55:])


def test_a_faint_match_holds_the_sensor_on_for_a_while_but_never_turns_it_on(room):
    faint = examples(sound(TV, take=1) + 2.5 * sound(SOFA, take=1), LIVE)
    (source,) = room.profile.sources
    scores = [likeness(each.signature.ravel(), room.profile.patterns)[0] for each in faint]
    faint = [each for each, score in zip(faint, scores, strict=True) if 4 < score < 0.45 * source.strength]
    assert faint
    room.reset()
    assert not any(play(room, faint, 30))
    states = play(room, [*heard(TV, LIVE, 1), *faint * 40])
    assert states[34]
    assert not states[55]


def test_progress_rises_and_silence_is_refused_after_three_minutes(path):
    room, statuses = Room.kept_in(path), []
    room.obey(Action.TEACH_TV)
    for _ in range(180):
        statuses.append(room.status)
        room.take(None)
    assert {status.phase for status in statuses} == {RoomPhase.LEARNING_TV}
    assert list(dict.fromkeys(status.progress_percent for status in statuses)) == list(range(0, 100, 5))
    assert room.status.phase is RoomPhase.TOO_QUIET
    assert not path.exists()


def test_a_fan_is_not_sound_to_learn_from():
    assert press(Room(), Action.TEACH_TV, heard(KITCHEN, LOUDSPEAKER, take=-1)) is RoomPhase.TOO_QUIET


def test_a_fan_in_the_lesson_does_not_become_part_of_the_tv():
    room, fan = Room(), 0.3 * sound(KITCHEN, take=-1)
    assert press(room, Action.TEACH_TV, examples(sound(TV) + fan, LOUDSPEAKER)) is RoomPhase.LEARNED
    room.reset()
    assert not any(play(room, examples(sound(SOFA) + fan, 0.5)))


@pytest.mark.parametrize("with_other_talk", [False, True])
def test_a_seated_talker_is_refused_and_the_old_profile_stays(room, path, with_other_talk):
    if with_other_talk:
        press(room, Action.TEACH_NOT_TV, heard(KITCHEN, LIVE / 2))
    before = path.read_bytes()
    assert press(room, Action.TEACH_TV, heard(SOFA, LIVE)) is RoomPhase.NOT_A_LOUDSPEAKER
    assert path.read_bytes() == before
    assert not turns_on(room, SOFA, LIVE)


def test_sound_from_no_one_place_is_refused():
    wandering = [examples(sound(place, 1), LOUDSPEAKER)[0] for place in range(10, 40)]
    room = Room()
    room.obey(Action.TEACH_TV)
    play(room, [*wandering, *[None] * 150])
    assert room.status.phase is RoomPhase.NOT_A_LOUDSPEAKER


def test_a_tv_that_the_detector_doubts_needs_both_classes():
    room = Room()
    assert press(room, Action.TEACH_TV, heard(TV, 0.3)) is RoomPhase.NOT_A_LOUDSPEAKER
    press(room, Action.TEACH_NOT_TV, heard(SOFA, LIVE))
    assert press(room, Action.TEACH_TV, heard(TV, 0.3)) is RoomPhase.LEARNED
    assert turns_on(room, TV, 0.2)


def test_a_tv_that_the_detector_denies_is_learned_when_taught_twice_with_both_classes():
    room = Room()
    for _ in range(2):
        assert press(room, Action.TEACH_TV, heard(TV, LIVE)) is RoomPhase.NOT_A_LOUDSPEAKER
    press(room, Action.TEACH_NOT_TV, heard(KITCHEN, LIVE))
    for place in (SOFA, TV):
        assert press(room, Action.TEACH_TV, heard(place, LIVE)) is RoomPhase.NOT_A_LOUDSPEAKER
    assert press(room, Action.TEACH_TV, heard(TV, LIVE)) is RoomPhase.LEARNED
    assert turns_on(room, TV, LIVE)


def test_a_source_that_also_fits_the_held_out_talk_is_refused():
    room = Room()
    press(room, Action.TEACH_NOT_TV, [*heard(SOFA, LIVE, 1)[:3], *heard(KITCHEN, LIVE)[:12]])
    assert press(room, Action.TEACH_TV, heard(SOFA, 0.5)) is RoomPhase.NO_BETTER
    assert not room.status.sources


def test_someone_who_talks_through_the_lesson_is_not_learned():
    talk = 3 * sound(SOFA) * np.repeat(np.arange(20) % 2, 16000).astype(np.float32)
    room = Room()
    assert press(room, Action.TEACH_TV, examples(sound(TV) + talk, 0.7)) is RoomPhase.LEARNED
    assert turns_on(room, TV, 0.1)
    assert not turns_on(room, SOFA, 0.5)


def test_a_lesson_that_adds_nothing_is_not_written(room, path):
    before = path.read_bytes()
    assert press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER)) is RoomPhase.NO_BETTER
    assert path.read_bytes() == before


def test_it_holds_two_sources_and_one_can_be_taken_back(room, path):
    press(room, Action.TEACH_TV, heard(SPEAKER, LOUDSPEAKER))
    restarted = Room.kept_in(path)
    assert turns_on(restarted, TV, 0.1)
    assert turns_on(restarted, SPEAKER, 0.1)
    press(restarted, Action.TEACH_NOT_TV, heard(SPEAKER, 0.5))
    assert turns_on(restarted, TV, 0.1)
    assert not turns_on(restarted, SPEAKER, 0.9)


def test_not_the_tv_pressed_by_mistake_is_mended_by_the_other_button(room):
    press(room, Action.TEACH_NOT_TV, heard(TV, LOUDSPEAKER))
    assert press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER)) is RoomPhase.LEARNED
    assert turns_on(room, TV, 0.1)


def test_forgetting_lasts(room, path):
    room.obey(Action.FORGET_ROOM)
    assert room.status == Room.kept_in(path).status == RoomStatus(microphones=2)
    assert room.take(heard(TV, 0.3)[0], 0.3) == 0.3


def test_a_move_falls_back_to_the_general_detector_until_the_tv_is_back(room, caplog):
    room.recent.add(sound(TV, take=1).T)
    assert room.who_spoke() is WakeOrigin.TV
    assert play(room, heard(SPEAKER, LOUDSPEAKER), 45)[-1]
    assert (room.status.phase, room.status.can_attribute) == (RoomPhase.MOVED, False)
    assert room.who_spoke() is WakeOrigin.UNKNOWN
    assert [record.levelno for record in caplog.records] == [logging.WARNING]
    play(room, heard(TV, LOUDSPEAKER, 1))
    assert (room.status.phase, room.status.can_attribute) == (RoomPhase.LEARNED, True)


def test_talk_is_no_move(room):
    press(room, Action.TEACH_NOT_TV, heard(KITCHEN, 0.9))
    play(room, [*heard(SOFA, LIVE) * 3, *heard(KITCHEN, 0.9, 1) * 3])
    assert room.status.phase is RoomPhase.LEARNED


def test_other_channels_get_the_general_score_and_can_be_learned(room):
    mono = heard(TV, 0.3, 1, microphones=1)
    play(room, mono[:4])
    assert room.status.phase is RoomPhase.LEARNED
    play(room, mono)
    assert room.status == RoomStatus(RoomPhase.CHANNELS_CHANGED, 100, 1, 1, can_attribute=False)
    assert room.take(mono[0], 0.3) == 0.3
    assert press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER, 0, 1)) is RoomPhase.LEARNED
    assert turns_on(room, TV, 0.1, microphones=1)


def test_a_link_learns_the_tv_and_not_who_talks_while_it_is_muted(path, monkeypatch):
    room, writes = Room.kept_in(path), []
    monkeypatch.setattr(store, "write_atomically", lambda *_: writes.append(1))
    live(room, heard(SOFA, 0.1), 30, on=True)
    assert room.status.sources == 0
    live(room, heard(TV, LOUDSPEAKER), 10, on=False)
    live(room, heard(TV, LOUDSPEAKER), 60, on=True)
    live(room, heard(SOFA, 0.1), 30, on=True)
    live(room, heard(TV, LOUDSPEAKER), 30, on=False)
    assert turns_on(room, TV, 0.1)
    assert not turns_on(room, SOFA, 0.5)
    assert len(writes) == 1


def test_a_link_unlearns_a_source_that_plays_with_the_entity_off_but_not_one_taught_by_hand(room):
    live(room, heard(SOFA, LOUDSPEAKER), 3, on=True)
    assert room.status.sources == 2
    live(room, heard(SOFA, LIVE), 11, on=False)
    live(room, heard(TV, LIVE), 11, on=False)
    live(room, heard(SOFA, LOUDSPEAKER), 20, on=True)
    assert not turns_on(room, SOFA, 0.5)
    assert turns_on(room, TV, 0.1)


def test_a_stale_link_teaches_nothing():
    room = Room()
    room.obey(Action.REFERENCE_ON)
    play(room, [None], contract.REFERENCE_STALE_S)
    play(room, heard(TV, LOUDSPEAKER), 300)
    assert room.status.phase is RoomPhase.NOT_LEARNED


def test_a_link_follows_a_drift_that_ends_at_another_place(room):
    source = sound(KITCHEN)[0]
    for angle in np.linspace(0.2, np.pi / 2, 9):
        drifted = through(np.cos(angle) * response(TV) + np.sin(angle) * response(SPEAKER), source)
        live(room, examples(drifted, 0.2), 35, on=True)
    assert room.status.sources == 1
    assert turns_on(room, SPEAKER, 0.1)
    assert not turns_on(room, TV, 0.1)


_SOUNDS = st.tuples(st.sampled_from([TV, SOFA]), st.sampled_from([1, 2]), st.integers(1, 130))


@examples_of(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(sorted(Room.ACTIONS)), _SOUNDS), max_size=8))
def test_no_order_of_commands_turns_the_sensor_on_for_a_talker(steps):
    room = Room()
    for action, (place, microphones, seconds) in steps:
        room.obey(action)
        play(room, heard(place, LOUDSPEAKER if place == TV else LIVE, 0, microphones), seconds)
        assert contract.decode(RoomStatus, contract.encode(room.status)) == room.status
    assert not turns_on(room, SOFA, LIVE, room.profile.microphones)
