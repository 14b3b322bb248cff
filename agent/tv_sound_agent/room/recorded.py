"""Teaching from recordings."""

from collections.abc import Sequence

import numpy as np

from ..contract import RoomPhase
from ..features import Second
from . import teaching
from .profile import Profile
from .room import Room
from .signature import Example, correlation

_SAME_SOURCE = 0.25
"""The least `correlation` of two files of one source. It is low because a short file's signature is rough."""


class Notebook(Room):
    """Takes a room's place in a pipeline, and only keeps the examples."""

    def reset(self) -> None:
        """Begin a new list of examples."""
        super().reset()
        self.examples: list[Example] = []

    def hear(self, second: Second, general: float) -> float:
        """Keep the second's example if it is audible."""
        example = self._ear.listen(second, general, for_teaching=True)
        if example and example.audible:
            self.examples.append(example)
        return general


def teach(tv: dict[str, list[Example]], not_tv: Sequence[Example]) -> tuple[Profile, dict[str, RoomPhase]]:
    """Learn one source from each group of files that share a place. Return the profile, and each file's outcome."""
    profile, phases = Profile(), dict.fromkeys(tv, RoomPhase.TOO_QUIET)
    means = {
        file: np.mean([each.signature for each in examples if each.microphones == examples[0].microphones], axis=0)
        for file, examples in sorted(tv.items(), key=lambda item: -len(item[1]))
        if examples
    }
    while means:
        longest = next(iter(means.values()))
        group = [file for file, mean in means.items() if mean is longest or _same_source(mean, longest)]
        examples = [example for file in group for example in tv[file]]
        if profile.sources and examples[0].microphones != profile.microphones:
            phase = RoomPhase.CHANNELS_CHANGED
        else:
            profile, phase = teaching.teach_tv(profile, examples, not_tv)
        for file in group:
            phases[file] = phase
            del means[file]
    return profile, phases


def _same_source(first: np.ndarray, second: np.ndarray) -> bool:
    return first.shape == second.shape and correlation(first, second) > _SAME_SOURCE
