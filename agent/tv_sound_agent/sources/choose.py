"""Turns the `input` option into a source, importing only what that source needs."""

import re
from functools import partial
from pathlib import Path

from ..config import STANDARD_INPUT, Config
from . import ffmpeg
from .audio_input import AudioInput
from .pipes.recorder import RecordedInput

_FILE_NAME = re.compile(r"^[./~]|^[^ ]*/|\.(wav|flac|ogg|opus|mp3|m4a)$", re.IGNORECASE)


def is_file(name: str) -> bool:
    """Return whether an input is meant as a file, so that a mistyped path is not waited for like a microphone."""
    return not ffmpeg.is_url(name) and (Path(name).is_file() or _FILE_NAME.search(name) is not None)


def open_input(config: Config, *, loop: bool = False) -> AudioInput:
    """Return the configured source. A bad file fails here; a microphone or stream fails when it is read."""
    name = config.input
    if name == STANDARD_INPUT:
        from .pipes.stdin import StandardInput

        return StandardInput(config)
    if name and ffmpeg.is_url(name):
        from .streams.stream import NetworkRecorder

        return RecordedInput(ffmpeg.redact(name), partial(NetworkRecorder, name, config.board))
    if name and is_file(name):
        from .files.replay import Replay

        return Replay(name, config.board, loop=loop)
    from .devices.microphones import MicrophoneOpener

    return RecordedInput(name or "the default microphone", MicrophoneOpener(config).start)
