"""Shared recording through PipeWire or PulseAudio.

PortAudio's route to these servers mixes or reorders channels, so this uses their own `pactl` and `parec`.
"""

import json
import os
import re
from contextlib import ExitStack, closing, suppress
from typing import Any

from ...blocks import Block
from ...config import PROGRAM
from ...errors import InputError
from .. import pcm
from ..pipes.child import Child
from ..pipes.recorder import Recorder
from .device import Device, output_of

# The newest sound that the smart gate can use is this old. The recorder's CPU time is mostly these wake-ups.
_LATENCY_MS = 100
# A working server answers within milliseconds.
_ANSWER_TIMEOUT_S = 3


def devices() -> list[Device] | None:
    """Return the server's sources, or `None` without a server. The monitor of an output is never the default."""
    if (sources := _query("list", "sources")) is None:
        return None
    default = (_query("info") or {}).get("default_source_name")
    found = []
    for source in sources:
        channels, rate = map(int, re.findall(r"(\d+)(?:ch|Hz)", source["sample_specification"]))
        name, card = source["name"], source["properties"].get("alsa.card_name", "")
        monitor = name.endswith(".monitor")
        # pactl 16 prints "(null)" for any text that is not ASCII.
        description = (source["description"] or "").replace("(null)", "")
        found.append(
            Device(
                name,
                description if card in description else f"{description} ({card})".lstrip(),
                source["index"],
                rate,
                channels,
                default=name == default and not monitor,
                monitor=monitor,
                channel_map=source["channel_map"],
            )
        )
    return found


class PulseRecorder(Recorder):
    """Records one source with its own channel map, which is the only way to get the channels in their true order."""

    def __init__(self, device: Device, board: str) -> None:
        self._device = device
        self._checked = False
        with ExitStack() as stack:
            self._events = stack.enter_context(closing(Child(["pactl", "subscribe"])))
            os.set_blocking(self._events.output, False)
            command = [
                "parec",
                "--raw",
                "--format=s16le",
                "--no-remix",
                f"--device={device.name}",
                f"--rate={device.rate}",
                f"--channels={device.channels}",
                f"--channel-map={device.channel_map}",
                f"--latency-msec={_LATENCY_MS}",
                f"--client-name={PROGRAM}",
                "--property=node.dont-reconnect=true",
            ]
            super().__init__(Child(command), pcm.Format(device.rate, device.channels), board)
            stack.pop_all()

    def read(self) -> Block | None:
        """Return the newest sound, unless the server has moved the recording to another microphone."""
        block = super().read()
        with suppress(BlockingIOError):
            if re.search(rb"'(change|remove)' on source", os.read(self._events.output, 1 << 16)):
                self._checked = False
        if block is not None and not self._checked:
            sources = [
                output["source"]
                for output in _query("list", "source-outputs") or []
                if output["properties"].get("application.process.id") == str(self._child.pid)
            ]
            if sources != [self._device.index]:
                raise InputError("the sound server took it away")
            self._checked = True
        return block

    def close(self) -> None:
        """End both programs."""
        super().close()
        self._events.close()


def _query(*words: str) -> Any:
    answer = output_of(["pactl", "--format=json", *words], _ANSWER_TIMEOUT_S)
    try:
        return json.loads(answer) if answer else None
    except ValueError as error:
        raise InputError("pactl gives no valid JSON; it must be version 16 or later") from error
