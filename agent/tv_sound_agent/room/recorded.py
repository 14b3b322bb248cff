"""Teaching from recordings."""

from collections.abc import Mapping, Sequence

from ..contract import RoomPhase
from ..features import Second
from . import teaching
from .examples import Examples, same_source, usual_microphones
from .profile import Profile
from .room import Room
from .signature import Example

_MOST_EXAMPLES = 1200


class Notebook(Room):
    """Takes a room's place in a pipeline, and only keeps examples, thinned out evenly if the file is long."""

    def reset(self) -> None:
        """Begin a new list of examples."""
        super().reset()
        self.examples: list[Example] = []
        self._stride, self._seconds = 1, 0

    def hear(self, second: Second, general: float) -> float:
        """Keep the second's example if it is audible."""
        self._seconds += 1
        if self._seconds % self._stride == 0:
            example = self._ear.listen(second, general, for_teaching=True)
            if example and example.audible:
                self.examples.append(example)
            if len(self.examples) == _MOST_EXAMPLES:
                self.examples, self._stride = self.examples[::2], 2 * self._stride
        return general


def teach(
    profile: Profile, tv: Mapping[str, Sequence[Example]], not_tv: Sequence[Example], teacher: teaching.Teacher
) -> tuple[Profile, dict[str, RoomPhase]]:
    """Learn one source from each group of files that share a place. Return the profile, and each file's outcome."""
    phases = dict.fromkeys(tv, RoomPhase.TOO_QUIET)
    heard = {file: Examples(examples, usual_microphones(examples)) for file, examples in tv.items() if examples}
    while heard:
        longest = max(heard.values(), key=len)
        group = [file for file, each in heard.items() if each is longest or same_source(each, longest)]
        if RoomPhase.LEARNED in phases.values() and longest.all[0].microphones != profile.microphones:
            phase = RoomPhase.CHANNELS_CHANGED
        else:
            profile, phase = teaching.teach_tv(
                profile, [example for file in group for example in tv[file]], not_tv, teacher
            )
        for file in group:
            phases[file] = phase
            del heard[file]
    return profile, phases
