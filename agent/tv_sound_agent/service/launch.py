"""Starts a thread for each microphone, and monitors them."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from dataclasses import replace
from queue import Empty, SimpleQueue

from ..config import Config
from ..errors import AgentError
from ..memory import share_one_heap
from ..sources.audio_input import AudioInput
from . import health
from .folders import state_folders
from .systemd import NICENESS, WATCHDOG_S, Watchdog
from .worker import ShowState, Worker

_LOGGER = logging.getLogger(__name__)
_CHECKS_PER_WATCHDOG = 4
# Time for a loop to finish its turn and leave the broker. One that is stuck is not waited for longer.
_STOP_S = 3

_Outcomes = SimpleQueue[BaseException | None]
"""For each thread that ends, what it raised."""


def serve(microphones: list[Config], open_input: Callable[[Config], AudioInput], show: ShowState) -> None:
    """Listen until SIGINT, SIGTERM or the end of every input.

    A fault that the user can fix stops only its own microphone. A defect of the agent, or a loop that is stuck, ends
    the process with an error, so that it is restarted.
    """
    workers = [
        Worker(replace(config, state_dir=folder), open_input, show)
        for config, folder in zip(microphones, state_folders(microphones), strict=True)
    ]
    outcomes, watchdog = _Outcomes(), Watchdog()

    def stop(*_: object) -> None:
        for worker in workers:
            worker.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    threading.excepthook = lambda failure: outcomes.put(failure.exc_value)
    share_one_heap()
    # Threads inherit the priority of the one that starts them.
    os.nice(max(0, NICENESS - os.nice(0)))
    health.answer_questions(microphones[0].state_dir, lambda: [worker.health() for worker in workers])
    threads = [
        threading.Thread(target=_run, args=(worker, outcomes, len(workers) == 1), name=worker.name, daemon=True)
        for worker in workers
    ]
    for thread in threads:
        thread.start()
    try:
        _watch(workers, outcomes, watchdog)
    finally:
        stop()
        for thread in threads:
            thread.join(_STOP_S)


def _run(worker: Worker, outcomes: _Outcomes, alone: bool) -> None:
    try:
        worker.run()
    except AgentError as error:
        if not alone:
            _LOGGER.error("Stopping: %s", error)
        outcomes.put(error)
    else:
        outcomes.put(None)


def _watch(workers: list[Worker], outcomes: _Outcomes, watchdog: Watchdog) -> None:
    """Return once every worker has ended. Raises an `AgentError` only if all of them ended with one."""
    ended: list[AgentError | None] = []
    while len(ended) < len(workers):
        if stuck := [worker.name for worker in workers if worker.health().stuck]:
            raise AgentError(f"detection for {stuck[0]} has been stuck for {WATCHDOG_S} s")
        watchdog.notify()
        try:
            outcome = outcomes.get(timeout=WATCHDOG_S / _CHECKS_PER_WATCHDOG)
        except Empty:
            continue
        if outcome is not None and not isinstance(outcome, AgentError):
            raise outcome
        ended.append(outcome)
    if all(ended) and ended[-1]:
        raise ended[-1]
