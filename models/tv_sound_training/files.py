"""Intermediate results on disk. A folder appears whole or not at all, so an interrupted run can resume."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def save_arrays(folder: Path, arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write a new folder with one file an array."""
    unfinished = folder.with_name(f".{folder.name}")
    unfinished.mkdir(parents=True, exist_ok=True)
    for name, array in arrays.items():
        np.save(unfinished / name, array)
    unfinished.rename(folder)


def load_arrays(folders: list[Path], *names: str) -> Arrays:
    """Return the named arrays of several folders, joined along their first axis."""
    return {
        name: np.concatenate([np.load(folder / f"{name}.npy", mmap_mode="r") for folder in folders]) for name in names
    }
