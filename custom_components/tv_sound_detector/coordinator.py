"""The link to one agent: its latest messages, whether it is there, and commands to it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any
from uuid import uuid4

from homeassistant.components import mqtt
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.update_coordinator import DataUpdateCoordinator

from . import contract
from .const import CONF_AGENT_ID, DOMAIN, LOGGER
from .contract import Action, Answer, Command, Info, MicrophoneHealth, RoomStatus, Settings, State, Topic, WakeOrigin
from .discovery import name_in, report_version
from .issues import Issue

# Another model may have to be loaded first, on a small computer.
CONFIRM_TIMEOUT_S = 10.0
ANSWER_TIMEOUT_S = 1.0


@dataclass(frozen=True)
class AgentData:
    """What is known of an agent. `state` is live and fresh, or None."""

    available: bool = False
    info: Info | None = None
    state: State | None = None
    settings: Settings | None = None
    room: RoomStatus | None = None
    microphone: MicrophoneHealth | None = None

    @property
    def playing(self) -> bool:
        """Whether a TV is certainly playing: any doubt gives False."""
        return self.available and self.state is not None and self.state.playing


class AgentCoordinator(DataUpdateCoordinator[AgentData]):
    """Follows one agent's topics."""

    config_entry: ConfigEntry

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(hass, LOGGER, config_entry=entry, name=entry.title)
        self.agent_id: str = entry.data[CONF_AGENT_ID]
        self.data = AgentData()
        self._live_until = 0.0
        devices = dr.async_entries_for_config_entry(dr.async_get(hass), entry.entry_id)
        self.device_id = devices[0].id if devices else self._register_device(entry.title)
        self._offline = self._subscribed = self._loss_logged = False
        self._refused_topics: set[Topic] = set()
        self._cancel_stale: CALLBACK_TYPE | None = None
        self._configuring = asyncio.Lock()
        self._questions: dict[str, asyncio.Future[WakeOrigin]] = {}

    @property
    def live(self) -> bool:
        """Whether the agent has been asked for a state every second."""
        return time.monotonic() < self._live_until

    def unique_id(self, key: str) -> str:
        """Return the unique id of one of the agent's entities."""
        return f"{self.agent_id}_{key}"

    async def async_start(self, *, mqtt_ready: bool) -> None:
        """Subscribe, now or when MQTT connects."""
        self.config_entry.async_on_unload(mqtt.async_subscribe_connection_status(self.hass, self._on_connection))
        self.config_entry.async_on_unload(self._stop_stale_timer)
        if mqtt_ready:
            await self._async_subscribe()

    async def async_send(self, command: Command) -> None:
        """Publish a command. At QoS 0, so that none is delivered late after an outage."""
        await mqtt.async_publish(self.hass, Topic.COMMAND.of(self.agent_id), contract.encode(command))

    @callback
    def notify(self, action: Action) -> None:
        """Publish a command that nobody waits for, and whose loss does no harm."""

        async def send() -> None:
            try:
                await self.async_send(Command(action))
            except HomeAssistantError as error:
                LOGGER.debug("Could not send %s to %s: %s", action, self.agent_id, error)

        self.config_entry.async_create_background_task(self.hass, send(), f"{DOMAIN} {action}")

    async def async_set_live(self, live: bool) -> None:
        """Start or end the minutes in which readings are not throttled."""
        await self.async_send(Command(Action.LIVE_ON if live else Action.LIVE_OFF))
        self._live_until = time.monotonic() + contract.LIVE_S if live else 0.0
        self.async_update_listeners()

    async def async_configure(self, **changes: Any) -> None:
        """Change settings and wait for the agent's word. Edits queue up, so that each builds on the one before."""
        async with self._configuring:
            if self.data.settings is None:
                raise HomeAssistantError(translation_domain=DOMAIN, translation_key="not_confirmed")
            try:
                wanted = replace(self.data.settings, **changes)
            except contract.ThresholdOrderError as error:
                raise ServiceValidationError(translation_domain=DOMAIN, translation_key="threshold_order") from error
            except contract.ContractError as error:
                raise ServiceValidationError(translation_domain=DOMAIN, translation_key="out_of_range") from error
            confirmed = asyncio.Event()
            unsubscribe = self.async_add_listener(lambda: confirmed.set() if self.data.settings == wanted else None)
            try:
                async with asyncio.timeout(CONFIRM_TIMEOUT_S):
                    await self.async_send(Command(Action.CONFIGURE, settings=wanted))
                    await confirmed.wait()
            except TimeoutError as error:
                raise HomeAssistantError(translation_domain=DOMAIN, translation_key="not_confirmed") from error
            finally:
                unsubscribe()

    async def async_who_spoke(self) -> WakeOrigin:
        """Ask who said the wake word just now. A fault or a slow answer gives `unknown`."""
        request = uuid4().hex
        self._questions[request] = self.hass.loop.create_future()
        try:
            async with asyncio.timeout(ANSWER_TIMEOUT_S):
                await self.async_send(Command(Action.WHO_SPOKE, request=request))
                return await self._questions[request]
        except TimeoutError, HomeAssistantError:
            LOGGER.debug("%s did not say in time who spoke", self.agent_id)
            return WakeOrigin.UNKNOWN
        finally:
            del self._questions[request]

    async def _async_subscribe(self) -> None:
        self._subscribed = True
        readers: dict[Topic, Callable[[Any], None]] = {
            Topic.INFO: self._on_info,
            Topic.SETTINGS: lambda payload: self._update(settings=contract.decode(Settings, payload)),
            Topic.ROOM: lambda payload: self._update(room=contract.decode(RoomStatus, payload)),
            Topic.STATE: self._on_state,
            Topic.ANSWER: self._on_answer,
            Topic.STATUS: self._on_status,
        }
        for topic, read in readers.items():
            handler = partial(self._on_message, topic, read)
            self.config_entry.async_on_unload(
                await mqtt.async_subscribe(self.hass, topic.of(self.agent_id), handler, encoding=None)
            )

    @callback
    def _on_connection(self, connected: bool) -> None:
        if not connected:
            self._lose("the MQTT broker is gone", microphone=None)
        elif not self._subscribed:
            self.config_entry.async_create_task(self.hass, self._async_subscribe())

    @callback
    def _on_message(self, topic: Topic, read: Callable[[Any], None], message: mqtt.ReceiveMessage) -> None:
        # An empty payload clears a retained topic, and a replayed state says nothing of the room now.
        if not message.payload or (message.retain and topic not in contract.RETAINED):
            return
        try:
            read(message.payload)
        except contract.ContractError as error:
            if isinstance(error, contract.VersionError):
                report_version(self.hass, self.agent_id, error)
            if topic not in self._refused_topics:
                self._refused_topics.add(topic)
                LOGGER.warning("Dropped a message on %s: %s. Further ones are not logged", message.topic, error)
            return
        if topic is Topic.STATUS and message.retain and not self._offline:
            # The replay proves that we are subscribed. Asking now saves the wait for a heartbeat.
            self.notify(Action.REFRESH)

    def _on_info(self, payload: bytes) -> None:
        info = contract.decode(Info, payload)
        self._register_device(name_in(info, self.agent_id), info.agent_version)
        self._update(info=info)
        Issue.VERSION_MISMATCH.clear(self.hass, self.agent_id)

    def _register_device(self, name: str, version: str = "") -> str:
        return (
            dr.async_get(self.hass)
            .async_get_or_create(
                config_entry_id=self.config_entry.entry_id,
                identifiers={(DOMAIN, self.agent_id)},
                manufacturer="TV Sound Detector",
                model="Listening agent",
                name=name,
                sw_version=version or None,
            )
            .id
        )

    def _on_status(self, payload: bytes) -> None:
        if payload not in (contract.ONLINE.encode(), contract.OFFLINE.encode()):
            raise contract.ContractError(f"the status is neither {contract.ONLINE} nor {contract.OFFLINE}")
        self._offline = payload == contract.OFFLINE.encode()
        if self._offline:
            self._lose("the agent is offline")
            return
        if self._cancel_stale is None:
            self._start_stale_timer()
        self._update(available=True)

    def _on_state(self, payload: bytes) -> None:
        state = contract.decode(State, payload)
        self._start_stale_timer()
        self._update(available=not self._offline, state=state, microphone=state.microphone)

    def _on_answer(self, payload: bytes) -> None:
        answer = contract.decode(Answer, payload)
        if (question := self._questions.get(answer.request)) and not question.done():
            question.set_result(answer.source)

    def _start_stale_timer(self) -> None:
        @callback
        def on_stale(_now: datetime) -> None:
            self._lose(f"it sent no state for {contract.STALE_S} s")

        self._stop_stale_timer()
        self._cancel_stale = async_call_later(self.hass, contract.STALE_S, HassJob(on_stale, cancel_on_shutdown=True))

    @callback
    def _stop_stale_timer(self) -> None:
        if self._cancel_stale:
            self._cancel_stale()
            self._cancel_stale = None

    def _lose(self, cause: str, **changes: Any) -> None:
        self._stop_stale_timer()
        if not self._loss_logged:
            self._loss_logged = True
            LOGGER.info("%s is unavailable: %s", self.agent_id, cause)
        self._live_until = 0.0
        self._update(available=False, state=None, **changes)

    def _update(self, **changes: Any) -> None:
        data = replace(self.data, **changes)
        if data.available and self._loss_logged:
            self._loss_logged = False
            LOGGER.info("%s is available again", self.agent_id)
        self.async_set_updated_data(data)
