"""The pipeline, put together as the commands do."""

from tv_sound_agent.blocks import Block
from tv_sound_agent.contract import Settings
from tv_sound_agent.detectors.models import installed
from tv_sound_agent.features import RATE
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.room.learning import Learning
from tv_sound_agent.room.profile import Profile
from tv_sound_agent.room.room import Room


def pipeline(model="default", profile=None):
    models = installed()
    room = Room(models.default(), Learning(profile or Profile()))
    return Pipeline(Settings(model=model), room, models.from_paper(model))


def states(sound, model="default", profile=None, block=RATE):
    """The states for (samples, microphones), from a fresh start."""
    fresh, whole = pipeline(model, profile), Block.of(sound)
    return [state for start in range(0, len(sound), block) for state in fresh.feed(whole.cut(start, start + block))]
