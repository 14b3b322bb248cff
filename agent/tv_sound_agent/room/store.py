"""A profile as a file of versioned JSON."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import AgentError
from ..features import Floats
from ..storage import write_atomically
from . import onsets
from .profile import MOST_BACKGROUNDS, MOST_SOURCES, Profile, Source
from .signature import BINS

VERSION = 1
_LOGGER = logging.getLogger(__name__)
_MOST_BYTES = 1 << 20
_MOST_VALUE = 1e7


class ProfileError(AgentError):
    """A profile cannot be read or written."""


class DamagedError(ProfileError):
    """A file holds something other than a profile of this version."""


def save(path: Path, profile: Profile) -> None:
    """Replace the file in one step, or raise `ProfileError`."""
    sources = [
        vars(source) | {"signature": _rounded(source.signature), "bearings": _rounded(source.bearings)}
        for source in profile.sources
    ]
    backgrounds = [_rounded(background) for background in profile.backgrounds]
    content = {"version": VERSION, "microphones": profile.microphones, "sources": sources, "backgrounds": backgrounds}
    try:
        write_atomically(path, json.dumps(content, separators=(",", ":")).encode())
    except OSError as error:
        raise ProfileError(f"{path}: the room profile cannot be saved: {error.strerror}") from error


def load(path: Path) -> Profile:
    """Return the profile in a file, or raise `ProfileError`."""
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_MOST_BYTES))
        if content["version"] != VERSION:
            raise DamagedError(f"{path}: the room profile is not of version {VERSION}")
        return _profile(content)
    except OSError as error:
        raise ProfileError(f"{path}: the room profile cannot be read: {error.strerror}") from error
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise DamagedError(f"{path}: it is damaged, or not a room profile") from error


def load_or_set_aside(path: Path) -> tuple[Profile, bool]:
    """Return the profile to build on, empty if there is none, and whether a damaged file was renamed."""
    try:
        return load(path), False
    except DamagedError as error:
        aside = path.with_name(f"{path.name}.damaged")
        _LOGGER.warning("Setting the file aside as %s: %s", aside.name, error)
        with suppress(OSError):
            path.replace(aside)
        return Profile(), True
    except ProfileError as error:
        if isinstance(error.__cause__, FileNotFoundError):
            return Profile(), False
        raise


def _rounded(values: Floats) -> Any:
    return values.astype(float).round(4).tolist()


def _profile(content: Any) -> Profile:
    microphones = int(_numbers(content["microphones"], least=1))
    shape = (1 if microphones == 1 else 4, BINS)
    sources = tuple(
        Source(
            _numbers(source["signature"], shape),
            _bearings(source["bearings"]),
            int(_numbers(source["seconds"], least=1)),
            float(_numbers(source["strength"], least=0)),
            bool(source["linked"]),
        )
        for source in content["sources"]
    )
    if len(sources) > MOST_SOURCES or len(content["backgrounds"]) > MOST_BACKGROUNDS:
        raise ValueError("too many entries")
    return Profile(microphones, sources, tuple(_numbers(background, shape) for background in content["backgrounds"]))


def _bearings(values: Any) -> Floats:
    bearings = _numbers(values, (4, onsets.BINS))
    _numbers(bearings[0], (onsets.BINS,), least=0)
    return bearings


def _numbers(values: Any, shape: tuple[int, ...] = (), least: float = -_MOST_VALUE) -> Floats:
    array = np.array(values, float)
    if array.shape != shape or not np.all((array >= least) & (array <= _MOST_VALUE)):
        raise ValueError("a wrong shape or value")
    return array.astype(np.float32)
