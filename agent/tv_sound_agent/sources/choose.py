"""Turns the `input` option into an `AudioInput`, importing only what that kind needs."""

import re
from pathlib import Path

from ..config import STANDARD_INPUT, Config
from .audio_input import AudioInput
from .pipes.recorder import RecordedInput
from .streams import address

_FILE_NAME = re.compile(r"^[./~]|^[^ ]*/|\.(wav|flac|ogg|opus|mp3|m4a)$", re.IGNORECASE)


def is_file(name: str) -> bool:
    """Return whether an input is meant as a file, so that a mistyped path is not waited for like a microphone."""
    return not address.is_url(name) and (Path(name).is_file() or _FILE_NAME.search(name) is not None)


def open_input(config: Config, *, loop: bool = False) -> AudioInput:
    """Return the configured input. A bad file fails here; a microphone or stream fails when it is read."""
    name = config.input
    if name == STANDARD_INPUT:
        from .pipes.stdin import StandardInput

        return StandardInput(config)
    if name and address.is_url(name):
        from .streams.stream import LONGEST_RETRY_S, StreamOpener

        return RecordedInput(address.redact(name), StreamOpener(name, config).start, LONGEST_RETRY_S)
    if name and is_file(name):
        from .files.replay import Replay

        return Replay(name, config.board, loop=loop)
    from .devices.microphones import MicrophoneOpener

    return RecordedInput(name or "the default microphone", MicrophoneOpener(config).start)
