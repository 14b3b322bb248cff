import pytest

from tests.agent.room.acoustics import LOUDSPEAKER, TV, Home, heard
from tv_sound_agent.contract import Action, LessonOutcome


@pytest.fixture
def path(tmp_path):
    return tmp_path / "room.json"


@pytest.fixture
def new_home(path):
    return Home(path)


@pytest.fixture
def home(new_home):
    """A home that was taught its TV."""
    assert new_home.press(Action.TEACH_TV, heard(TV), LOUDSPEAKER) is LessonOutcome.LEARNED
    return new_home
