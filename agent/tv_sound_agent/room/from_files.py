"""Lessons from recordings."""

from collections.abc import Mapping, Sequence

from ..contract import LessonOutcome, RoomPhase
from . import lessons
from .learning import Learning
from .lessons import Lesson
from .observations import Observation, Stretch
from .profile import SAME_PLACE, Place, Profile, similarity

_MAX_OBSERVATIONS = 1200
"""Twenty minutes of audible sound. It bounds the memory that a long file takes."""


class ObservationCollector(Learning):
    """A `Learning` that learns nothing, and only keeps the observations. Of a long file it keeps every nth."""

    def __init__(self) -> None:
        super().__init__(Profile())
        self.lesson = Lesson(RoomPhase.LEARNING_TV)
        self.observations: list[Observation] = []
        self._stride, self._seen = 1, 0

    def step(self, observation: Observation | None, heard: Place | None) -> None:
        """Keep the observation, if it is its turn."""
        self._seen += bool(observation)
        if observation and self._seen % self._stride == 0:
            self.observations.append(observation)
        if len(self.observations) == _MAX_OBSERVATIONS:
            self.observations, self._stride = self.observations[::2], 2 * self._stride


def teach(
    profile: Profile, files: Mapping[str, Sequence[Observation]], *, insist: bool
) -> tuple[Profile, dict[str, LessonOutcome]]:
    """Learn one loudspeaker from each group of files that share a place. Return the profile and each file's outcome."""
    outcomes = dict.fromkeys(files, LessonOutcome.TOO_QUIET)
    ripples = {file: Stretch(observations).mean for file, observations in files.items() if observations}
    while ripples:
        longest = max(ripples, key=lambda file: len(files[file]))
        group = [
            file for file in ripples if file == longest or similarity(ripples[longest], ripples[file]) > SAME_PLACE
        ]
        outcome, profile = lessons.teach_tv(profile, [each for file in group for each in files[file]], insist=insist)
        for file in group:
            outcomes[file] = outcome
            del ripples[file]
    return profile, outcomes
