"""Voice satellites on ESPHome's native API, with the names and habits of their makers' firmware."""

import threading

from aioesphomeapi import VoiceAssistantFeature
from aioesphomeapi import api_pb2 as api
from aioesphomeapi.core import MESSAGE_TYPE_TO_PROTO

from .server import Device
from .wyoming import REQUEST

WAKE_WORDS = {"okay_nabu": "Okay Nabu", "hey_jarvis": "Hey Jarvis"}
_NUMBERS = {kind: number for number, kind in MESSAGE_TYPE_TO_PROTO.items()}
_FEATURES = VoiceAssistantFeature.VOICE_ASSISTANT | VoiceAssistantFeature.API_AUDIO | VoiceAssistantFeature.ANNOUNCE


class VoicePE(Device):
    """Keeps its wake words, even none, and its switches in flash memory, so a restart changes neither."""

    NAME, PROJECT, MUTE = "Home Assistant Voice", "Nabu Casa.Home Assistant Voice PE", "Mute"

    def __init__(self):
        super().__init__()
        self.wake_words = ["okay_nabu"]
        self.switches = {self.MUTE: False, "Wake sound": True}
        self._sending = threading.Lock()

    def hear(self, wake_word):
        """Start a request if that wake word is active, and the microphones are on."""
        if wake_word in self.wake_words and not self.switches[self.MUTE]:
            self._send(self._pipeline, api.VoiceAssistantRequest(start=True, wake_word_phrase=WAKE_WORDS[wake_word]))

    def serve(self, reader, writer):
        while reader.read(1):
            size, number = _read_varint(reader), _read_varint(reader)
            message = MESSAGE_TYPE_TO_PROTO[number].FromString(reader.read(size))
            if isinstance(message, api.SubscribeVoiceAssistantRequest):
                self._pipeline = writer
            self._send(writer, *self._replies(message))

    def _replies(self, message):
        match message:
            case api.HelloRequest():
                yield api.HelloResponse(api_version_major=1, api_version_minor=10, name="voice")
            case api.DeviceInfoRequest():
                yield api.DeviceInfoResponse(
                    name="voice",
                    friendly_name=self.NAME,
                    project_name=self.PROJECT,
                    suggested_area="Living Room",
                    mac_address="02:00:00:00:00:01",
                    esphome_version="2026.9.0",
                    voice_assistant_feature_flags=_FEATURES,
                )
            case api.ListEntitiesRequest():
                for key, name in enumerate(self.switches):
                    object_id = name.lower().replace(" ", "_")
                    yield api.ListEntitiesSwitchResponse(
                        key=key, name=name, object_id=object_id, entity_category=api.ENTITY_CATEGORY_CONFIG
                    )
                yield api.ListEntitiesDoneResponse()
            case api.SubscribeStatesRequest():
                yield from (api.SwitchStateResponse(key=key, state=on) for key, on in enumerate(self.switches.values()))
            case api.SwitchCommandRequest(key=key, state=on):
                self.switches[list(self.switches)[key]] = on
                yield api.SwitchStateResponse(key=key, state=on)
            case api.PingRequest():
                yield api.PingResponse()
            case api.DisconnectRequest():
                yield api.DisconnectResponse()
            case api.VoiceAssistantConfigurationRequest():
                known = [{"id": key, "wake_word": phrase} for key, phrase in WAKE_WORDS.items()]
                yield api.VoiceAssistantConfigurationResponse(
                    available_wake_words=known, active_wake_words=self.wake_words, max_active_wake_words=1
                )
            case api.VoiceAssistantSetConfiguration():
                self.wake_words = sorted(message.active_wake_words)
            case api.VoiceAssistantResponse():
                yield api.VoiceAssistantAudio(data=REQUEST)
                yield api.VoiceAssistantAudio(end=True)
            case api.VoiceAssistantEventResponse(event_type=api.VOICE_ASSISTANT_RUN_END):
                yield api.VoiceAssistantAnnounceFinished(success=True)

    def _send(self, writer, *messages):
        with self._sending:
            for message in messages:
                writer.write(b"\0" + _varint(message.ByteSize()) + _varint(_NUMBERS[type(message)]))
                writer.write(message.SerializeToString())
            writer.flush()


class Satellite1(VoicePE):
    NAME, PROJECT, MUTE = "Satellite1", "FutureProofHomes.Satellite1", "Mute Microphones"


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + _varint(number // 128)


def _read_varint(reader):
    (byte,) = reader.read(1)
    return byte if byte < 128 else byte - 128 + 128 * _read_varint(reader)
