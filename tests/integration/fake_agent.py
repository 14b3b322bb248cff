"""An agent as seen over MQTT."""

from homeassistant.components import mqtt
from homeassistant.core import callback
from pytest_homeassistant_custom_component.common import async_fire_mqtt_message

from custom_components.tv_sound_detector import contract
from custom_components.tv_sound_detector.contract import (
    Action,
    Answer,
    Command,
    Info,
    RoomStatus,
    Settings,
    State,
    Topic,
    WakeOrigin,
)


class FakeAgent:
    """Publishes what a test says it hears, and answers commands as the real agent does."""

    def __init__(self, hass, name):
        self.hass, self.name = hass, name
        self.id = name.lower().replace(" ", "-")
        self.state = State(False, 0.1)
        self.settings = Settings()
        self.online = False
        self.answers = True
        self.room = RoomStatus(microphones=2, can_attribute=True)
        self.origin, self.elapsed_s = WakeOrigin.UNKNOWN, 3.0
        self.followed = set()
        self.commands = []
        self.entry = None

    @property
    def actions(self):
        return [command.action for command in self.commands]

    async def listen(self):
        await mqtt.async_subscribe(self.hass, Topic.COMMAND.of(self.id), self._on_command)

    def publish(self, topic, message, retain=False):
        payload = message if isinstance(message, str | bytes) else contract.encode(message)
        async_fire_mqtt_message(self.hass, topic.of(self.id), payload, retain=retain)

    async def connect(self):
        self.online = True
        self.publish(Topic.INFO, Info(self.name, "1.2.3", revision=contract.REVISION))
        self.publish(Topic.ROOM, self.room)
        self.publish(Topic.SETTINGS, self.settings)
        self.publish(Topic.STATUS, contract.ONLINE)
        self.beat()
        await self.hass.async_block_till_done()

    async def die(self):
        self.online = False
        self.publish(Topic.STATUS, contract.OFFLINE)
        await self.hass.async_block_till_done()

    async def hear(self, playing, score=None, **more):
        self.state = State(playing, (0.9 if playing else 0.1) if score is None else score, **more)
        self.beat()
        await self.hass.async_block_till_done()

    def answer(self, origin, elapsed_s, quiet_s=None):
        for request in list(self.followed):
            self.publish(Topic.ANSWER, Answer(request, origin, elapsed_s, quiet_s))

    def beat(self):
        if self.online:
            self.publish(Topic.STATE, self.state)

    @callback
    def _on_command(self, message):
        command = contract.decode(Command, message.payload)
        self.commands.append(command)
        if command.action is Action.FOLLOW:
            self.followed.add(command.request)
        elif command.action is Action.UNFOLLOW:
            self.followed.discard(command.request)
        if not self.answers:
            return
        if command.action is Action.CONFIGURE:
            self.settings = self.settings.changed(command.settings)
            self.hass.loop.call_soon(self.publish, Topic.SETTINGS, self.settings)
        elif command.action is Action.FOLLOW:
            # Unless a test answers step by step, the first seconds of a request are judged at once.
            self.hass.loop.call_soon(self.answer, self.origin, self.elapsed_s)
