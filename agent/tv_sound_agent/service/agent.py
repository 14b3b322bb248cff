"""The listening loop. One thread hears, obeys and publishes, so a fault in any of it ends the process."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import Empty

from .. import __version__, detectors
from ..contract import Action, Answer, Command, Info, Settings, State
from ..errors import ModelError
from ..pipeline import Pipeline
from ..room import Room
from ..sources.live import EndOfSound, Source
from .events import Inbox, Signal
from .hearing import Hearing
from .reporter import Reporter
from .store import Store
from .systemd import Watchdog

_LOGGER = logging.getLogger(__name__)


class Agent:
    """Sleeps until a second of sound is due or an event arrives."""

    def __init__(self, name: str, source: Source, store: Store, reporter: Reporter) -> None:
        self._store, self._reporter = store, reporter
        self._settings = store.settings()
        self._room = Room.kept_in(store.room_path)
        self._room_status = self._room.status
        try:
            self._pipeline = Pipeline(self._settings, self._room)
        except ModelError as error:
            _LOGGER.warning("Using the default model: %s", error)
            self._settings = replace(self._settings, model=Settings().model)
            self._pipeline = Pipeline(self._settings, self._room)
        self._hearing = Hearing(source, self._pipeline)
        reporter.send(Info(name, __version__, detectors.available()))
        reporter.send(self._settings)
        reporter.send(self._room_status)

    def listen(self, inbox: Inbox, show: Callable[[State], None]) -> None:
        """Run until told to stop, or until the sound ends."""
        watchdog = Watchdog()
        event = None
        with suppress(EndOfSound):
            while event is not Signal.STOP:
                # Sound comes first, so that an event meets the state of this very moment.
                for reading in self._hearing.catch_up():
                    self._reporter.update(reading.state)
                    show(reading.state)
                if isinstance(event, Exception):
                    raise event
                if isinstance(event, Command):
                    self._obey(event)
                elif event is not None:
                    self._note(event)
                if (status := self._room.status) != self._room_status:
                    self._room_status = status
                    self._reporter.send(status)
                watchdog.pat()
                try:
                    event = inbox.get(timeout=self._hearing.wait_s)
                except Empty:
                    event = None

    def _note(self, signal: Signal) -> None:
        match signal:
            case Signal.CONNECTED:
                self._reporter.republish()
            case Signal.REFUSED_COMMAND:
                self._reporter.send(self._settings)
            case Signal.FOREIGN_STATE:
                self._reporter.note_clash()
            case Signal.FOREIGN_OFFLINE:
                self._reporter.correct_status()

    def _obey(self, command: Command) -> None:
        match command.action:
            case Action.REFRESH:
                self._reporter.republish()
            case Action.CONFIGURE:
                self._configure(command.settings or self._settings)
            case Action.LIVE_ON | Action.LIVE_OFF:
                self._reporter.set_live(live=command.action is Action.LIVE_ON)
            case Action.WHO_SPOKE if command.request is not None:
                self._reporter.send(Answer(command.request, self._pipeline.who_spoke()))
            case action if action in Room.ACTIONS:
                self._room.obey(action)

    def _configure(self, settings: Settings) -> None:
        if settings != self._settings:
            try:
                self._pipeline.configure(settings)
            except ModelError as error:
                _LOGGER.warning("Keeping the settings: %s", error)
            else:
                self._settings = settings
                self._store.save_settings(settings)
        self._reporter.send(self._settings)
