"""The room is learned with no button and no linked entity."""

from dataclasses import replace

import numpy as np
import pytest

from tests.agent.room.acoustics import (
    DOUBTFUL,
    KITCHEN,
    LOUDSPEAKER,
    MUSIC,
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
from tv_sound_agent.contract import Action, RoomPhase
from tv_sound_agent.room import profile_file
from tv_sound_agent.room.operating_point import OperatingPoint
from tv_sound_agent.room.profile import MAX_PLACES, Profile

DAY_S = 86_400
ALIKE = 1.17
"""A drift at which the match with the TV is about 0.4 of its own."""


@pytest.mark.parametrize("microphones", [1, 2])
@pytest.mark.parametrize("judgement", [LOUDSPEAKER, DOUBTFUL])
def test_a_loudspeaker_is_learned_and_then_decides_at_once(new_home, path, microphones, judgement):
    new_home.play(heard(TV, microphones=microphones), judgement, 100)
    assert not new_home.places
    new_home.play(heard(TV, microphones=microphones), judgement, 200)
    restarted = Home(path)
    assert restarted.turns_on(TV, microphones=microphones)
    assert not restarted.turns_on(SOFA, DOUBTFUL, microphones=microphones)
    status = restarted.room.status
    assert (status.phase, status.sources, status.can_attribute) == (RoomPhase.LEARNED, 1, microphones == 2)


@pytest.mark.parametrize(
    ("sounds", "judgement"),
    [
        (lambda: moving(60), LOUDSPEAKER),
        (lambda: moving(90), DOUBTFUL),
        (lambda: heard(SOFA), PERSON),
        (lambda: heard(KITCHEN), MUSIC),
        (lambda: heard(KITCHEN, take=-1), LOUDSPEAKER),
        (lambda: [*heard(SPEAKER)[:10], *[None] * 30], LOUDSPEAKER),
    ],
    ids=["a thin voice", "a very still caller", "a voice that never moves", "a piano", "a fan", "short replies"],
)
def test_nothing_else_is_learned(new_home, path, sounds, judgement):
    new_home.play(sounds(), judgement, 1200)
    new_home.learning.save()
    assert not new_home.places
    assert not path.exists()


def test_nothing_is_learned_while_the_satellite_plays(new_home):
    for _ in range(6):
        new_home.learning.carry_out(Action.OWN_SOUND_ON)
        new_home.play(heard(SPEAKER), LOUDSPEAKER, 60)
    assert not new_home.places
    new_home.play(heard(TV), LOUDSPEAKER, 400)
    assert new_home.turns_on(TV)


@pytest.mark.parametrize(("action", "learned"), [(Action.REFERENCE_ON, 1), (Action.REFERENCE_OFF, 0)])
def test_a_linked_entity_makes_it_quicker(new_home, action, learned):
    new_home.learning.carry_out(action)
    new_home.play(heard(TV), LOUDSPEAKER, 125)
    assert len(new_home.places) == learned


def test_after_a_move_the_new_place_is_reported_and_then_learned(home):
    home.play(heard(SPEAKER), LOUDSPEAKER, 60)
    assert (home.room.status.phase, home.room.status.can_attribute) == (RoomPhase.MOVED, False)
    home.play(heard(SPEAKER), LOUDSPEAKER, 180)
    assert (home.room.status.phase, home.room.status.can_attribute) == (RoomPhase.LEARNED, True)
    assert [home.turns_on(place) for place in (TV, SPEAKER, SOFA)] == [True, True, False]


def test_it_follows_a_drift_that_ends_at_another_place(home):
    for towards in np.linspace(0, np.pi / 2, 9)[1:]:
        assert all(home.play(heard(TV, towards=towards), DOUBTFUL, 1000)[10:])
    assert [place.taught for place in home.places] == [True]
    assert not home.turns_on(TV)


def test_other_microphones_get_a_place_of_their_own(home):
    home.play(heard(TV, microphones=1), LOUDSPEAKER, 20)
    assert (home.room.status.phase, home.room.status.microphones) == (RoomPhase.CHANNELS_CHANGED, 1)
    home.play(heard(TV, microphones=1), LOUDSPEAKER, 220)
    assert home.turns_on(TV, microphones=1)
    assert home.turns_on(TV)


def test_an_evening_of_tv_costs_little_and_writes_nothing(home, path):
    stored, home.judged_s = path.stat().st_mtime_ns, 0
    assert all(home.play(heard(TV, take=1), LOUDSPEAKER, 3600)[5:])
    assert home.judged_s < 100
    assert path.stat().st_mtime_ns == stored


def test_the_sensor_holds_through_talk_and_lets_go_after_the_end(home):
    assert all(home.play(seconds(sound(TV, 1) + sound(SOFA)), DOUBTFUL, 60))
    assert all(home.play(heard(SOFA), PERSON, 5) + home.play(heard(TV), PERSON, 5))
    assert not any(home.play(heard(SOFA), DOUBTFUL)[14:])


def test_a_source_that_is_a_little_like_the_tv_holds_the_sensor_briefly_and_never_turns_it_on(home):
    alike = heard(TV, 1, towards=ALIKE)
    assert home.turns_on(TV)
    playing = home.play(alike, PERSON, 120)
    assert all(playing[:20])
    assert not any(playing[35:])
    assert home.turns_on(TV)
    assert not home.turns_on(TV, towards=ALIKE)


@pytest.mark.parametrize("quiet_s", range(200, 220, 3))
def test_long_quiet_is_hardly_judged_and_the_tv_is_still_heard_at_once(home, quiet_s):
    room_tone, home.judged_s = seconds(sound(KITCHEN, take=-1) / 20), 0
    assert not any(home.play(room_tone, PERSON, quiet_s)[15:])
    assert home.judged_s < 35
    assert home.play(heard(TV, 1), PERSON, 5)[-1]


def test_steady_noise_from_a_known_place_is_not_the_tv(home):
    gusts = np.repeat(1 + (np.arange(20 * 16) % 16 == 0) * 1.0, 1000).astype(np.float32)
    assert not any(home.play(seconds(sound(TV, take=-1) * gusts), PERSON, 120)[60:])


def test_a_doubtful_sound_counts_only_at_the_very_start(new_home):
    faint = DOUBTFUL._replace(logit=-1)
    assert new_home.turns_on(SOFA, faint)
    new_home.play(moving(10), PERSON)
    assert not new_home.turns_on(SOFA, faint)
    assert new_home.turns_on(SPEAKER, LOUDSPEAKER)


def other_places(place, count):
    ripples = np.random.default_rng(0).normal(size=(count, *place.ripple.shape)).astype(np.float32)
    return [replace(place, ripple=ripple, taught=False, use_s=200) for ripple in ripples]


@pytest.mark.parametrize("tv", [{"taught": True, "use_s": 2}, {"taught": False, "use_s": 5000}])
def test_many_other_loudspeakers_do_not_crowd_the_tv_out(home, tv):
    place = replace(home.places[0], **tv)
    profile = Profile((place,))
    for other in other_places(place, 3 * MAX_PLACES):
        profile = profile.with_place(other)
    assert len(profile.places) == MAX_PLACES
    assert place in profile.places


def test_a_place_that_is_never_heard_again_is_dropped_unless_it_was_taught(home):
    profile = Profile((home.places[0], *other_places(home.places[0], 2)))
    for _ in range(7):
        profile = profile.aged(DAY_S, {profile.places[1]: 600})
    assert len(profile.places) == 3
    for _ in range(21):
        profile = profile.aged(DAY_S, {profile.places[1]: 600})
    assert [(place.taught, place.use_s > 600) for place in profile.places] == [(True, False), (False, True)]


@pytest.mark.parametrize(("tv", "other"), [(-2, -6), (5, 3), (-1, 1)])
def test_a_model_gets_its_operating_point_from_the_room(home, path, tv, other):
    for sounds, logit in ((heard(TV), tv), (moving(5), other)):
        for index in range(100):
            home.play([sounds[index % len(sounds)]], PERSON)
            home.room.adjust("ebm", logit)
    home.learning.save()
    point = profile_file.load(path).operating_points["ebm"]
    assert point.apply(tv) > 1.5 > -1.5 > point.apply(other)
    assert OperatingPoint().apply(tv) == tv
