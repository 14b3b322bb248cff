"""`doctor`: checks everything that the agent needs, and says how to fix each fault."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import typer

from .. import config
from ..config import PROGRAM, Config
from ..contract import MODELS
from ..errors import AgentError
from . import options

_OK, _NOTE, _FAULT = "ok", "note", "FAULT"
# Seconds of noise on which detection is timed.
_TIMED_S = 20
# Of one core. The wake word engine needs most of one on a Pi Zero 2 W.
_MAX_CPU_SHARE = 0.25

_Findings = Iterator[tuple[str, str]]


def doctor(
    context: typer.Context,
    config_file: options.ConfigFile = None,
    input: options.Input = None,
    board: options.Board = None,
    stream_ca_file: options.StreamCaFile = None,
    stream_verify: options.StreamVerify = None,
    mqtt: options.Mqtt = None,
    state_dir: options.StateDir = None,
) -> None:
    """Check the microphones, models, processor, storage, broker and running agent. The output holds no password."""
    microphones = config.microphones_to_use(config_file, context.params)
    # Generators, so each check runs when its turn comes.
    checks = {
        "Microphone": _microphones(microphones),
        "Models": _models(),
        "Processor": _processor(),
        "Storage": _storage(microphones[0].state_dir),
        "Broker": _broker(microphones),
        "Agent": _agent(microphones[0].state_dir),
    }
    verdicts = set()
    for title, findings in checks.items():
        for verdict, text in _or_fault(findings):
            verdicts.add(verdict)
            print(f"{verdict:5}  {title}: {text}", flush=True)
    if _FAULT in verdicts:
        raise typer.Exit(1)


def _or_fault(findings: _Findings) -> _Findings:
    try:
        yield from findings
    except AgentError as error:
        yield _FAULT, str(error)


def _microphones(microphones: list[Config]) -> _Findings:
    for microphone in microphones:
        label = f"{microphone.name}: " if len(microphones) > 1 else ""
        yield from ((verdict, label + text) for verdict, text in _or_fault(_microphone(microphone)))


def _microphone(chosen: Config) -> _Findings:
    from ..service import health
    from .sound_check import check_sound

    if chosen.exclusive and health.ask(chosen.state_dir):
        yield _NOTE, "the running agent holds it exclusively; stop the agent to test each channel"
        return
    check = check_sound(chosen)
    yield from ((_OK if used else _NOTE, level) for level, used in check.channels.items())
    if check.advice:
        yield _NOTE, check.advice
    if sum(check.channels.values()) == 1:
        yield _NOTE, "one microphone detects the TV; telling who spoke takes two raw ones"


def _models() -> _Findings:
    from ..detectors.models import installed

    usable = installed().names()
    yield _OK, ", ".join(usable)
    if missing := [model for model in MODELS if model not in usable]:
        yield _NOTE, f"{', '.join(missing)} need YAMNet; set TV_SOUND_YAMNET to its file, or unset it to download it"


def _processor() -> _Findings:
    import numpy as np

    from ..blocks import Block
    from ..contract import Settings
    from ..detectors.models import installed
    from ..features import RATE
    from ..pipeline import Pipeline
    from ..room.learning import Learning
    from ..room.profile import Profile
    from ..room.room import Room

    pipeline = Pipeline(Settings(), Room(installed().default(), Learning(Profile())))
    noise = np.random.default_rng(0).normal(0, 0.03, (_TIMED_S * RATE, 2)).astype(np.float32)
    started = time.process_time()
    pipeline.feed(Block.of(noise))
    share = (time.process_time() - started) / _TIMED_S
    if share > _MAX_CPU_SHARE:
        yield _FAULT, f"detection takes {share:.0%} of a core; set TV_SOUND_YAMNET=none, or use a faster board"
    else:
        yield _OK, f"detection takes {share:.1%} of a core"
    if (load := os.getloadavg()[1]) > (cores := os.cpu_count() or 1):
        yield _NOTE, f"the load is {load:.1f} on {cores} core(s), so sound may be dropped; `top` shows what is busy"


def _storage(state_dir: Path) -> _Findings:
    try:
        state_dir.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=state_dir, buffering=0) as file:
            file.write(b"\n")
    except OSError as error:
        yield _FAULT, f"{state_dir}: {error.strerror}; make room, or set state_dir to a writable folder"
    else:
        yield _OK, f"{state_dir} is writable"


def _broker(microphones: list[Config]) -> _Findings:
    from ..service.folders import state_folders
    from ..service.mqtt import probe
    from ..service.state_dir import StateDir

    if not microphones[0].mqtt:
        yield _NOTE, f"none is set, so Home Assistant hears nothing; run `{PROGRAM} setup`"
        return
    for chosen, folder in zip(microphones, state_folders(microphones, claim=False), strict=True):
        agent_id = StateDir(folder).identity()
        probe(chosen, config.password_of(chosen), agent_id)
        yield _OK, f"{chosen.mqtt} accepts agent {agent_id} ({chosen.name})"


def _agent(state_dir: Path) -> _Findings:
    from ..service import health

    if (microphones := health.ask(state_dir)) is None:
        raise AgentError(
            f"not running with the state folder {state_dir}; `{PROGRAM} setup` installs the service, "
            f"and `journalctl --user-unit {PROGRAM}` has its log"
        )
    for each in microphones:
        yield (_OK, str(each)) if each.works else (_FAULT, f"{each}; its log says why")
