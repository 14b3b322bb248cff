"""A profile as a file of versioned JSON."""

import json
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .. import signature
from ..errors import AgentError
from ..features import Floats
from ..storage import write_atomically
from . import bearings
from .operating_point import OperatingPoint
from .profile import MAX_BACKGROUNDS, MAX_PLACES, Place, Profile

VERSION = 2
_LOGGER = logging.getLogger(__name__)
_MAX_BYTES = 1 << 20
_MAX_VALUE = 1e7


class ProfileError(AgentError):
    """A profile cannot be read or written."""


class DamagedError(ProfileError):
    """A file holds something other than a profile of a known version."""


def save(path: Path, profile: Profile) -> None:
    """Replace the file in one step, or raise `ProfileError`."""
    content = {
        "version": VERSION,
        "places": [vars(place) for place in profile.places],
        "backgrounds": profile.backgrounds,
        "operating_points": {model: vars(point) for model, point in profile.operating_points.items()},
    }
    text = json.dumps(content, separators=(",", ":"), default=lambda array: array.astype(float).round(4).tolist())
    try:
        write_atomically(path, text.encode())
    except OSError as error:
        raise ProfileError(f"{path}: the room profile cannot be saved: {error.strerror}") from error


def load(path: Path) -> Profile:
    """Return the profile in a file, or raise `ProfileError`."""
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_MAX_BYTES))
        if content["version"] == 1:
            content = _from_version_1(content)
        if content["version"] != VERSION:
            raise DamagedError(f"{path}: the room profile is not of version {VERSION} or earlier")
        return _profile(content)
    except OSError as error:
        raise ProfileError(f"{path}: the room profile cannot be read: {error.strerror}") from error
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError) as error:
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


def _from_version_1(content: Any) -> Any:
    """Convert to version 2. A source that came from a linked entity counts as self-taught."""
    places = [
        source | {"ripple": source["signature"], "taught": not source["linked"], "use_s": source["seconds"]}
        for source in content["sources"]
    ]
    return {"version": 2, "places": places, "backgrounds": content["backgrounds"], "operating_points": {}}


def _profile(content: Any) -> Profile:
    places = tuple(
        Place(
            _ripple(place["ripple"]),
            _bearings(place["bearings"]),
            int(_numbers(place["seconds"], least=1)),
            float(_numbers(place["strength"], least=0)),
            bool(place["taught"]),
            float(_numbers(place["use_s"], least=0)),
        )
        for place in content["places"]
    )
    if len(places) > MAX_PLACES or len(content["backgrounds"]) > MAX_BACKGROUNDS:
        raise ValueError("too many entries")
    points = {
        model: OperatingPoint(
            float(_numbers(point["tv"])),
            int(_numbers(point["tv_s"], least=0)),
            float(_numbers(point["other"])),
            int(_numbers(point["other_s"], least=0)),
        )
        for model, point in content["operating_points"].items()
    }
    return Profile(places, tuple(map(_ripple, content["backgrounds"])), points)


def _ripple(values: Any) -> Floats:
    return _numbers(values, (1 if len(values) == 1 else 4, signature.BINS))


def _bearings(values: Any) -> Floats:
    sums = _numbers(values, (4, bearings.BINS))
    _numbers(sums[0], (bearings.BINS,), least=0)
    return sums


def _numbers(values: Any, shape: tuple[int, ...] = (), least: float = -_MAX_VALUE) -> Floats:
    array = np.array(values, float)
    if array.shape != shape or not np.all((array >= least) & (array <= _MAX_VALUE)):
        raise ValueError("a wrong shape or value")
    return array.astype(np.float32)
