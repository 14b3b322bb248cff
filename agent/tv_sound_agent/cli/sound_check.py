"""Listens for a moment and judges each channel, for `setup` and `doctor`."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

import numpy as np

from ..channels import ChannelSelector
from ..config import Config
from ..contract import MicrophoneHealth
from ..errors import InputError
from ..features import LEAD_IN, Floats, Second, Seconds
from ..service.input_log import ADVICE
from ..sources.audio_input import EndOfInput
from ..sources.choose import open_input
from ..sources.convert import Block
from .view import meter, updating_text

_LISTEN_S = 3
# In a terminal, where someone watches the meters and needs time to say something.
_WATCHED_LISTEN_S = 6
_REDRAW_S = 0.15


class SoundCheck(NamedTuple):
    """What was heard."""

    channels: dict[str, bool]
    """A line of text for each channel, and whether the channel is used."""
    advice: str | None
    """What to do about a fault that does not stop detection."""


def check_sound(config: Config) -> SoundCheck:
    """Listen for a few seconds. Raises `InputError` if there is no usable sound."""
    watched = sys.stdout.isatty()
    with closing(open_input(config)) as audio, updating_text() if watched else nullcontext() as redraw:
        heard = _listen(audio.read, _WATCHED_LISTEN_S if watched else _LISTEN_S, redraw)
    if not heard:
        raise InputError(f"{audio.label} gave less than a second of sound")
    selector = ChannelSelector()
    judged = [(numbers, second, *selector.select(second[:, LEAD_IN:])) for numbers, second in heard]
    # The louder of the last two, in case one falls into a pause.
    numbers, second, kept, health = max(judged[-2:], key=lambda each: float(each[1].std()))
    advice = f"{audio.label} {ADVICE[health]}" if health in ADVICE else None
    if health is MicrophoneHealth.SILENT:
        raise InputError(advice)
    lines = {}
    for row in np.argsort(numbers):
        level = f"channel {numbers[row]}: {Second(second[row, None]).level_dbfs:.0f} dBFS"
        lines[level if row in kept else f"{level}, not used"] = row in kept
    return SoundCheck(lines, advice)


def _listen(
    read: Callable[[], Block | None], length_s: int, redraw: Callable[[str], None] | None
) -> list[tuple[tuple[int, ...], Floats]]:
    """Return whole seconds, each with its channel numbers."""
    heard: list[tuple[tuple[int, ...], Floats]] = []
    seconds = None
    with suppress(EndOfInput):
        while len(heard) < length_s:
            time.sleep(_REDRAW_S)
            if (block := read()) is None or not len(block.microphones):
                continue
            if seconds is None or seconds.channels != len(block.channels):
                seconds = Seconds(len(block.channels))
            heard += [(block.channels, second) for second in seconds.feed(block.microphones)]
            if redraw:
                levels = 20 * np.log10(block.microphones.std(axis=0) + 1e-6)
                rows = sorted(zip(block.channels, levels, strict=True))
                redraw("\n".join(f"  channel {number}  {meter(float(level))}" for number, level in rows))
    return heard
