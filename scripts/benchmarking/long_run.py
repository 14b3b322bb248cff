"""Feeds `run` days of sound at full speed, while it teaches itself."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import soundfile

from testbed.agent import COMMAND

from . import meters
from .inputs import MINUTES

_FILES_PER_DAY = 24 * 60 // MINUTES


def each_day(folder: Path, sounds: Sequence[Path], days: int) -> Iterator[tuple[float, float]]:
    """Play the files by turns, and yield the peak memory in MiB and the room profile's size in kB after each day."""
    options: meters.Command = ["--input", "-", "--channels", "2", "--config", os.devnull, "--state-dir", folder]
    contents = cycle(soundfile.read(sound, dtype="int16")[0].tobytes() for sound in sounds)
    with meters.start([COMMAND, "run", *options], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as agent:
        assert agent.stdin is not None
        for _ in range(days):
            agent.stdin.writelines(islice(contents, _FILES_PER_DAY))
            yield meters.peak_mib(agent.pid), (folder / "room.json").stat().st_size / 1000
