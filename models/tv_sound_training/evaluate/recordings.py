"""Measures on labelled recordings."""

import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from tv_sound_agent import boards
from tv_sound_agent.blocks import Block, Seconds
from tv_sound_agent.detectors.models import Models
from tv_sound_agent.sources.files import Recording

from . import metrics
from .labelled import Labelled
from .runs import OfflineAgent, Run, defaults, every_model, play
from .tables import Row, table

_MICROPHONES = {
    "plain": "anull",
    "bass cut at 150 Hz": "highpass=150,highpass=150",
    "at 250 Hz": "highpass=250,highpass=250",
    "at 350 Hz": "highpass=350,highpass=350",
    "telephone band": "highpass=300,lowpass=3400,aresample=8000",
    "8 kHz": "aresample=8000",
    "compressed 4:1": "acompressor=threshold=0.005:ratio=4:attack=10:release=250:makeup=6",
    "8:1": "acompressor=threshold=0.005:ratio=8:attack=10:release=250:makeup=6",
}
"""ffmpeg's filters."""
_LOOPED_S = 400
"""Longer than the slowest rule of self-teaching."""


def sections(models: Models, recordings: Sequence[Labelled]) -> Iterator[str]:
    """Yield the tables for one folder."""
    names = every_model(models)
    runs = [play(models, names, _seconds(each.path), each.media, each.facts) for each in recordings]
    yield table("The score, second by second", "Model", {name: score_row(runs, name, "kind") for name in names})
    kinds = metrics.grouped(runs, "kind")
    on = {kind: {name: metrics.time_on(group, name) for name in names} for kind, group in kinds.items()}
    yield table("Sensor on", "Recordings", on)
    settled = {
        kind: {name: metrics.time_on(group, name, metrics.SETTLED_S) for name in defaults(models)}
        for kind, group in kinds.items()
        if group[0].media
    }
    yield table("Sensor on, after the first 20 s", "Recordings", settled)
    yield _through_microphones(models, [each for each in recordings if not each.media])
    yield _looped(models, recordings)


def score_row(runs: Sequence[Run], name: str, fact: str) -> Row:
    """Return the thesis's measures and the equal error rate."""
    return metrics.classification(*metrics.scored(runs, name)) | {"EER": metrics.equal_error_rate(runs, name, fact)}


def _seconds(path: Path) -> Iterator[Block]:
    seconds = Seconds()
    for block in Recording(str(path), boards.NONE):
        yield from seconds.feed(block)


def _through_microphones(models: Models, live: Sequence[Labelled]) -> str:
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    with TemporaryDirectory() as folder:
        changed = Path(folder) / "changed.wav"
        for microphone, filters in _MICROPHONES.items():
            runs = []
            for each in live:
                subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", each.path, "-af", filters, changed], check=True)
                runs.append(play(models, defaults(models), _seconds(changed), False, each.facts))
            for kind, group in metrics.grouped(runs, "kind").items():
                for name in defaults(models):
                    rows[f"{kind}: {name}"][microphone] = metrics.time_on(group, name)
    return table("Sensor on without media, through other microphones", "Recordings", rows)


def _looped(models: Models, recordings: Sequence[Labelled]) -> str:
    learned = defaultdict(list)
    for each in recordings:
        agent = OfflineAgent(models)
        for second in islice(cycle(_seconds(each.path)), _LOOPED_S):
            agent.hear(second)
        learned[each.facts["kind"]].append(bool(agent.learning.profile.places))
    rows = {kind: {"learned": f"{sum(found)} of {len(found)}"} for kind, found in sorted(learned.items())}
    return table("Self-teaching, with each recording played in a loop", "Recordings", rows)
