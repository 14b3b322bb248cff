"""Runs a recording through the agent's pipeline once, and then past any number of rooms."""

from collections.abc import Iterable
from itertools import chain, repeat

import numpy as np

from tv_sound_agent.contract import Action, RoomPhase, Settings
from tv_sound_agent.decision import Decision
from tv_sound_agent.features import Floats
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.room import Room
from tv_sound_agent.room.profile import Profile
from tv_sound_agent.room.signature import Example

SETTLING_S = 10
Heard = list[tuple[Example | None, float]]
"""For each second, its example and the general detector's score."""


class _Tape(Room):
    def reset(self) -> None:
        super().reset()
        self.heard: Heard = []

    def take(self, example: Example | None, general: float = 0.0) -> float:
        self.heard.append((example, general))
        return general


class Listener:
    """The pipeline at its default settings."""

    def __init__(self) -> None:
        self._tape = _Tape()
        # A lesson that never ends makes the room take full examples.
        self._tape.obey(Action.TEACH_TV)
        self._pipeline = Pipeline(Settings(), self._tape)

    def __call__(self, samples: Floats) -> Heard:
        """Listen to (microphones, samples) from a fresh start."""
        self._pipeline.reset()
        self._pipeline.feed(samples.T)
        return self._tape.heard


def press(room: Room, action: Action, heard: Heard) -> RoomPhase:
    """Press a button, play a recording and then silence until the lesson ends, and return its outcome."""
    room.reset()
    room.obey(action)
    learning, seconds = room.status.phase, chain(heard, repeat((None, 0.0)))
    while room.status.phase is learning:
        room.take(*next(seconds))
    return room.status.phase


def states(room: Room, heard: Iterable[tuple[Example | None, float]]) -> list[bool]:
    """Return whether the sensor is on in each second."""
    decision, settings, playing = Decision(), Settings(), []
    for example, general in heard:
        decision.step(room.take(example, general), settings)
        playing.append(decision.playing)
    return playing


def time_on(profile: Profile, heard: Heard) -> float:
    """Return the share of the time that the sensor is on, after it has had `SETTLING_S` from a fresh start."""
    return float(np.mean(states(Room(profile), heard)[SETTLING_S:]))
