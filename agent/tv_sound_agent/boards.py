"""Which channels of a microphone board are its microphones."""

import re
from dataclasses import dataclass

from .errors import InputError

AUTO, NONE = "auto", "none"


@dataclass(frozen=True)
class Layout:
    """Channel numbers, counted from 0."""

    microphones: tuple[int, ...]
    """Widest pair first. A processed channel is never paired with another."""
    playback: int | None = None
    processed: int | None = None
    """Used if the firmware leaves the raw channels silent."""


@dataclass(frozen=True)
class Board:
    """How a board's name reads in ALSA and PulseAudio, and its layout for each channel count that its firmware has."""

    pattern: str
    layouts: dict[int, Layout]


_MONO = Layout((0,))
# Four microphones are numbered round a square, so 0 and 2 are a diagonal.
_SQUARE = Layout((0, 2, 1, 3))
BOARDS = {
    "respeaker-2mic": Board(r"seeed.?2mic", {2: Layout((0, 1))}),
    "respeaker-4mic": Board(r"seeed.?4mic", {4: _SQUARE}),
    "respeaker-usb": Board(r"respeaker.4.mic.array", {1: _MONO, 6: Layout((1, 3, 2, 4), playback=5, processed=0)}),
    # Channel 1 is tuned for speech recognition, and suppresses less than channel 0.
    "xvf3800": Board(r"xvf3800", {2: Layout((1,)), 6: Layout((2, 4, 3, 5), processed=1)}),
    "respeaker-lite": Board(r"respeaker.lite", {1: _MONO, 2: _MONO}),
    "satellite1": Board(r"satellite.?1\b", {1: _MONO, 2: _MONO}),
}
CHOICES = (AUTO, NONE, *BOARDS)


def recognise(device_name: str) -> str:
    """Return the board that a device's name belongs to, or `none`."""
    return next((name for name, board in BOARDS.items() if re.search(board.pattern, device_name, re.I)), NONE)


def layout_of(board: str, channels: int) -> Layout:
    """Return a board's layout. Without a board every channel is a microphone."""
    if board not in BOARDS:
        return _SQUARE if channels == len(_SQUARE.microphones) else Layout(tuple(range(channels)))
    layouts = BOARDS[board].layouts
    if channels not in layouts:
        raise InputError(
            f"it has {channels} channel(s), and the board {board} has {' or '.join(map(str, layouts))}; "
            f"choose the card's multichannel profile, or set board to {NONE}"
        )
    return layouts[channels]
