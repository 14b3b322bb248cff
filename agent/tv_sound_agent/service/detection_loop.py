"""The loop of one microphone: it reads sound, runs the pipeline, carries out commands and publishes."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from queue import Empty

from .. import __version__, contract, detectors
from ..contract import Action, Answer, Command, Info, Settings, SettingsChange, State
from ..errors import InputError, ModelError
from ..features import RATE
from ..pipeline import Pipeline
from ..room import Room
from ..sources.audio_input import AudioInput
from .events import EventQueue, Signal
from .input_log import InputLog
from .publisher import Publisher
from .state_dir import StateDir

_LOGGER = logging.getLogger(__name__)
# Recorders deliver pieces of up to 0.1 s, so a second is complete a little after it is due.
_DELIVERY_S = 0.15
# How often an input that gives nothing is read. Its return is then noticed within half a second.
_IDLE_POLL_S = 0.5


class DetectionLoop:
    """Makes one state for each second that passes, with or without sound. Sleeps in between, until an event arrives."""

    def __init__(self, name: str, audio: AudioInput, state_dir: StateDir, publisher: Publisher) -> None:
        self._audio, self._state_dir, self._publisher = audio, state_dir, publisher
        self._input_log = InputLog(audio.label)
        self._samples_into_second = 0
        self._sound_is_arriving = False
        self._states_made_until: float | None = None
        self._settings = state_dir.settings()
        self._room = Room.kept_in(state_dir.room_path)
        try:
            self._pipeline = Pipeline(self._settings, self._room)
        except ModelError as error:
            _LOGGER.warning("Using the default model: %s", error)
            self._settings = replace(self._settings, model=Settings().model)
            self._pipeline = Pipeline(self._settings, self._room)
        publisher.send(Info(name, __version__, detectors.available(), contract.REVISION))
        publisher.send(self._settings)
        publisher.send(self._room.status)

    def run(self, events: EventQueue, on_turn: Callable[[list[State]], None]) -> None:
        """Run until told to stop, or raise `EndOfInput`. `on_turn` gets the new states of every turn, even none."""
        event = None
        while event is not Signal.STOP:
            # Sound comes first, so that a command meets the state of this very moment.
            states = self._read_states()
            for state in states:
                self._publisher.update(state)
            if isinstance(event, Command):
                self._carry_out(event)
            elif event is Signal.INVALID_COMMAND:
                self._publisher.send(self._settings)
            elif event is not None:
                self._publisher.handle(event)
            self._publisher.send_if_changed(self._room.status)
            on_turn(states)
            try:
                event = events.get(timeout=self._wait_s)
            except Empty:
                event = None

    @property
    def _wait_s(self) -> float:
        second_due_s = 1 - self._samples_into_second / RATE + _DELIVERY_S
        return min(second_due_s if self._sound_is_arriving else _IDLE_POLL_S, self._audio.longest_wait_s)

    def _read_states(self) -> list[State]:
        """Feed the sound that has arrived, and return the states of the seconds that it completes."""
        self._sound_is_arriving = False
        try:
            block = self._audio.read()
        except InputError as error:
            self._input_log.missing(error)
            return self._states_without_sound()
        if block is None:
            return []
        self._sound_is_arriving = True
        self._states_made_until = time.monotonic()
        self._samples_into_second = (self._samples_into_second + len(block.microphones)) % RATE
        states = [reading.state for reading in self._pipeline.feed(block.microphones, block.playback)]
        for state in states:
            self._input_log.heard(state.microphone)
        return states

    def _states_without_sound(self) -> list[State]:
        """Keep the pipeline's time running, so that the off delay ends. A fault at the start is told at once."""
        now = time.monotonic()
        since = now - 1 if self._states_made_until is None else self._states_made_until
        seconds = int(now - since)
        self._states_made_until, self._samples_into_second = since + seconds, 0
        return [self._pipeline.miss().state for _ in range(seconds)]

    def _carry_out(self, command: Command) -> None:
        match command.action:
            case Action.REFRESH:
                self._publisher.republish()
            case Action.CONFIGURE:
                self._configure(self._settings.changed(command.settings or SettingsChange()))
                self._publisher.send(self._settings)
            case Action.LIVE_ON | Action.LIVE_OFF:
                self._publisher.set_live(live=command.action is Action.LIVE_ON)
            case Action.WHO_SPOKE if command.request is not None:
                self._publisher.send(Answer(command.request, self._pipeline.who_spoke()))
            case action if action in Room.ACTIONS:
                self._room.obey(action)

    def _configure(self, settings: Settings) -> None:
        """Use new settings, if they can both be run and be stored."""
        if settings == self._settings:
            return
        try:
            self._pipeline.configure(settings)
        except ModelError as error:
            _LOGGER.warning("Keeping the settings: %s", error)
            return
        if self._state_dir.save_settings(settings):
            self._settings = settings
        else:
            self._pipeline.configure(self._settings)
