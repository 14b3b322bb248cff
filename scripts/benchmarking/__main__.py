"""Prints the benchmark as Markdown tables."""

import itertools
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from testbed import RECORDINGS, REPOSITORY
from testbed.agent import COMMAND
from testbed.broker import Broker
from tv_sound_agent.contract import MODELS
from tv_sound_agent.errors import AgentError

from . import inputs, listening, meters
from .meters import Command, detect, yardstick

_REPEATS = 5
_FORMATS = list(itertools.product((1, 2, 6), (16_000, 48_000)))


def main(
    recordings: Annotated[Path | None, typer.Option(exists=True, help="Also time these 16 kHz FLAC files.")] = None,
    hours: Annotated[int, typer.Option(min=0, help="The length of the long file.")] = 10,
    matrix: Annotated[bool, typer.Option(help="Time every model on every format.")] = True,
) -> None:
    """Time the agent beside a plain YAMNet pass. It needs YAMNet, and a machine with nothing else to do."""
    with TemporaryDirectory() as name, Broker(folder := Path(name)) as broker:
        _table(("Measure", "Target", "Measured"), _targets(folder, broker, recordings, hours))
        _table(("Command", "CPU, with start-up", "Peak memory"), _commands(folder))
        if matrix:
            columns = [f"{channels} ch, {rate // 1000} kHz" for channels, rate in _FORMATS]
            print(f"As a share of the yardstick on the same channels at 16 kHz: {' / '.join(inputs.SOUNDS)}\n")
            _table(("Model", "Through", *columns), _matrix(folder, broker))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        print(f"| {' | '.join(row)} |", flush=True)
    print()


def _share(command: Command, files: Sequence[Path]) -> str:
    """Time a command and the yardstick by turns, and return the median of their ratios."""
    times = [[sum(meters.per_file_s(each, files)) for each in (command, yardstick())] for _ in range(_REPEATS)]
    return f"{median(ours / theirs for ours, theirs in times):.2f}"


def _learn(folder: Path) -> Command:
    tv, talk = inputs.wav(folder, "tv", 2), inputs.wav(folder, "talk", 2)
    return [COMMAND, "learn", "--tv", tv, "--no-tv", talk, "--out", folder / "room.json"]


def _targets(folder: Path, broker: Broker, recordings: Path | None, hours: int) -> Iterator[Sequence[str]]:
    quiet, *audible = (inputs.wav(folder, sound, 2) for sound in inputs.SOUNDS)
    pass_ms = 1000 * median(meters.per_file_s(yardstick(), audible * _REPEATS)) / inputs.SECONDS
    yield "The yardstick, CPU per second of sound", "", f"{pass_ms:.2f} ms"
    yield "`default` with YAMNet, two audible channels", "0.5", _share(detect(), audible)
    if recordings:
        yield "The same on the recordings", "0.5", _share(detect(), sorted(recordings.glob("*.flac")))
    meters.whole(_learn(folder))
    yield "The same with a room profile", "0.6", _share(detect("--room", folder / "room.json"), audible)
    yield "A quiet room", "0.2", _share(detect(), [quiet])
    yield "10 s of TV", "0.5", _share(detect(), [short := inputs.wav(folder, "tv", 2, seconds=10)] * 6)
    peaks = f"{meters.whole(detect(short)).peak_mb:.0f} MB"
    if hours:
        long = meters.whole(detect(inputs.wav(folder, "tv", 2, seconds=hours * 3600)))
        yield f"{hours} h of TV", "0.5", f"{1000 * long.cpu_s / (hours * 3600) / pass_ms:.2f}"
        peaks += f"; {long.peak_mb:.0f} MB"
    yield f"Peak memory of `detect`: 10 s; {hours} h", "75 MB", peaks
    live = listening.in_real_time(folder / "live", broker)
    times = f"{1000 * live.agent_s / inputs.SECONDS:.1f} ms against {1000 * live.yardstick_s / inputs.SECONDS:.1f} ms"
    yield "`run` in real time with MQTT", "0.5", f"{live.agent_s / live.yardstick_s:.2f} ({times})"
    yield "Peak memory of `run`", "75 MB", f"{live.peak_mb:.0f} MB"
    yield "MQTT messages a minute while nothing changes", "12", str(live.messages)
    second = inputs.wav(folder, "tv", 2, seconds=1)
    starts = [[meters.whole(each).wall_s for each in (detect(second), yardstick(second))] for _ in range(2 * _REPEATS)]
    ours, theirs = (median(times) for times in zip(*starts, strict=True))
    yield "Start to first score", "1.5", f"{ours / theirs:.2f} ({ours:.2f} s against {theirs:.2f} s)"
    weights = sum(path.stat().st_size for path in (REPOSITORY / "models/tv_sound_models").glob("*.*"))
    yield "Bundled weights", "5 MB", f"{weights / 1e6:.1f} MB"


def _commands(folder: Path) -> Iterator[Sequence[str]]:
    attribute: Command = [COMMAND, "attribute", "--room", folder / "room.json", "--json", RECORDINGS / "tv.flac"]
    for name, command in (("`learn`, two minutes", _learn(folder)), ("`attribute`, one file", attribute)):
        cost = meters.whole(command)
        yield name, f"{cost.cpu_s:.2f} s", f"{cost.peak_mb:.0f} MB"


def _matrix(folder: Path, broker: Broker) -> Iterator[Sequence[str]]:
    passes_s = {
        channels: median(meters.per_file_s(yardstick(), [inputs.wav(folder, "tv", channels)] * _REPEATS))
        for channels, _ in _FORMATS[::2]
    }

    def cell(times_s: Sequence[float], channels: int) -> str:
        return " / ".join(f"{time_s / passes_s[channels]:.2f}" for time_s in times_s)

    for model in MODELS:
        detected, listened = [], []
        for channels, rate in _FORMATS:
            files = [inputs.wav(folder, sound, channels, rate) for sound in inputs.SOUNDS]
            detected.append(cell(meters.per_file_s(detect("--model", model), files), channels))
            listened.append(cell(listening.at_full_speed_s(folder / model, broker, model, channels, rate), channels))
        yield f"`{model}`", "`detect`", *detected
        yield f"`{model}`", "`run`", *listened


try:
    typer.run(main)
except AgentError as error:
    sys.exit(str(error))
