"""Folders of labelled recordings: a user's own, or DCASE 2018 task 5 (SINS)."""

import csv
from pathlib import Path
from typing import NamedTuple

from tv_sound_agent.errors import AgentError

_LABELS = {"media": True, "live": False}
_FACTS = ("kind", "source")


class Labelled(NamedTuple):
    """One recording and its truth."""

    path: Path
    media: bool
    facts: dict[str, str]


def read(folder: Path) -> list[Labelled]:
    """List a folder that has a `manifest.csv`, a SINS `meta.txt`, or the folders `media` and `live`."""
    if (folder / "manifest.csv").exists():
        found = _from_manifest(folder / "manifest.csv")
    elif (folder / "meta.txt").exists():
        found = _from_sins(folder / "meta.txt")
    else:
        found = [
            Labelled(path, media, {"kind": label})
            for label, media in _LABELS.items()
            for path in sorted((folder / label).rglob("[!.]*"))
            if path.is_file()
        ]
    if {each.media for each in found} != {True, False}:
        raise AgentError(
            f"{folder} must hold recordings with and without media, "
            "listed in manifest.csv or meta.txt, or sorted into the folders media and live."
        )
    if missing := [each.path for each in found if not each.path.is_file()]:
        raise AgentError(f"{missing[0]} is listed but is not there.")
    return found


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise AgentError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _from_manifest(path: Path) -> list[Labelled]:
    found = []
    table = csv.DictReader(_lines(path), restkey="", restval="", skipinitialspace=True)
    table.fieldnames = [name.strip().lower() for name in table.fieldnames or ()]
    if not {"file", "label"} <= set(table.fieldnames):
        raise AgentError(f"{path} must start with a comma-separated header that has the columns file and label.")
    for row in table:
        file, label = row["file"].strip(), row["label"].strip().lower()
        if not file and not label:
            continue
        if label not in _LABELS:
            raise AgentError(f"{path}, line {table.line_num}: the label must be media or live, not {label!r}.")
        names = [label, *(row[name].strip() for name in _FACTS if name in row)]
        found.append(Labelled(path.parent / file, _LABELS[label], {"kind": " ".join(names)}))
    return found


def _from_sins(path: Path) -> list[Labelled]:
    found = []
    for number, line in enumerate(_lines(path), 1):
        match [field.strip() for field in line.strip().split("\t")]:
            case [""]:
                pass
            case [file, activity, *_]:
                found.append(Labelled(path.parent / file, activity == "watching_tv", {"kind": activity}))
            case _:
                raise AgentError(f"{path}, line {number}: expected a path, an activity and an id, separated by tabs.")
    return found
