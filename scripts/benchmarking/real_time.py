"""Times `run` in real time, with a real broker and sound server. All cases run at once, to save waiting."""

import shutil
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from subprocess import run
from typing import NamedTuple

import psutil

from testbed import LOOPBACK
from testbed.agent import COMMAND
from testbed.broker import Broker
from testbed.process import Process, free_port, wait_for
from tv_sound_agent.contract import Action, Command, Topic, encode
from tv_sound_agent.service.state_dir import StateDir

from . import meters

BASELINE, ONE_STREAM, SIX_STREAMS = "baseline", "one stream", "six streams"
# Time for every process to start, and for a learned room to be recognised.
_WARM_UP_S = 20
_REQUEST_S = 3


class Case(NamedTuple):
    """What a microphone hears, and the room profile that its agent starts with."""

    sound: Path
    profile: Path | None = None


class Usage(NamedTuple):
    """What one process and its recorders took. CPU time is per second of listening."""

    own_s: float
    recorders_s: float
    peak_mib: float
    recorders_mib: float


def measure(folder: Path, cases: Mapping[str, Case], streamed: Case, seconds: int) -> dict[str, Usage]:
    """Return the usage of an agent on a microphone for each case, of the baseline, and of agents on streams."""
    with ExitStack() as stack:
        broker = stack.enter_context(Broker(folder))
        client = ["env", f"HOME={folder}", f"XDG_RUNTIME_DIR={folder}", f"PULSE_SERVER=unix:{folder}/pulse-socket"]
        _start_microphones(stack, folder, client, [case.sound for case in cases.values()])
        port = free_port()
        server = [sys.executable, "-m", "http.server", "-b", LOOPBACK, "-d", str(streamed.sound.parent), str(port)]
        stack.enter_context(Process(server, folder / "http.log", port))

        def agent(name: str, inputs: list[str], profile: Path | None) -> meters.Command:
            state = folder / name
            for each in [state, *(state / f"microphones/{number}" for number in range(1, len(inputs)))]:
                each.mkdir(parents=True)
                if profile:
                    shutil.copy(profile, each / "room.json")
            tables = (f'[[microphones]]\nname = "{n}"\ninput = "{source}"\n' for n, source in enumerate(inputs))
            (config := state / "config.toml").write_text("".join(tables))
            return [COMMAND, "run", "--config", config, "--state-dir", state, "--mqtt", broker.url]

        url = f"http://{LOOPBACK}:{port}/{streamed.sound.name}"
        commands = {
            name: agent(name, [f"room{n}.monitor"], case.profile) for n, (name, case) in enumerate(cases.items())
        }
        commands[ONE_STREAM] = agent(ONE_STREAM, [url], streamed.profile)
        commands[SIX_STREAMS] = agent(SIX_STREAMS, [url] * 6, streamed.profile)
        commands[BASELINE] = ["OPENBLAS_NUM_THREADS=1", *meters.baseline("--listen", "room0.monitor")]
        running = {
            name: stack.enter_context(Process([*client, *command], folder / f"{name}.log"))
            for name, command in commands.items()
        }
        time.sleep(_WARM_UP_S)
        before = {name: _cpu_s(process) for name, process in running.items()}
        time.sleep(seconds)
        usage = {name: _usage(process, before[name], seconds) for name, process in running.items()}
        for name in cases:
            _open_a_request(broker, folder / name)
        time.sleep(_REQUEST_S)
        return {name: each._replace(peak_mib=meters.peak_mib(running[name].popen.pid)) for name, each in usage.items()}


def _open_a_request(broker: Broker, state_dir: Path) -> None:
    """Have an agent follow a voice request, whose memory counts too."""
    topic = Topic.COMMAND.of(StateDir(state_dir).identity())
    command = encode(Command(Action.FOLLOW, request="benchmark"))
    run(["mosquitto_pub", "-h", LOOPBACK, "-p", str(broker.port), "-t", topic, "-m", command], check=True)


def _start_microphones(stack: ExitStack, folder: Path, client: list[str], sounds: list[Path]) -> None:
    modules = [f"module-native-protocol-unix socket={folder}/pulse-socket"]
    modules += [f"module-null-sink sink_name=room{n} channels=2 rate=16000 norewinds=1" for n in range(len(sounds))]
    server = [*client, "pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={module}" for module in modules)]
    stack.enter_context(Process(server, folder / "pulseaudio.log"))
    wait_for("the sound server", lambda: run([*client, "pactl", "info"], capture_output=True).returncode == 0)
    for n, sound in enumerate(sounds):
        stack.enter_context(Process([*client, "paplay", f"--device=room{n}", sound], folder / "paplay.log"))


def _cpu_s(process: Process) -> dict[int, float]:
    """Return the CPU time so far of a process and of each of its children."""
    family = [process.popen.pid, *(child.pid for child in psutil.Process(process.popen.pid).children())]
    return {pid: meters.cpu_s(pid) for pid in family}


def _usage(process: Process, before: dict[int, float], seconds: int) -> Usage:
    if not process.running() or "No sound" in process.output():
        raise ChildProcessError(f"it did not listen throughout:\n{process.output()}")
    used = {pid: (total - before[pid]) / seconds for pid, total in _cpu_s(process).items()}
    own_s = used.pop(process.popen.pid)
    # Recorders share their libraries, so each counts with its share of them.
    recorders_mib = sum(psutil.Process(pid).memory_full_info().pss for pid in used) / 2**20
    return Usage(own_s, sum(used.values()), meters.peak_mib(process.popen.pid), recorders_mib)
