"""The profile on disk."""

import json
import pickle
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

from tests.agent import pipelines, sounds
from tests.agent.room.acoustics import LOUDSPEAKER, PERSON, SPEAKER, TV, Home, heard, moving
from tests.agent.running import cli
from tv_sound_agent.contract import Action, LessonOutcome, RoomPhase
from tv_sound_agent.room import profile_file

RELEASED = sounds.TV.parent / "0.1.0/room.json"


def edited(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


def with_place(**changes):
    return lambda content: edited(places=[json.loads(content)["places"][0] | changes])(content)


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[:-100],
    "zeros": lambda content: bytes(len(content)),
    "pickle": lambda content: pickle.dumps({"version": 1}),
    "list": lambda content: b"[]",
    "deep": lambda content: b"[" * 100_000,
    "huge": lambda content: b" " * (2 << 20) + content,
    "newer": edited(version=3),
    "operating points": edited(operating_points=[1]),
    "no places": edited(places=None),
    "not a number": with_place(strength=float("nan")),
    "overflow": with_place(seconds=10**400),
    "shape": with_place(bearings=[1, 2]),
}


def test_a_profile_survives_a_restart(home, path):
    home.press(Action.TEACH_NOT_TV, moving(10), PERSON)
    before, after = home.learning.profile, Home(path).learning.profile
    np.testing.assert_allclose(after.backgrounds, before.backgrounds, atol=1e-3)
    for name, value in vars(before.places[0]).items():
        np.testing.assert_allclose(getattr(after.places[0], name), value, atol=1e-3)


def test_the_released_profile_opens_whole_and_is_stored_again_whole(path):
    stored = json.loads(RELEASED.read_bytes())
    profile_file.save(path, profile_file.load(RELEASED))
    profile = profile_file.load(path)
    (source,), (place,) = stored["sources"], profile.places
    assert (place.seconds, place.strength, place.taught) == (source["seconds"], pytest.approx(source["strength"]), True)
    np.testing.assert_allclose(place.ripple, source["signature"], atol=1e-4)
    np.testing.assert_allclose(place.bearings, source["bearings"], atol=1e-3)
    np.testing.assert_allclose(profile.backgrounds, stored["backgrounds"], atol=1e-4)


def test_the_released_profile_still_works():
    tv = sounds.read(sounds.TV).astype(np.float32) / 32768
    assert pipelines.states(tv, profile=profile_file.load(RELEASED))[3].playing
    lines = cli("attribute", "--room", RELEASED, "--json", sounds.TV, sounds.TALK, check=True).stdout.splitlines()
    assert [json.loads(line)["source"] for line in lines] == ["tv", "person"]


def test_a_file_with_a_byte_order_mark_loads(home, path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert Home(path).turns_on(TV)


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_and_set_aside(home, path, damage, caplog):
    content = damage(path.read_bytes())
    path.write_bytes(content)
    with pytest.raises(profile_file.ProfileError, match=r"room\.json"):
        profile_file.load(path)
    assert path.exists()
    assert Home(path).room.status.phase is RoomPhase.DAMAGED
    assert "room.json.damaged" in caplog.text
    assert path.with_name("room.json.damaged").read_bytes() == content
    assert Home(path).room.status.phase is RoomPhase.NOT_LEARNED


def test_a_file_that_cannot_be_read_is_not_overwritten(home, path, monkeypatch):
    stored = path.read_bytes()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", Mock(side_effect=PermissionError(13, "Permission denied")))
        restarted = Home(path)
    assert restarted.press(Action.TEACH_TV, heard(SPEAKER), LOUDSPEAKER) is LessonOutcome.LEARNED
    assert path.read_bytes() == stored


def test_a_disk_that_cannot_be_written_does_not_stop_learning(tmp_path, caplog):
    (tmp_path / "file").touch()
    home = Home(tmp_path / "file/room.json")
    assert home.press(Action.TEACH_TV, heard(TV), LOUDSPEAKER) is LessonOutcome.LEARNED
    assert "cannot be saved" in caplog.text
    assert home.turns_on(TV)
