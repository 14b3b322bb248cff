"""The raw material of scenes, and excerpts from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import soxr
from numpy.random import Generator
from numpy.typing import NDArray

from tv_sound_agent.features import RATE, Floats

from . import dsp

Clip = NDArray[Any]


@dataclass(frozen=True)
class Sounds:
    """Mono clips at 16 kHz, and measured responses. All but voices and music may be empty."""

    voices: Sequence[Clip]
    music: Sequence[Clip]
    household: Sequence[Clip] = ()
    rooms: Sequence[Sequence[Floats]] = ()
    """For each room, its responses as (channels, taps)."""
    loudspeakers: Sequence[Floats] = ()
    microphones: Sequence[Floats] = ()


def pick[T](rng: Generator, options: Sequence[T]) -> T:
    """Draw one."""
    return options[int(rng.integers(len(options)))]


def at_speed(clip: Clip, speed: float) -> Floats:
    """Return a clip played faster or slower, which also moves its pitch."""
    result: Floats = soxr.resample(np.asarray(clip, np.float32), round(RATE * speed, -2), RATE, "LQ")
    return result


def excerpt(rng: Generator, clip: Clip, size: int, speed: float = 1.0) -> Floats:
    """Return `size` samples from anywhere in a clip, which repeats if it is too short."""
    needed = int(size * speed * 1.02) + 100
    start = int(rng.integers(len(clip) - needed if len(clip) > needed else len(clip)))
    part = np.tile(clip, needed // len(clip) + 2) if len(clip) <= needed else clip
    return dsp.faded(at_speed(part[start : start + needed], speed)[:size])
