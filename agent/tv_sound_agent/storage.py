"""Writes files so that a crash or a power cut leaves either the old content or the new."""

import os
import tempfile
from pathlib import Path

# The suffix of a file that is still being written.
_TEMPORARY = ".draft"


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file, creating its folder if needed. Only its owner may read it. Raises `OSError`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(prefix=f".{path.name}.", suffix=_TEMPORARY, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def remove_temporary_files(folder: Path) -> None:
    """Remove the temporary files of writes that a crash cut short. Raises `OSError`."""
    for temporary in folder.glob(f".*{_TEMPORARY}"):
        temporary.unlink()
