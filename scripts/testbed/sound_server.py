"""A PulseAudio server that touches no sound card: what is played into its room is heard by its microphone."""

import fcntl
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tv_sound_agent.features import RATE

from .process import Process, wait_for

ROOM, MICROPHONE = "room", "mic"
_LATENCY_MS = 250
"""Enough that a busy machine leaves no gaps in the sound."""
_PIPE_BYTES = 4096
"""The least that Linux allows, so that sound cannot queue up in front of the player."""


@dataclass(frozen=True)
class SoundServer:
    """The variables that lead a client to the server, and a player that takes 16-bit stereo on its standard input."""

    environment: dict[str, str]
    player: Process


@contextmanager
def sound_server(folder: Path) -> Iterator[SoundServer]:
    """Run the server and its player."""
    # Not in `folder`, whose path may be too long for a socket.
    with tempfile.TemporaryDirectory() as runtime:
        socket = Path(runtime, "native")
        environment = {"PULSE_SERVER": f"unix:{socket}", "XDG_RUNTIME_DIR": runtime, "HOME": str(folder)}
        modules = (
            f"module-null-sink sink_name={ROOM} channels=2 rate={RATE} norewinds=1",
            f"module-remap-source master={ROOM}.monitor source_name={MICROPHONE}",
            f"module-native-protocol-unix socket={socket}",
        )
        serve = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", *(f"--load={each}" for each in modules)]
        play = ["pacat", f"--device={ROOM}", f"--rate={RATE}", "--channels=2", f"--latency-msec={_LATENCY_MS}"]
        with Process(serve, folder / "pulseaudio.log", environment=environment) as server:
            wait_for("the sound server", lambda: server.running() and socket.exists())
            with Process(play, folder / "pacat.log", environment=environment) as player:
                assert player.popen.stdin
                fcntl.fcntl(player.popen.stdin, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
                yield SoundServer(environment, player)
