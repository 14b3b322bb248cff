"""The connection to the broker. The only module that knows paho."""

import logging
import secrets
import socket
import ssl
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import PINGREQ, Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from .. import contract
from ..config import Config, password_of
from ..contract import Answer, Command, ContractError, State, Topic
from ..errors import BrokerError, ConfigError
from ..faults import LastingFault
from .events import Event, EventQueue, Signal

_LOGGER = logging.getLogger(__name__)
# A frozen link is noticed after two or two and a half of these, which leaves time to reconnect within 15 s.
KEEPALIVE_S = 5
RECONNECT_DELAYS_S = (1, 4)
# A message that has waited this long for the broker may no longer be true, since states come once a second.
STALE_AFTER_S = 2.0
# Bounds the memory that a flood of commands can take.
_MAX_WAITING_EVENTS = 100
# Room for the topic and the header beside the longest payload.
_HEADER_BYTES = 256
# Longer than paho's own 5 s for opening a connection.
_PROBE_TIMEOUT_S = 8
_REFUSALS = {
    "Not authorized": "the broker refused the login; check mqtt_username and the password",
    "Bad user name or password": "the broker refused the login; check mqtt_username and the password",
    "Retain not supported": (
        "the broker keeps no retained messages, which Home Assistant needs to find the agent; "
        "in Mosquitto, remove `retain_available false`"
    ),
    "Unsupported protocol version": "the broker does not speak MQTT 5; Mosquitto does from version 1.6",
}


class _PingingClient(Client):
    """paho's client with MQTT's own ping, which paho otherwise keeps for its keep-alive."""

    on_ping_response: Callable[[], None] | None = None

    def ping(self) -> None:
        self._send_simple_command(PINGREQ)

    def loop_forever(self, timeout: float = KEEPALIVE_S / 2, retry_first_connection: bool = False) -> MQTTErrorCode:
        """Wake only as often as the keep-alive needs, where paho does each second. Traffic ends the wait at once."""
        return super().loop_forever(timeout, retry_first_connection)

    def _handle_pingresp(self) -> MQTTErrorCode:
        if self.on_ping_response:
            self.on_ping_response()
        return super()._handle_pingresp()


class MqttClient:
    """Stays connected on a thread of its own, and puts what arrives into the event queue.

    What is written to a frozen TCP link cannot be taken back, and would arrive, stale, when the link works again.
    So messages are held until the broker has answered a ping.
    """

    def __init__(self, config: Config, agent_id: str, events: EventQueue) -> None:
        self._url, self._id, self._events = config.mqtt, agent_id, events
        self._sender = secrets.token_hex(4)
        self._status = b""
        self._held: list[tuple[Topic, str]] = []
        self._held_since = 0.0
        self._holding = threading.Condition()
        self._down = LastingFault("Connected to the broker again")
        self._bad_commands = LastingFault("Commands are valid again", settle_s=60)
        self._client = client = _client(config, password_of(config), agent_id)
        client.reconnect_delay_set(*RECONNECT_DELAYS_S)
        # Log lines are told apart by the name of their thread.
        name = threading.current_thread().name
        client.on_pre_connect = lambda *_: setattr(threading.current_thread(), "name", name)
        client.on_socket_open = self._on_socket_open
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._down.report(f"{self._url}: {_cause(sys.exception())}; retrying")
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.on_ping_response = self._on_ping_response

    @property
    def connected(self) -> bool:
        """Whether the broker has accepted the connection, and has not been lost since."""
        return self._client.is_connected()

    def start(self) -> None:
        """Start connecting."""
        self._client.loop_start()

    def publish(self, topic: Topic, message: contract.Message | str) -> None:
        """Send now or never: at QoS 0 nothing waits for a reconnect, so nothing stale is sent after one."""
        if not self.connected:
            return
        if isinstance(message, State):
            message = replace(message, sender=self._sender)
        payload = message if isinstance(message, str) else contract.encode(message)
        if topic is Topic.ANSWER:  # A late one does no harm, since its request is over.
            self._send(topic, payload)
            return
        with self._holding:
            if not self._held:
                self._held_since = time.monotonic()
                self._client.ping()
            if not self._held or not self._held_too_long:
                self._held.append((topic, payload))

    def close(self) -> None:
        """Disconnect, and have the broker publish the last will, which says `offline`."""
        with self._holding:
            self._holding.wait_for(lambda: not (self._held and self.connected), STALE_AFTER_S)
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self._client.loop_stop()

    @property
    def _held_too_long(self) -> bool:
        return time.monotonic() - self._held_since > STALE_AFTER_S

    def _send(self, topic: Topic, payload: str) -> None:
        if topic is Topic.STATUS:
            self._status = payload.encode()
        self._client.publish(topic.of(self._id), payload, retain=topic in contract.RETAINED)

    def _on_ping_response(self) -> None:
        self._down.clear()
        with self._holding:
            if self._held and self._held_too_long:
                self._events.put(Signal.CONNECTED)
            else:
                for message in self._held:
                    self._send(*message)
            self._held.clear()
            self._holding.notify()

    def _on_socket_open(self, _client: Client, _data: object, connection: Any) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, client: Client, _data: object, _flags: object, reason: ReasonCode, _props: object) -> None:
        if reason.is_failure:
            self._down.report(f"{self._url}: {_refusal(reason)}; retrying")
            return
        if not self._down.active:
            _LOGGER.info("Connected to %s as %s", self._url, self._id)
        with self._holding:
            self._held.clear()
        client.subscribe(_subscriptions(self._id))
        self._events.put(Signal.CONNECTED)

    def _on_disconnect(self, _client: Client, _data: object, _flags: object, reason: ReasonCode, _: object) -> None:
        if reason.is_failure and not self._down.active:
            self._down.report(f"{self._url}: the connection was lost ({reason}); retrying")

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        if message.retain or not message.payload or self._events.qsize() > _MAX_WAITING_EVENTS:
            return
        if event := self._event_of(message):
            self._events.put(event)

    def _event_of(self, message: MQTTMessage) -> Event | None:
        # A bridge between brokers can send our own messages back, whatever the subscription says.
        if message.topic == Topic.STATE.of(self._id):
            return None if self._sender.encode() in message.payload else Signal.FOREIGN_STATE
        if message.topic == Topic.STATUS.of(self._id):
            return None if message.payload == self._status else Signal.WRONG_STATUS
        try:
            command = contract.decode(Command, message.payload)
        except ContractError as error:
            self._bad_commands.report(f"Ignoring a command: {error}")
            return Signal.INVALID_COMMAND
        self._bad_commands.clear()
        return command


def probe(config: Config, password: str | None, agent_id: str) -> None:
    """Connect as the agent does, subscribe and publish once, without disturbing it. Raises `BrokerError`."""
    client = _client(config, password, agent_id)
    replies: SimpleQueue[tuple[ReasonCode, Properties | None]] = SimpleQueue()
    client.on_connect = client.on_publish = lambda _client, _data, _, reason, details: replies.put((reason, details))
    client.on_subscribe = lambda _client, _data, _, reasons, details: replies.put((max(reasons), details))
    try:
        client.reconnect()
        client.loop_start()
        reason, offer = replies.get(timeout=_PROBE_TIMEOUT_S)
        if reason.is_failure:
            raise BrokerError(f"{config.mqtt}: {_refusal(reason)}")
        client.subscribe(_subscriptions(agent_id))
        # Only at QoS 1 does a broker say that it has dropped a message.
        qos = getattr(offer, "MaximumQoS", 1)
        client.publish(Topic.ANSWER.of(agent_id), contract.encode(Answer("probe")), qos)
        if any(replies.get(timeout=_PROBE_TIMEOUT_S)[0].is_failure for _ in range(2)):
            raise BrokerError(f"{config.mqtt}: this user may not use {contract.ROOT}/{agent_id}/; fix the ACL")
    except OSError as error:
        raise BrokerError(f"{config.mqtt}: {_cause(error)}") from error
    except Empty:
        raise BrokerError(f"{config.mqtt}: no MQTT answer; check the port, and use mqtts:// if it has TLS") from None
    finally:
        client.disconnect()
        client.loop_stop()


def _client(config: Config, password: str | None, agent_id: str) -> _PingingClient:
    url = urlsplit(config.mqtt or "")
    # Unique to this connection, so that two agents with one identity do not throw each other off the broker.
    client_id = f"tv-sound-{secrets.token_hex(6)}"
    client = _PingingClient(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTProtocolVersion.MQTTv5)
    if password and not config.mqtt_username:
        raise ConfigError("a broker password is set, but no mqtt_username")
    client.username_pw_set(config.mqtt_username, password)
    client.will_set(Topic.STATUS.of(agent_id), contract.OFFLINE, retain=True)
    secure = url.scheme == "mqtts"
    if secure:
        try:
            client.tls_set_context(ssl.create_default_context(cafile=config.mqtt_ca_file))
        except OSError as error:
            raise ConfigError(f"{config.mqtt_ca_file}: no readable PEM certificate ({error.strerror})") from error
    elif config.mqtt_ca_file:
        raise ConfigError("mqtt_ca_file is set, but mqtt:// is not encrypted; use mqtts://")
    # The broker drops anything larger, which paho would otherwise read into memory whole.
    limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
    limits.MaximumPacketSize = contract.MAX_PAYLOAD_BYTES + _HEADER_BYTES
    port = url.port or (8883 if secure else 1883)
    client.connect_async(url.hostname or "", port, KEEPALIVE_S, clean_start=True, properties=limits)
    return client


def _subscriptions(agent_id: str) -> list[tuple[str, SubscribeOptions]]:
    others_only = SubscribeOptions(noLocal=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
    return [(topic.of(agent_id), others_only) for topic in (Topic.COMMAND, Topic.STATE, Topic.STATUS)]


def _refusal(reason: ReasonCode) -> str:
    return _REFUSALS.get(str(reason), f"the broker refused the connection ({reason})")


def _cause(error: BaseException | None) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); check the host name and mqtt_ca_file"
    return f"cannot connect ({getattr(error, 'strerror', None) or error}); check the address, and that the broker runs"
