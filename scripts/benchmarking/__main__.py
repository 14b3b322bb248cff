"""Prints the benchmark as Markdown tables."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated

import soundfile
import typer

from testbed import RECORDINGS, REPOSITORY
from testbed.agent import COMMAND
from tv_sound_agent.contract import MODELS
from tv_sound_agent.errors import AgentError
from tv_sound_training.evaluate.tables import markdown

from . import long_run, real_time
from .inputs import MINUTES, Inputs, resized
from .meters import Command, baseline, cost_of, detect, per_file_s
from .real_time import BASELINE, ONE_STREAM, SIX_STREAMS, Case

_SECONDS = MINUTES * 60
_REPEATS = 3
# The targets, in YAMNet passes.
_TARGETS = {"A learned room, TV on": 0.25, "An unknown room": 0.6, "A quiet room": 0.05}
_Rows = Iterator[Sequence[str]]


def main(
    corpus: Annotated[Path, typer.Argument(exists=True, help="The training corpus, from which homes are simulated.")],
    hours: Annotated[int, typer.Option(min=0, help="The length of the long file; 0 leaves it out.")] = 10,
    listen_s: Annotated[
        int, typer.Option(min=0, max=1700, help="Seconds of `run` in real time; 0 leaves it out.")
    ] = 1200,
    days: Annotated[int, typer.Option(min=0, help="Days of sound for `run` at full speed; 0 leaves it out.")] = 7,
    models: Annotated[bool, typer.Option(help="Also time every model.")] = False,
) -> None:
    """Time the agent beside a plain YAMNet pass. It needs YAMNet, and a machine with nothing else to do."""
    inputs = Inputs(REPOSITORY / ".cache/benchmark", corpus)
    with TemporaryDirectory() as name:
        folder = Path(name)
        profile = folder / "room.json"
        learning = cost_of([COMMAND, "learn", "--tv", inputs.lesson(), "--out", profile])
        cases = [Case(inputs.tv(), profile), Case(inputs.unknown()), Case(inputs.quiet(), profile)]
        named = dict(zip(_TARGETS, cases, strict=True))
        short = resized(inputs.tv(), folder / "short.wav", 10)
        pass_s = median(per_file_s(baseline(), [short, *[inputs.lesson()] * _REPEATS])) / _length_s(inputs.lesson())
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        print(f"A YAMNet pass takes {1000 * pass_s:.2f} ms per second of sound on {processor and processor[1]}.\n")
        _table(("`detect`, in YAMNet passes", "Target", "Measured"), _files(inputs, named, short, pass_s))
        memory = [*_memory_of_detect(inputs, folder, short, hours)]
        if listen_s:
            usage = real_time.measure(folder / "live", named, cases[1], listen_s)
            _table(("`run` in real time", "Target", "In passes", "Agent", "Recorder"), _listening(usage))
            memory += _memory_of_run(usage)
        _table(("Peak memory", "Target", "Measured"), memory)
        attributing = cost_of([COMMAND, "attribute", "--room", profile, "--json", RECORDINGS / "tv.flac"])
        costs = {
            "`learn`, 4 minutes": learning,
            "`attribute`, 20 s": attributing,
            "`detect`, 10 s": cost_of(detect(short)),
        }
        rows = ((name, f"{cost.cpu_s:.2f} s", f"{cost.peak_mib:.0f} MiB") for name, cost in costs.items())
        _table(("Command", "CPU, with start-up", "Peak memory"), rows)
        if models:
            times_s = (per_file_s(detect("--model", model), [short, inputs.unknown()])[0] for model in MODELS)
            shares = ((f"`{model}`", f"{s / _SECONDS / pass_s:.2f}") for model, s in zip(MODELS, times_s, strict=True))
            _table(("Model", "An unknown room, in passes"), shares)
        if days:
            grown = long_run.each_day(folder / "days", [case.sound for case in cases], days)
            sizes = ((str(day), f"{mib:.1f} MiB", f"{kb:.0f} kB") for day, (mib, kb) in enumerate(grown, 1))
            _table(("Days of sound", "Peak memory", "Room profile"), sizes)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(markdown(header, rows), flush=True)


def _length_s(path: Path) -> float:
    return float(soundfile.info(path).duration)


def _files(inputs: Inputs, cases: dict[str, Case], short: Path, pass_s: float) -> _Rows:
    def passes(case: Case) -> str:
        command: Command = detect("--room", case.profile) if case.profile else detect()
        return f"{median(per_file_s(command, [short, *[case.sound] * _REPEATS])) / _SECONDS / pass_s:.3f}"

    for name, case in cases.items():
        yield name, f"{_TARGETS[name]}", passes(case)
    for name, case in cases.items():
        yield f"{name}, six channels at 48 kHz", "0.5", passes(Case(inputs.six_channels(case.sound), case.profile))


def _memory_of_detect(inputs: Inputs, folder: Path, short: Path, hours: int) -> _Rows:
    yield "`detect` on 10 s", "", f"{cost_of(detect(short)).peak_mib:.1f} MiB"
    if hours:
        long = cost_of(detect(resized(inputs.tv(), folder / "long.wav", hours * 3600)))
        yield f"`detect` on {hours} h", "2 MiB more at most", f"{long.peak_mib:.1f} MiB"


def _listening(usage: dict[str, real_time.Usage]) -> _Rows:
    def row(name: str, target: str, label: str = "", microphones: int = 1) -> Sequence[str]:
        own_s, recorders_s = usage[name].own_s / microphones, usage[name].recorders_s / microphones
        passes = (own_s + recorders_s) / usage[BASELINE].own_s
        return label or name, target, f"{passes:.2f}", f"{1000 * own_s:.2f} ms", f"{1000 * recorders_s:.2f} ms"

    yield "A YAMNet pass, once a second", "", "1", f"{1000 * usage[BASELINE].own_s:.2f} ms", "not counted"
    yield from (row(name, f"{target * 4 / 3:.2f}") for name, target in _TARGETS.items())
    yield row(ONE_STREAM, "", "One stream of an unknown room")
    yield row(SIX_STREAMS, "no more than one", "Each of six such streams", 6)


def _memory_of_run(usage: dict[str, real_time.Usage]) -> _Rows:
    yield "`run`, one microphone", "65 MiB", f"{max(usage[name].peak_mib for name in _TARGETS):.1f} MiB"
    yield "`run`, six streams", "110 MiB", f"{usage[SIX_STREAMS].peak_mib:.1f} MiB"
    yield "Their six ffmpeg processes together", "", f"{usage[SIX_STREAMS].recorders_mib:.0f} MiB"


try:
    typer.run(main)
except AgentError as error:
    sys.exit(str(error))
