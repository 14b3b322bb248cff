"""Recording through PyAudio, where there is no sound server: ALSA's dsnoop, or the bare hardware."""

import importlib.util
import json
import re
import sys
from pathlib import Path

from ... import boards
from .. import pcm
from ..pipes.child import Child
from ..pipes.recorder import Recorder
from .device import Device, output_of

ALSA_STATUS = Path("/proc/asound")
_PROGRAM = [sys.executable, "-P", "-m", f"{__package__}.portaudio_child"]
_CARD_NUMBER = re.compile(r" \(hw:\d+,\d+\)$")
# These lead to a sound server, by a route that mixes or reorders the channels.
_SERVER_PLUGINS = ("pulse", "pipewire")
# An ALSA plugin claims 32 channels or more, whatever is behind it.
_MAX_REAL_CHANNELS = 31
# PortAudio opens every device to list it, which takes seconds on a Raspberry Pi.
_LISTING_TIMEOUT_S = 10


def installed() -> bool:
    """Return whether the extra `mic` is there."""
    return importlib.util.find_spec("pyaudio") is not None


def devices() -> list[Device]:
    """Return the inputs that are free now; PortAudio leaves a busy one out."""
    listing = output_of([*_PROGRAM, "list"], _LISTING_TIMEOUT_S) if installed() else None
    return [
        Device(
            _CARD_NUMBER.sub("", entry["name"]),
            "",
            entry["index"],
            int(entry["defaultSampleRate"]),
            entry["maxInputChannels"] if entry["maxInputChannels"] <= _MAX_REAL_CHANNELS else 2,
            default=entry["default"],
            exclusive=_CARD_NUMBER.search(entry["name"]) is not None,
        )
        for entry in json.loads(listing or "[]")
        if entry["name"] not in _SERVER_PLUGINS
    ]


def holders() -> list[str]:
    """Return the programs that have a sound card open for recording."""
    found = []
    for status in sorted(ALSA_STATUS.glob("card*/pcm*c/sub*/status")):
        try:
            if owner := re.search(r"owner_pid\s*: (\d+)", status.read_text()):
                found.append(f"{Path(f'/proc/{owner[1]}/comm').read_text().strip()} (process {owner[1]})")
        except OSError:
            continue
    return found


class PortAudioRecorder(Recorder):
    """Asks for 16 kHz and the board's channels, and takes what the device offers if it refuses."""

    def __init__(self, device: Device, board: str, channels: int | None) -> None:
        layouts = boards.BOARDS[board].layouts if board in boards.BOARDS else {}
        channels = channels or (device.channels if device.exclusive else max(layouts, default=device.channels))
        child = Child([*_PROGRAM, "record", str(device.index), str(channels)])
        super().__init__(child, pcm.Format(device.rate, channels), board)

    def _explain(self, errors: str) -> str:
        if "unavailable" in errors.rpartition("\n")[2]:
            return f"it is busy: {busy_advice()}"
        return super()._explain(errors)


def busy_advice() -> str:
    """Return which program holds the microphone, and how to share it."""
    return (
        f"{', '.join(holders()) or 'another program'} records from a sound card directly; "
        "let both share it through PipeWire, PulseAudio or dsnoop"
    )
