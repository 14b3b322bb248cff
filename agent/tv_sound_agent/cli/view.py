"""Shows level, score, state and reason while the agent runs."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..contract import State

_LOGGER = logging.getLogger(__name__)
_BAR_WIDTH = 10  # A line then fits in 80 columns.
_METER_FLOOR_DBFS = -80  # About the level of a quiet room.


def meter(level_dbfs: float) -> str:
    """Return a level as a bar and a number."""
    return f"{_bar(1 - level_dbfs / _METER_FLOOR_DBFS)} {level_dbfs:4.0f} dBFS"


def describe(state: State) -> str:
    """Return a state on one line."""
    verdict = "PLAYING" if state.playing else "not playing"
    reason = (state.reason or "").replace("_", " ")
    return f"level {meter(state.level_dbfs or 0)}  score {_bar(state.score)} {state.score:.2f}  {verdict} ({reason})"


@contextmanager
def updating_text() -> Iterator[Callable[[str], None]]:
    """Give a function that redraws some text in place, with log lines passing above it."""
    from rich.live import Live
    from rich.text import Text

    (handler,) = (each for each in logging.getLogger().handlers if isinstance(each, logging.StreamHandler))
    terminal = sys.stderr
    with Live(auto_refresh=False, redirect_stderr=terminal.isatty()) as live:
        handler.setStream(sys.stderr)
        try:
            yield lambda text: live.update(Text(text), refresh=True)
        finally:
            handler.setStream(terminal)


@contextmanager
def state_view(names: list[str], *, publishing: bool) -> Iterator[Callable[[str, State], None]]:
    """Give a function that takes a microphone's name and state, from any thread.

    A terminal shows the states in place. Elsewhere each one is a line, or with a broker only the changes are logged.
    """
    width = max(map(len, names))
    labels = {name: f"{name:{width}}  " if len(names) > 1 else "" for name in names}
    if len(names) > 1:
        for handler in logging.getLogger().handlers:
            handler.setFormatter(logging.Formatter("%(threadName)s: %(message)s"))
    lines, playing = labels.copy(), dict.fromkeys(names, False)

    def draw(name: str, state: State) -> None:
        lines[name] = labels[name] + describe(state)
        redraw("\n".join(lines.values()))

    def log_change(name: str, state: State) -> None:
        if state.playing != playing[name]:
            playing[name] = state.playing
            _LOGGER.info("%s", describe(state))

    if sys.stdout.isatty():
        with updating_text() as redraw:
            yield draw
    elif publishing:
        yield log_change
    else:
        yield lambda name, state: print(f"{labels[name]}{describe(state)}\n", end="", flush=True)


def _bar(share: float) -> str:
    return f"[{'#' * round(_BAR_WIDTH * min(1, share)):{_BAR_WIDTH}}]"
