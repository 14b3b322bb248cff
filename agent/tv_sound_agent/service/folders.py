"""Gives each microphone the state folder that it had before, whatever its place in the config.

Each folder's owner is in its `microphone.json`. A microphone is recognised by its name, or else by its input, so
either one can change, but not both at once. The first microphone uses the state folder itself, and each further one a
numbered folder in `microphones/`.
"""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from ..config import DEFAULT_INPUT, Config
from ..storage import write_atomically

_FILE = "microphone.json"
_VERSION = 1


@dataclass(frozen=True)
class _Owner:
    name: str
    input_digest: str
    """A digest, since a URL can hold a password."""
    in_table: bool
    """Whether it is one of the config's `[[microphones]]`."""


def state_folders(microphones: list[Config], *, claim: bool = True) -> list[Path]:
    """Return the folder of each microphone, in their order. With `claim`, write each folder's owner into it."""
    top = microphones[0].state_dir
    owners = [_Owner(each.name, _digest(each.input), each.in_table) for each in microphones]
    known = {folder: owner for folder in [top, *sorted(top.glob("microphones/*"))] if (owner := _read(folder))}
    folders: dict[_Owner, Path] = {}
    for key in ("name", "input_digest"):
        for folder, former in known.items():
            for owner in owners:
                if (
                    owner not in folders
                    and folder not in folders.values()
                    and getattr(owner, key) == getattr(former, key)
                ):
                    folders[owner] = folder
    for owner in owners:
        if owner not in folders:
            # The microphone at the top of the config keeps its folder even when both its name and its input change.
            top_is_free = top not in known or not (owner.in_table or known[top].in_table)
            unused = (path for number in count(1) if (path := top / f"microphones/{number}") not in known)
            candidates = [top] if top_is_free and top not in folders.values() else unused
            folders[owner] = next(path for path in candidates if path not in folders.values())
        if claim and known.get(folders[owner]) != owner:
            with suppress(OSError):  # `StateDir` names a folder that cannot be written.
                write_atomically(folders[owner] / _FILE, json.dumps({"version": _VERSION, **asdict(owner)}).encode())
    return [folders[owner] for owner in owners]


def _digest(name: str | None) -> str:
    return hashlib.sha256(os.fsencode(name or DEFAULT_INPUT)).hexdigest()[:8]


def _read(folder: Path) -> _Owner | None:
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        return _Owner(stored["name"], stored["input_digest"], stored["in_table"])
    except OSError, ValueError, LookupError, TypeError:
        return None
