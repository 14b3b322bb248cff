"""Listens for a moment and judges each channel, for `setup` and `doctor`."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress

import numpy as np

from .. import channels
from ..config import Config
from ..contract import MicrophoneHealth
from ..errors import InputError
from ..features import Floats, Second, Seconds
from ..service.input_log import ADVICE
from ..sources.audio_input import EndOfInput
from ..sources.choose import open_input
from ..sources.convert import Block
from .view import meter, updating_text

_LISTEN_S = 3
_WATCH_S = 6
_REDRAW_S = 0.15


def check_sound(config: Config) -> tuple[list[str], str | None]:
    """Return a line for each channel in use, and a lesser fault if there is one. Raises `InputError` on the rest."""
    watching = sys.stdout.isatty()
    with closing(open_input(config)) as source, updating_text() if watching else nullcontext() as redraw:
        heard = _listen(source.read, _WATCH_S if watching else _LISTEN_S, redraw)
    if not heard:
        raise InputError(f"{source.label} gave less than a second of sound")
    numbers, second = max(heard[-2:], key=lambda each: Second(each[1]).level_dbfs)
    _, health = channels.usable(second)
    fault = f"{source.label} {ADVICE[health]}" if health in ADVICE else None
    if health is MicrophoneHealth.SILENT:
        raise InputError(fault)
    levels = [Second(row[None]).level_dbfs for row in second]
    return [f"channel {number}: {level:.0f} dBFS" for number, level in sorted(zip(numbers, levels, strict=True))], fault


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
