"""Plays recordings to the agent's pipeline, and keeps the outcomes so that an evaluation can resume."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

from rich.progress import track

import tv_sound_agent
from tv_sound_agent import detectors
from tv_sound_agent.contract import Settings
from tv_sound_agent.detectors import yamnet
from tv_sound_agent.detectors.network import BUNDLE
from tv_sound_agent.features import Floats
from tv_sound_agent.pipeline import Pipeline
from tv_sound_agent.storage import write_atomically

from .. import simulator

WITHOUT_YAMNET = "default, no YAMNet"


@dataclass(frozen=True)
class Run:
    """What some models made of one recording."""

    media: bool
    facts: dict[str, str]
    """The conditions by which results are broken down."""
    scores: dict[str, list[float]]
    playing: dict[str, list[bool]]


def all_models() -> list[str]:
    """Return every model that can run here, and beside a `default` with YAMNet the one without."""
    first, *others = detectors.available()
    return [first, *([WITHOUT_YAMNET] if detectors.NEED_YAMNET[0] in others else []), *others]


def play(blocks: Iterable[Floats], models: Sequence[str], media: bool, facts: dict[str, str]) -> Run:
    """Stream blocks of (samples, microphones) to each model at the default settings."""
    run = Run(media, facts, {model: [] for model in models}, {model: [] for model in models})
    for model in models:
        _pipeline(model).reset()
    for block in blocks:
        for model in models:
            for reading in _pipeline(model).feed(block):
                run.scores[model].append(reading.state.score)
                run.playing[model].append(reading.state.playing)
    return run


def kept(work: Path, title: str, keys: Sequence[Any], make: Callable[[Any], Run]) -> list[Run]:
    """Return a run for each key, and make only those that this code and these weights have not made yet."""
    runs = []
    for key in track(keys, title):
        path = work / "evaluation" / _fingerprint() / hashlib.sha256(repr((title, key)).encode()).hexdigest()
        if not path.exists():
            write_atomically(path, json.dumps(asdict(make(key))).encode())
        runs.append(Run(**json.loads(path.read_bytes())))
    return runs


@cache
def _pipeline(model: str) -> Pipeline:
    if model != WITHOUT_YAMNET:
        return Pipeline(Settings(model=model))
    with patch.dict(os.environ, {yamnet.VARIABLE: "none"}):
        return Pipeline(Settings())


@cache
def _fingerprint() -> str:
    code = (Path(tv_sound_agent.__file__).parent, Path(simulator.__file__).parent, Path(__file__).parent)
    files = [*(path for folder in code for path in folder.rglob("*.py")), *Path(str(BUNDLE)).glob("*.*")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(files))).hexdigest()[:16]
