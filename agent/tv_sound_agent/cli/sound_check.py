"""Listens for a moment and judges each channel, for `setup` and `doctor`."""

import sys
import time
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from typing import NamedTuple

from ..blocks import Block, RawSecond, Seconds
from ..channels import ChannelSelector
from ..config import Config
from ..contract import MicrophoneHealth
from ..errors import InputError
from ..service.input_log import ADVICE
from ..sources.audio_input import EndOfInput
from ..sources.choose import open_input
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
    judged = [(second, selector.step(second), selector.level_dbfs) for second in heard]
    # The louder of the last two, in case one falls into a pause.
    second, (usable, health), _ = max(judged[-2:], key=lambda each: each[2])
    advice = f"{audio.label} {ADVICE[health]}" if health in ADVICE else None
    if health is MicrophoneHealth.SILENT:
        raise InputError(advice)
    lines = {}
    for channel in sorted(second.layout.microphones):
        level = f"channel {channel}: {second.level_dbfs(channel):.0f} dBFS"
        lines[level if channel in usable else f"{level}, not used"] = channel in usable
    return SoundCheck(lines, advice)


def _listen(read: Callable[[], Block | None], length_s: int, redraw: Callable[[str], None] | None) -> list[RawSecond]:
    heard: list[RawSecond] = []
    seconds = Seconds()
    with suppress(EndOfInput):
        while len(heard) < length_s:
            time.sleep(_REDRAW_S)
            if (block := read()) is None or not block.length_s:
                continue
            heard += seconds.feed(block)
            if redraw:
                channels = sorted(block.layout.microphones)
                redraw("\n".join(f"  channel {each}  {meter(block.level_dbfs(each))}" for each in channels))
    return heard
