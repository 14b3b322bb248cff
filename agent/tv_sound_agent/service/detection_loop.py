"""The loop of one microphone: it reads sound, runs the pipeline, carries out commands and publishes."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from queue import Empty

from .. import __version__, contract
from ..contract import Action, Answer, Command, Info, Settings, SettingsChange, State
from ..detectors.models import DEFAULT, installed
from ..errors import InputError, ModelError
from ..person.requests import VoiceRequests
from ..pipeline import Pipeline
from ..room.learning import Learning
from ..room.room import Room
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
    """Makes one state for each second that passes, with or without sound. An event ends its sleep early."""

    def __init__(
        self, name: str, audio: AudioInput, state_dir: StateDir, publisher: Publisher, *, watched: bool
    ) -> None:
        """With `watched`, each state is made as soon as its second ends."""
        self._watched = watched
        self._audio, self._state_dir, self._publisher = audio, state_dir, publisher
        self._input_log = InputLog(audio.label)
        self._sound_is_arriving = False
        self._states_made_until: float | None = None
        self._name, self._models = name, installed()
        self._learning = Learning.stored_at(state_dir.room_path)
        self._room = Room(self._models.default(), self._learning)
        self._requests = VoiceRequests(self._models.weights)
        settings = state_dir.settings()
        try:
            self._pipeline = Pipeline(settings, self._room, self._models.from_paper(settings.model))
        except ModelError as error:
            _LOGGER.warning("Using the default model: %s", error)
            self._pipeline = Pipeline(replace(settings, model=DEFAULT), self._room)
        publisher.send(self._info)
        publisher.send(self._pipeline.settings)
        publisher.send(self._room.status)

    def run(self, events: EventQueue, on_turn: Callable[[list[State]], None]) -> None:
        """Run until told to stop, or raise `EndOfInput`. `on_turn` gets each turn's new states, even if none."""
        try:
            self._run(events, on_turn)
        finally:
            self._learning.save()

    def _run(self, events: EventQueue, on_turn: Callable[[list[State]], None]) -> None:
        event = None
        while event is not Signal.STOP:
            # Sound comes first, so that a command meets the state of this very moment.
            states = self._read_states()
            self._publisher.update(states)
            if isinstance(event, Command):
                self._carry_out(event)
            elif event is Signal.INVALID_COMMAND:
                self._publisher.send(self._pipeline.settings)
            elif event is not None:
                self._publisher.handle(event)
            for answer in self._requests.answers():
                self._publisher.send(answer)
            self._publisher.send_if_changed(self._room.status)
            self._publisher.send_if_changed(self._info)
            on_turn(states)
            try:
                event = events.get(timeout=self._wait_s)
            except Empty:
                event = None

    @property
    def _info(self) -> Info:
        return Info(self._name, __version__, self._models.names(self._room.microphones or 2), contract.REVISION)

    @property
    def _wait_s(self) -> float:
        if self._requests:
            return min(contract.FOLLOW_INTERVAL_S, self._audio.longest_wait_s)
        if not self._sound_is_arriving:
            return min(_IDLE_POLL_S, self._audio.longest_wait_s)
        # Waking costs more than a second's work, so seconds that cannot change the sensor are left to pile up.
        seconds = 1 if self._watched else min(self._pipeline.soonest_change_s, self._publisher.next_state_s)
        return min(self._pipeline.next_second_s + seconds - 1 + _DELIVERY_S, self._audio.longest_wait_s)

    def _read_states(self) -> list[State]:
        """Feed the sound that has arrived, and return the states of the seconds that it completes."""
        self._sound_is_arriving = False
        try:
            block = self._audio.read()
        except InputError as error:
            self._input_log.missing(error)
            self._requests.interrupt()
            return self._states_without_sound()
        if block is None:
            return []
        now = time.monotonic()
        self._sound_is_arriving = now - (self._states_made_until or now) < block.length_s + _IDLE_POLL_S
        self._states_made_until = now
        states = self._pipeline.feed(block)
        if len(pair := self._pipeline.pair) == 2 and set(pair) <= set(block.layout.microphones):
            self._requests.feed(block.only(pair))
        else:
            self._requests.interrupt()
        for state in states:
            self._input_log.heard(state.microphone)
        return states

    def _states_without_sound(self) -> list[State]:
        """Keep the pipeline's time running, so that the off delay ends. A fault at the start is reported at once."""
        now = time.monotonic()
        since = now - 1 if self._states_made_until is None else self._states_made_until
        seconds = int(now - since)
        self._states_made_until = since + seconds
        return [self._pipeline.miss() for _ in range(seconds)]

    def _carry_out(self, command: Command) -> None:
        match command.action:
            case Action.REFRESH:
                self._publisher.republish()
            case Action.CONFIGURE:
                self._configure(self._pipeline.settings.changed(command.settings or SettingsChange()))
                self._publisher.send(self._pipeline.settings)
            case Action.LIVE_ON | Action.LIVE_OFF:
                self._publisher.set_live(live=command.action is Action.LIVE_ON)
            case Action.WHO_SPOKE if command.request is not None:
                self._publisher.send(Answer(command.request, self._requests.who_spoke(self._learning.profile.bearings)))
            case Action.FOLLOW if command.request is not None:
                self._requests.follow(command.request, self._learning.profile.bearings)
            case Action.UNFOLLOW if command.request is not None:
                self._requests.unfollow(command.request)
            case Action.OWN_SOUND_ON | Action.OWN_SOUND_OFF:
                self._requests.note_own_sound(playing=command.action is Action.OWN_SOUND_ON)
                self._learning.carry_out(command.action)
            case action if action in Learning.ACTIONS:
                self._learning.carry_out(action)

    def _configure(self, settings: Settings) -> None:
        """Use new settings, if they can both be run and be stored."""
        pipeline, model = self._pipeline, self._pipeline.model
        if settings.model != pipeline.settings.model:
            if settings.model not in self._info.models:
                _LOGGER.warning("Keeping the settings: the model must be one of %s", ", ".join(self._info.models))
                return
            model = self._models.from_paper(settings.model)
        if settings != pipeline.settings and self._state_dir.save_settings(settings):
            pipeline.settings, pipeline.model = settings, model
