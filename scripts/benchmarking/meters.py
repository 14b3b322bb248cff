"""CPU time and peak memory of other processes."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from testbed.agent import COMMAND
from tv_sound_agent.detectors import yamnet

Command = Sequence[str | Path]
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


class Cost(NamedTuple):
    """What a whole command took."""

    cpu_s: float
    peak_mib: float


def detect(*options: str | Path) -> Command:
    """Return the agent's command for files."""
    return [COMMAND, "detect", "--json", "--board", "none", *options]


def baseline(*arguments: str | Path) -> Command:
    """Return the baseline's command."""
    return [sys.executable, Path(__file__).with_name("baseline.py"), yamnet.locate(), *arguments]


def start(command: Command, **streams: Any) -> subprocess.Popen[bytes]:
    """Start a command with no spare threads spinning in NumPy, as the agent starts itself."""
    return subprocess.Popen(command, stderr=subprocess.DEVNULL, env=os.environ | ONE_THREAD, **streams)


def cpu_s(pid: int) -> float:
    """Return the CPU time of all threads of a process, by the clock that clock_getcpuclockid(3) names."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_mib(pid: int) -> float:
    """Return the most memory that a running process has held, or 0 once it has ended."""
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def cost_of(command: Command) -> Cost:
    """Run a command to its end."""
    peak = 0.0
    with start(command, stdout=subprocess.DEVNULL) as process:
        # The peak that wait4 reports would start from this process's own.
        while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
            peak = max(peak, peak_mib(process.pid))
            time.sleep(0.002)
        cost = Cost(cpu_s(process.pid), peak)
    _check(process)
    return cost


def per_file_s(command: Command, files: Sequence[Path]) -> list[float]:
    """Return the CPU time for each file but the first, which takes the start-up. The command prints a line a file."""
    with start([*command, *files], stdout=subprocess.PIPE) as process:
        marks = [cpu_s(process.pid) for _ in process.stdout or ()]
    _check(process)
    return [after - before for before, after in pairwise(marks)]


def _check(process: subprocess.Popen[bytes]) -> None:
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
