"""The connection to the broker. The only module that knows paho."""

import logging
import secrets
import socket
import ssl
import sys
import threading
from queue import Empty, SimpleQueue
from typing import Any
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from .. import contract
from ..config import Config, password_of
from ..contract import Answer, Command, ContractError, Topic, WakeOrigin
from ..errors import BrokerError, ConfigError
from ..faults import LastingFault
from .events import Event, Inbox, Signal
from .outbox import STALE_AFTER_S, Outbox

_LOGGER = logging.getLogger(__name__)
# A frozen link is noticed after two of these, and must be mended within 15 s.
KEEPALIVE_S = 5
RECONNECT_DELAYS_S = (1, 4)
_MOST_WAITING_EVENTS = 100
_TOPIC_BYTES = 256
_PROBE_PATIENCE_S = 8


class Link:
    """Stays connected on a thread of its own, and puts what arrives into the inbox."""

    def __init__(self, config: Config, agent_id: str, inbox: Inbox) -> None:
        self._url, self._id, self._inbox = config.mqtt, agent_id, inbox
        self._down = LastingFault("Connected to the broker again")
        self._bad_commands = LastingFault("Commands are valid again", settle_s=60)
        self._outbox, self._flushed = Outbox(), threading.Event()
        self._client = client = _client(config, password_of(config))
        client.will_set(Topic.STATUS.of(agent_id), contract.OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(*RECONNECT_DELAYS_S)
        client.on_socket_open = self._on_socket_open
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._down.report(f"{self._url}: {_cause(sys.exception())}; retrying")
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.on_unsubscribe = self._on_round_trip

    def start(self) -> None:
        """Start connecting. If the network thread ever dies, its exception goes to the inbox."""
        threading.excepthook = lambda death: self._inbox.put(RuntimeError(f"a thread died: {death.exc_value!r}"))
        self._client.loop_start()

    def publish(self, topic: Topic, payload: str) -> None:
        """Send now or never: at QoS 0 nothing waits for a reconnect, so nothing stale is sent after one."""
        if not self._client.is_connected():
            return
        if topic is Topic.ANSWER:
            self._send(topic, payload)
        elif self._outbox.add(topic, payload):
            self._flushed.clear()
            # paho has no public ping. Leaving a topic that we never joined is a round trip that nobody else sees.
            self._client.unsubscribe(Topic.ANSWER.of(self._id))

    def close(self) -> None:
        """Leave, and have the broker publish the will, which says `offline`."""
        if self._client.is_connected():
            self._flushed.wait(STALE_AFTER_S)
        self._client.disconnect(ReasonCode(PacketTypes.DISCONNECT, "Disconnect with will message"))
        self._client.loop_stop()

    def _send(self, topic: Topic, payload: str) -> None:
        self._client.publish(topic.of(self._id), payload, retain=topic in contract.RETAINED)

    def _on_round_trip(self, *_: object) -> None:
        if (messages := self._outbox.take()) is None:
            self._inbox.put(Signal.CONNECTED)
        for message in messages or []:
            self._send(*message)
        self._flushed.set()

    def _on_socket_open(self, _client: Client, _data: object, connection: Any) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _on_connect(self, client: Client, _data: object, _flags: object, reason: ReasonCode, _props: object) -> None:
        if reason.is_failure:
            self._down.report(f"{self._url}: {_refusal(reason)}; retrying")
            return
        if not self._down.active:
            _LOGGER.info("Connected to %s as %s", self._url, self._id)
        self._down.clear()
        self._outbox.take()
        others_only = SubscribeOptions(noLocal=True, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND)
        client.subscribe([(topic.of(self._id), others_only) for topic in (Topic.COMMAND, Topic.STATE, Topic.STATUS)])
        self._inbox.put(Signal.CONNECTED)

    def _on_disconnect(self, _client: Client, _data: object, _flags: object, reason: ReasonCode, _: object) -> None:
        if reason.is_failure and not self._down.active:
            self._down.report(f"{self._url}: the connection was lost ({reason}); retrying")

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        if message.retain or not message.payload or self._inbox.qsize() > _MOST_WAITING_EVENTS:
            return
        if event := self._event_of(message):
            self._inbox.put(event)

    def _event_of(self, message: MQTTMessage) -> Event | None:
        if message.topic == Topic.STATE.of(self._id):
            return Signal.FOREIGN_STATE
        if message.topic == Topic.STATUS.of(self._id):
            return Signal.FOREIGN_OFFLINE if message.payload == contract.OFFLINE.encode() else None
        try:
            command = contract.decode(Command, message.payload)
        except ContractError as error:
            self._bad_commands.report(f"Ignoring a command: {error}")
            return Signal.REFUSED_COMMAND
        self._bad_commands.clear()
        return command


def probe(config: Config, password: str | None, agent_id: str) -> None:
    """Log in and publish once, without disturbing a running agent. Raises `BrokerError`."""
    client = _client(config, password)
    outcomes: SimpleQueue[ReasonCode] = SimpleQueue()
    client.on_connect = lambda _client, _data, _flags, reason, _properties: outcomes.put(reason)
    client.on_publish = lambda _client, _data, _mid, reason, _properties: outcomes.put(reason)
    try:
        client.reconnect()
        client.loop_start()
        if (reason := outcomes.get(timeout=_PROBE_PATIENCE_S)).is_failure:
            raise BrokerError(f"{config.mqtt}: {_refusal(reason)}")
        client.publish(Topic.ANSWER.of(agent_id), contract.encode(Answer("probe", WakeOrigin.UNKNOWN)), qos=1)
        if outcomes.get(timeout=_PROBE_PATIENCE_S).is_failure:
            raise BrokerError(f"{config.mqtt}: this user may not publish to {contract.ROOT}/{agent_id}/; mend the ACL")
    except OSError as error:
        raise BrokerError(f"{config.mqtt}: {_cause(error)}") from error
    except Empty:
        raise BrokerError(f"{config.mqtt}: no MQTT answer; check the port, and use mqtts:// if it has TLS") from None
    finally:
        client.disconnect()
        client.loop_stop()


def _client(config: Config, password: str | None) -> Client:
    url = urlsplit(config.mqtt or "")
    # Unique to this process, so that two agents with one identity do not throw each other off the broker.
    client = Client(
        CallbackAPIVersion.VERSION2, f"tv-sound-{secrets.token_hex(6)}", protocol=MQTTProtocolVersion.MQTTv5
    )
    if password and not config.mqtt_username:
        raise ConfigError("a broker password is set, but no mqtt_username")
    client.username_pw_set(config.mqtt_username, password)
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
    limits.MaximumPacketSize = contract.MAX_PAYLOAD_BYTES + _TOPIC_BYTES
    port = url.port or (8883 if secure else 1883)
    client.connect_async(url.hostname or "", port, KEEPALIVE_S, clean_start=True, properties=limits)
    return client


def _refusal(reason: ReasonCode) -> str:
    if reason in ("Not authorized", "Bad user name or password"):
        return "the broker refused the login; check mqtt_username and the password"
    return f"the broker refused the connection ({reason}); it must speak MQTT 5"


def _cause(error: BaseException | None) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is not trusted ({error.verify_message}); check the host name and mqtt_ca_file"
    return f"cannot connect ({getattr(error, 'strerror', None) or error}); check the address, and that the broker runs"
