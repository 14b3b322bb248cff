"""Simulates long recordings in one home, and keeps them on disk as 16-bit samples."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator

from tv_sound_agent.features import RATE, Floats

from ..files import save_arrays
from ..simulator import dsp, household, people, programmes
from ..simulator.home import Home
from ..simulator.rooms import MeasuredRoom, Points, ShoeboxRoom, Spot, without_colour
from ..simulator.sounds import Sounds
from ..work_dir import WorkDir

MINUTE = 60 * RATE
PEOPLE_M = (0.5, 4.0)
MEASURED_ARRAYS = (
    *(f"air/{room}-{array}-*" for room in ("booth", "lecture", "meeting", "office") for array in ("head", "nohead")),
    "air/stairway-head-*",
    "surrey/room-a-*",
)
"""Each is one pair of microphones in one room, with responses from three places or more."""
_MOVE_M, _TURN_RAD = 0.04, np.radians(10)


@dataclass(frozen=True)
class HomeRecorder:
    """Records in one home, in which a fan may run at the same place on every day."""

    rng: Generator
    sounds: Sounds
    home: Home
    fan: Floats
    """A loop of (microphones, samples), in units of full scale."""

    @classmethod
    def of(cls, rng: Generator, sounds: Sounds, home: Home) -> HomeRecorder:
        """Give half the homes a fan."""
        fan = household.fan(rng, home.room, 11 * RATE) * dsp.gain(rng.uniform(-75, -58))
        return cls(rng, sounds, home, fan * (rng.random() < 0.5))

    def record(self, sound: Floats) -> Floats:
        """Take a sound at 0 dB, and return its recording at a random volume."""
        level_dbfs = self.rng.uniform(-48, -26)
        fan = np.take(self.fan, np.arange(sound.shape[1]) + self.rng.integers(RATE), axis=1, mode="wrap")
        return self.home.record(self.rng, sound + fan * dsp.gain(-level_dbfs), level_dbfs, self.rng.uniform(-40, -18))

    def minutes(self, count: int, sound: Callable[[int], Floats]) -> Floats:
        """Record a minute at a time. `sound` is told the time in seconds."""
        return np.hstack([self.record(sound(60 * minute)) for minute in range(count)])

    def tv(self, _: int = 0) -> Floats:
        """Return a minute of programme."""
        return self.home.play(programmes.programme(self.rng, self.sounds, MINUTE))

    def talk(self, distances_m: tuple[float, float], *, still: bool = False) -> Callable[[int], Floats]:
        """Seat one to three people, or one on a call, and return what gives a minute of their talk."""
        group = people.gather(self.rng, self.sounds, self.home.room, distances_m, int(self.rng.integers(1, 4)))
        group = [group[0].keeping_still(self.rng)] if still else group
        return lambda since_s: people.conversation(self.rng, group, MINUTE, since_s)


@dataclass(frozen=True)
class _MeasuredWithTv(MeasuredRoom):
    """A measured room whose first response is the TV's, so that nobody else is put there."""

    def spot(self, rng: Generator, distance_m: float) -> Spot:
        return Spot(np.zeros(3), float("nan"), int(rng.integers(1, len(self.responses))))

    def response(self, spot: Spot, offset_m: Points | None = None, turn_rad: float = 0.0) -> Floats:
        """Return the response as it was measured: nothing moves."""
        return super().response(spot)


def measured_arrays(corpus: Path) -> int:
    """Count the `MEASURED_ARRAYS`, if the corpus has them."""
    return len(MEASURED_ARRAYS) * all(any((corpus / "rir").glob(pattern)) for pattern in MEASURED_ARRAYS)


def in_measured_room(rng: Generator, home: Home, corpus: Path, index: int) -> Home:
    """Return a home with its room replaced by one of `MEASURED_ARRAYS`."""
    paths = sorted((corpus / "rir").glob(MEASURED_ARRAYS[index]))
    responses = [soundfile.read(paths[each], dtype="float32")[0].T for each in rng.permutation(len(paths))]
    room = _MeasuredWithTv([without_colour(response) for response in responses], 2)
    return replace(home, room=room, tv_spot=Spot(np.zeros(3), float("nan"), 0))


def moved(rng: Generator, home: Home, *, satellite: bool) -> Home:
    """Return the home with its satellite put back 4 cm and 10 degrees off, or with its TV somewhere else."""
    if not satellite or not isinstance(home.room, ShoeboxRoom):
        return replace(home, tv_spot=home.room.spot(rng, dsp.log_uniform(rng, 1, 4)))
    centre, angle = home.room.microphones.mean(axis=0), rng.uniform(0, 2 * np.pi)
    cos, sin = np.cos(_TURN_RAD), np.sin(_TURN_RAD)
    turned = (home.room.microphones - centre) @ [[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]
    shift = _MOVE_M * np.array([np.cos(angle), np.sin(angle), 0])
    return replace(home, room=replace(home.room, microphones=centre + shift + turned))


class HomeRecordings:
    """The named recordings of one home, simulated when first asked for."""

    def __init__(self, work: WorkDir, name: str, make: Callable[[Generator], Iterable[tuple[str, Floats]]]) -> None:
        self._folder = work.folder / "recordings" / name
        if not self._folder.exists():
            recordings = make(work.rng(name))
            save_arrays(self._folder, {key: np.round(sound * 32768).astype(np.int16) for key, sound in recordings})

    def __getitem__(self, name: str) -> Floats:
        sound: Floats = np.load(self._folder / f"{name}.npy").astype(np.float32) / 32768
        return sound

    def pieces(self, name: str, seconds: int = 5) -> Iterator[Floats]:
        """Yield a recording a few seconds at a time."""
        sound = self[name]
        yield from np.split(sound, sound.shape[1] // (seconds * RATE), axis=1)
