"""The systemd user service: its unit, its installation and its watchdog."""

import getpass
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ..config import PROGRAM, config_home
from ..errors import AgentError
from ..storage import write_atomically

UNIT = f"{PROGRAM}.service"
# The wake word engine runs at niceness 0, and so gets the processor first.
NICENESS = 10
# Far longer than any turn of a detection loop, even on a busy Pi Zero.
WATCHDOG_S = 60
_PASSED_ON = ("TV_SOUND_YAMNET", "PULSE_SERVER", "XDG_CACHE_HOME")


class Watchdog:
    """Tells systemd that the agent works. Outside a service it does nothing."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child process can notify in the agent's name.
        address = os.environ.pop("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address

    def notify(self) -> None:
        """Call several times in every `WATCHDOG_S`."""
        if self._address:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as connection:
                connection.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)


def unit_text(config_path: Path) -> str:
    """Return a user unit, since only the user's own services can reach their PipeWire."""
    arguments = ["-P", "-m", "tv_sound_agent", "run", "--config", str(config_path.absolute())]
    command = " ".join([_quoted(sys.executable), *(_quoted(word).replace("$", "$$") for word in arguments)])
    environment = "".join(
        f"Environment={_quoted(f'{name}={os.environ[name]}')}\n" for name in _PASSED_ON if name in os.environ
    )
    return f"""\
[Unit]
Description=TV Sound Detector agent
After=pipewire-pulse.service pulseaudio.service
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart={command}
{environment}SyslogIdentifier={PROGRAM}
Restart=always
RestartSec=5
TimeoutStartSec=300
WatchdogSec={WATCHDOG_S}
Nice={NICENESS}
NoNewPrivileges=yes
# A core dump would put audio on the disk.
LimitCORE=0

[Install]
WantedBy=default.target
"""


def install(config_path: Path) -> None:
    """Write the unit and start it, now and at every boot, also when nobody logs in."""
    write_atomically(config_home() / "systemd/user" / UNIT, os.fsencode(unit_text(config_path)))
    linger = ["loginctl", "enable-linger", getpass.getuser()]
    # Over SSH, Debian lets only an administrator do this.
    if not _succeeds([*linger, "--no-ask-password"]):
        _run_or_fail(["sudo", *linger])
    for action in (["daemon-reload"], ["enable", UNIT], ["restart", UNIT]):
        _run_or_fail(["systemctl", "--user", *action])


def _succeeds(command: list[str]) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except FileNotFoundError:
        return False


def _run_or_fail(command: list[str]) -> None:
    try:
        subprocess.run(command, check=True)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        raise AgentError(
            f"`{' '.join(command)}` failed. Log in as the voice satellite's user, not through sudo or su, and try "
            f"again; without systemd, pass --no-service and start `{PROGRAM} run` in your own way"
        ) from error


def _quoted(word: str) -> str:
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%")
    return f'"{escaped}"'
