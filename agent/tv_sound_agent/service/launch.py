"""Puts a running agent together."""

import os
import signal
from collections.abc import Callable
from contextlib import ExitStack

from ..config import Config
from ..contract import State
from ..sources.live import Source
from .agent import Agent
from .events import Inbox, Signal
from .reporter import Reporter
from .store import Store
from .systemd import NICENESS


def serve(config: Config, source: Source, show: Callable[[State], None]) -> None:
    """Listen until SIGINT, SIGTERM or the end of the sound, and then leave the broker."""
    inbox = Inbox()
    store = Store(config.state_dir)
    store.tidy()
    link = None
    if config.mqtt:
        from .mqtt import Link

        link = Link(config, store.identity(), inbox)
    reporter = Reporter(link.publish if link else lambda _topic, _payload: None, store.identity_path)
    agent = Agent(config.name, source, store, reporter)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: inbox.put(Signal.STOP))
    # The wake word engine goes first.
    os.nice(max(0, NICENESS - os.nice(0)))
    with ExitStack() as stack:
        if link:
            link.start()
            stack.callback(link.close)
        agent.listen(inbox, show)
