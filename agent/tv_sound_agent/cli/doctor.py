"""`doctor`: checks everything that the agent needs, and says how to mend each fault."""

import os
import tempfile
import time
from collections.abc import Callable, Iterator

import typer

from .. import config
from ..config import PROGRAM, Config
from ..contract import MODELS
from ..errors import AgentError
from . import options

_OK, _NOTE, _FAULT = "ok", "note", "FAULT"
_TIMED_S = 20
_MOST_CPU_SHARE = 0.25

_Findings = Iterator[tuple[str, str]]


def doctor(
    context: typer.Context,
    config_file: options.ConfigFile = None,
    input: options.Input = None,
    board: options.Board = None,
    mqtt: options.Mqtt = None,
    state_dir: options.StateDir = None,
) -> None:
    """Check the microphone, models, broker and processor. The output holds no password."""
    chosen = config.load(config_file, context.params)
    checks: dict[str, Callable[[Config], _Findings]] = {
        "Microphone": _microphone,
        "Models": _models,
        "Processor": _processor,
        "Storage": _storage,
        "Broker": _broker,
        "Service": _service,
    }
    verdicts = set()
    for title, check in checks.items():
        try:
            findings = list(check(chosen))
        except AgentError as error:
            findings = [(_FAULT, str(error))]
        for verdict, text in findings:
            verdicts.add(verdict)
            print(f"{verdict:5}  {title}: {text}", flush=True)
    if _FAULT in verdicts:
        raise typer.Exit(1)


def _microphone(chosen: Config) -> _Findings:
    from ..service import systemd
    from .sound_check import check_sound

    if chosen.exclusive and systemd.running():
        yield _NOTE, f"the service holds it exclusively; to test it, run `systemctl --user stop {PROGRAM}`"
        return
    levels, fault = check_sound(chosen)
    yield from ((_OK, level) for level in levels)
    if fault:
        yield _NOTE, fault
    if len(levels) == 1:
        yield _NOTE, "one microphone detects the TV; telling who spoke takes two raw ones"


def _models(_: Config) -> _Findings:
    from .. import detectors

    usable = detectors.available()
    yield _OK, ", ".join(usable)
    if missing := [model for model in MODELS if model not in usable]:
        yield _NOTE, f"{', '.join(missing)} need YAMNet; set TV_SOUND_YAMNET to its file, or unset it to download it"


def _processor(_: Config) -> _Findings:
    import numpy as np

    from ..contract import Settings
    from ..features import RATE
    from ..pipeline import Pipeline

    pipeline = Pipeline(Settings())
    noise = np.random.default_rng(0).normal(0, 0.03, (_TIMED_S * RATE, 2)).astype(np.float32)
    started = time.process_time()
    pipeline.feed(noise)
    share = (time.process_time() - started) / _TIMED_S
    if share > _MOST_CPU_SHARE:
        yield _FAULT, f"detection takes {share:.0%} of a core; set TV_SOUND_YAMNET=none, or use a faster board"
    else:
        yield _OK, f"detection takes {share:.1%} of a core"
    if (load := os.getloadavg()[1]) > (cores := os.cpu_count() or 1):
        yield _NOTE, f"the load is {load:.1f} on {cores} core(s), so sound may be dropped; `top` shows what is busy"


def _storage(chosen: Config) -> _Findings:
    try:
        chosen.state_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=chosen.state_dir, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        yield _FAULT, f"{chosen.state_dir}: {error.strerror}; make room, or set state_dir to a writable folder"
    else:
        yield _OK, f"{chosen.state_dir} is writable"


def _broker(chosen: Config) -> _Findings:
    from ..service.mqtt import probe
    from ..service.state_dir import StateDir

    if not chosen.mqtt:
        yield _NOTE, f"none is set, so Home Assistant hears nothing; run `{PROGRAM} setup`"
        return
    agent_id = StateDir(chosen.state_dir).identity()
    probe(chosen, config.password_of(chosen), agent_id)
    yield _OK, f"{chosen.mqtt} accepts agent {agent_id}"


def _service(_: Config) -> _Findings:
    from ..service import systemd

    if systemd.running():
        yield _OK, "running"
    else:
        yield _NOTE, f"not running; `{PROGRAM} setup` installs it, and `journalctl --user-unit {PROGRAM}` has its log"
