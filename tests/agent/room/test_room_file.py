"""The profile on disk."""

import json
import pickle

import numpy as np
import pytest

from tests.agent.room.acoustics import LIVE, LOUDSPEAKER, SOFA, TV, heard, press, turns_on
from tv_sound_agent.contract import Action, RoomPhase
from tv_sound_agent.room import Room, store


def edited(**changes):
    return lambda content: json.dumps(json.loads(content) | changes).encode()


def with_source(**changes):
    return lambda content: edited(sources=[json.loads(content)["sources"][0] | changes])(content)


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[:-100],
    "zeros": lambda content: bytes(len(content)),
    "pickle": lambda content: pickle.dumps({"version": 1}),
    "list": lambda content: b"[]",
    "deep": lambda content: b"[" * 100_000,
    "huge": lambda content: b" " * (2 << 20) + content,
    "newer": edited(version=2),
    "microphones": edited(microphones=1),
    "no sources": edited(sources=None),
    "not a number": with_source(strength=float("nan")),
    "overflow": with_source(seconds=10**400),
    "shape": with_source(bearings=[1, 2]),
}


def test_a_profile_survives_a_restart(room, path):
    press(room, Action.TEACH_NOT_TV, heard(SOFA, LIVE))
    restarted = Room.kept_in(path)
    assert restarted.status == room.status
    np.testing.assert_allclose(restarted.profile.patterns, room.profile.patterns, atol=1e-3)
    np.testing.assert_allclose(restarted.profile.sources[0].bearings, room.profile.sources[0].bearings, atol=1e-3)


def test_a_file_with_a_byte_order_mark_loads(room, path):
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"\r\n")
    assert Room.fixed(path).status == room.status


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_and_set_aside(room, path, damage, caplog):
    content = damage(path.read_bytes())
    path.write_bytes(content)
    with pytest.raises(store.ProfileError, match=r"room\.json"):
        Room.fixed(path)
    assert path.exists()
    assert Room.kept_in(path).status.phase is RoomPhase.DAMAGED
    assert "room.json.damaged" in caplog.text
    assert path.with_name("room.json.damaged").read_bytes() == content
    assert Room.kept_in(path).status.phase is RoomPhase.NOT_LEARNED


def test_a_disk_that_cannot_be_written_does_not_stop_learning(tmp_path, caplog):
    (tmp_path / "file").touch()
    room = Room.kept_in(tmp_path / "file/room.json")
    assert press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER)) is RoomPhase.LEARNED
    assert "cannot be saved" in caplog.text
    assert turns_on(room, TV, 0.1)
