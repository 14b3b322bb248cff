"""The connection to one agent: its latest messages, whether it is there, and commands to it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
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

from . import contract
from .const import DOMAIN, LOGGER
from .contract import Action, Answer, Command, Info, RoomStatus, Settings, SettingsChange, State, Topic
from .coordinator import DetectorCoordinator
from .discovery import name_in, report_mismatch
from .issues import Issue

# Another model may have to be loaded first, on a small computer.
CONFIRM_TIMEOUT_S = 10.0


class AgentCoordinator(DetectorCoordinator):
    """Follows one agent's topics."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        super().__init__(hass, entry, "Listening agent")
        self._live_until = 0.0
        self._offline = self._subscribed = self._loss_logged = False
        self._refused_topics: set[Topic] = set()
        self._cancel_stale: CALLBACK_TYPE | None = None
        self._configuring, self._settings_arrived = asyncio.Lock(), asyncio.Event()
        self._followers: dict[str, Callable[[Answer], None]] = {}

    @property
    def live(self) -> bool:
        """Whether the agent has been asked for a state every second."""
        return time.monotonic() < self._live_until

    async def async_start(self, *, mqtt_ready: bool) -> None:
        """Subscribe, now or when MQTT connects."""
        self.config_entry.async_on_unload(mqtt.async_subscribe_connection_status(self.hass, self._on_connection))
        self.config_entry.async_on_unload(self._stop_stale_timer)
        if mqtt_ready:
            await self._async_subscribe()

    async def async_send(self, command: Command) -> None:
        """Publish a command. At QoS 0, so that none is delivered late after an outage."""
        if self.data.outdated:
            raise HomeAssistantError(translation_domain=DOMAIN, translation_key="agent_outdated")
        await mqtt.async_publish(self.hass, Topic.COMMAND.of(self.detector_id), contract.encode(command))

    @callback
    def notify(self, action: Action, request: str | None = None) -> None:
        """Publish a command that nobody waits for, and whose loss does no harm."""

        async def send() -> None:
            try:
                await self.async_send(Command(action, request=request))
            except HomeAssistantError as error:
                LOGGER.debug("Could not send %s to %s: %s", action, self.detector_id, error)

        self.config_entry.async_create_background_task(self.hass, send(), f"{DOMAIN} {action}")

    async def async_set_live(self, live: bool) -> None:
        """Start or end the minutes in which readings are not throttled."""
        await self.async_send(Command(Action.LIVE_ON if live else Action.LIVE_OFF))
        self._live_until = time.monotonic() + contract.LIVE_S if live else 0.0
        self.async_update_listeners()

    async def async_configure(self, **changes: Any) -> None:
        """Change settings, and wait until the agent has them. Edits queue up, so that none hides another's reply."""
        try:
            change = SettingsChange(**changes)
        except contract.ContractError as error:
            raise ServiceValidationError(translation_domain=DOMAIN, translation_key="out_of_range") from error
        async with self._configuring:
            replied = False
            self._settings_arrived.clear()
            try:
                async with asyncio.timeout(CONFIRM_TIMEOUT_S):
                    await self.async_send(Command(Action.CONFIGURE, settings=change))
                    # A message with the old settings may have been sent before the command, so wait on.
                    while not (replied and (now := self.data.settings) and now.changed(change) == now):
                        replied = await self._settings_arrived.wait()
                        self._settings_arrived.clear()
            except TimeoutError as error:
                if replied:
                    raise HomeAssistantError(translation_domain=DOMAIN, translation_key="refused") from error
                raise HomeAssistantError(translation_domain=DOMAIN, translation_key="not_confirmed") from error

    @callback
    def follow(self, on_answer: Callable[[Answer], None]) -> CALLBACK_TYPE:
        """Have the agent say who is speaking, from now until the returned function is called."""
        request = uuid4().hex
        self._followers[request] = on_answer
        self.notify(Action.FOLLOW, request)

        def unfollow() -> None:
            del self._followers[request]
            self.notify(Action.UNFOLLOW, request)

        return unfollow

    async def _async_subscribe(self) -> None:
        self._subscribed = True
        readers: dict[Topic, Callable[[Any], None]] = {
            Topic.INFO: self._on_info,
            Topic.SETTINGS: self._on_settings,
            Topic.ROOM: lambda payload: self._update(room=contract.decode(RoomStatus, payload)),
            Topic.STATE: self._on_state,
            Topic.ANSWER: self._on_answer,
            Topic.STATUS: self._on_status,
        }
        for topic, read in readers.items():
            handler = partial(self._on_message, topic, read)
            self.config_entry.async_on_unload(
                await mqtt.async_subscribe(self.hass, topic.of(self.detector_id), handler, encoding=None)
            )

    @callback
    def _on_connection(self, connected: bool) -> None:
        if not connected:
            self._mark_unavailable("the MQTT broker is gone", microphone=None)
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
                report_mismatch(self.hass, self.detector_id, self.device_name, error.version)
            if topic not in self._refused_topics:
                self._refused_topics.add(topic)
                LOGGER.warning("Dropped a message on %s: %s. Further ones are not logged", message.topic, error)
            return
        if topic is Topic.STATUS and message.retain and not self._offline:
            # The replay proves that we are subscribed. Asking now saves the wait for a heartbeat.
            self.notify(Action.REFRESH)

    def _on_info(self, payload: bytes) -> None:
        info = contract.decode(Info, payload)
        devices, entry, name = dr.async_get(self.hass), self.config_entry, name_in(info, self.detector_id)
        # The entry's title follows the agent's name as the device does, unless the user has given it another.
        if (device := devices.async_get(self.device_id)) and device.name == entry.title:
            self.hass.config_entries.async_update_entry(entry, title=name)
        devices.async_update_device(self.device_id, name=name, sw_version=info.agent_version or None)
        self._update(info=info)
        if self.data.outdated:
            report_mismatch(self.hass, self.detector_id, self.device_name, contract.VERSION)
        else:
            Issue.VERSION_MISMATCH.clear(self.hass, self.detector_id)

    def _on_settings(self, payload: bytes) -> None:
        self._update(settings=contract.decode(Settings, payload))
        self._settings_arrived.set()

    def _on_status(self, payload: bytes) -> None:
        if payload not in (contract.ONLINE.encode(), contract.OFFLINE.encode()):
            raise contract.ContractError(f"the status is neither {contract.ONLINE} nor {contract.OFFLINE}")
        self._offline = payload == contract.OFFLINE.encode()
        if self._offline:
            self._mark_unavailable("the agent is offline")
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
        if on_answer := self._followers.get(answer.request):
            on_answer(answer)

    def _start_stale_timer(self) -> None:
        @callback
        def on_stale(_now: datetime) -> None:
            self._mark_unavailable(f"it sent no state for {contract.STALE_S} s")

        self._stop_stale_timer()
        self._cancel_stale = async_call_later(self.hass, contract.STALE_S, HassJob(on_stale, cancel_on_shutdown=True))

    @callback
    def _stop_stale_timer(self) -> None:
        if self._cancel_stale:
            self._cancel_stale()
            self._cancel_stale = None

    def _mark_unavailable(self, cause: str, **changes: Any) -> None:
        self._stop_stale_timer()
        if not self._loss_logged:
            self._loss_logged = True
            LOGGER.info("%s is unavailable: %s", self.device_name, cause)
        self._live_until = 0.0
        self._update(available=False, state=None, **changes)

    def _update(self, **changes: Any) -> None:
        data = replace(self.data, **changes)
        if data.available and self._loss_logged:
            self._loss_logged = False
            LOGGER.info("%s is available again", self.device_name)
        self.async_set_updated_data(data)
