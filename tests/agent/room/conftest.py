import pytest

from tests.agent.room.acoustics import LOUDSPEAKER, TV, heard, press
from tv_sound_agent.contract import Action, RoomPhase
from tv_sound_agent.room import Room


@pytest.fixture
def path(tmp_path):
    return tmp_path / "room.json"


@pytest.fixture
def room(path):
    """A room that knows its TV."""
    room = Room.kept_in(path)
    assert press(room, Action.TEACH_TV, heard(TV, LOUDSPEAKER)) is RoomPhase.LEARNED
    return room
