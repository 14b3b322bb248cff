"""A Wyoming satellite, and Wyoming speech services that stand in for the user's own."""

import threading
import time
from queue import Queue

from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import read_event, write_event
from wyoming.info import AsrModel, AsrProgram, Attribution, Info, Satellite, TtsProgram, TtsVoice
from wyoming.ping import Pong
from wyoming.pipeline import PipelineStage, RunPipeline
from wyoming.wake import Detection

from .server import Device

TRANSCRIPT = "what time is it"
REQUEST = bytes(range(256)) * 40
"""What a satellite streams after its wake word: 320 ms of samples, too short for Home Assistant to cut it off."""
_PCM = {"rate": 16000, "width": 2, "channels": 1}


def _about(name):
    return {"name": name, "attribution": Attribution("", ""), "installed": True, "description": name, "version": "1"}


class SpeechServices(Device):
    """Speech to text that keeps what it was sent, and text to speech that always says `reply`."""

    def __init__(self):
        super().__init__()
        self.requests = []
        self.first_audio_at = None
        self.reply = bytes(3200)

    def serve(self, reader, writer):
        audio = b""
        while event := read_event(reader):
            replies = []
            if event.type == "describe":
                asr = AsrProgram(**_about("Whisper"), models=[AsrModel(**_about("model"), languages=["en"])])
                tts = TtsProgram(**_about("Piper"), voices=[TtsVoice(**_about("voice"), languages=["en"])])
                replies = [Info(asr=[asr], tts=[tts])]
            elif event.type == "audio-chunk":
                if not audio:
                    self.first_audio_at = time.time()
                audio += event.payload
            elif event.type == "audio-stop":
                self.requests.append(audio)
                replies = [Transcript(TRANSCRIPT)]
            elif event.type == "synthesize":
                replies = [AudioStart(**_PCM), AudioChunk(**_PCM, audio=self.reply), AudioStop()]
            for reply in replies:
                write_event(reply.event(), writer)


class WyomingSatellite(Device):
    """Detects its wake word on the device. It ignores `pause-satellite`, so any refusal is Home Assistant's."""

    def __init__(self):
        super().__init__()
        self.running = False
        self._outcomes, self._sending = Queue(), threading.Lock()

    def wake(self):
        """Report the wake word and stream a request."""
        run = RunPipeline(start_stage=PipelineStage.ASR, end_stage=PipelineStage.ASR)
        self._send(self._pipeline, Detection("okay_nabu"), run, AudioChunk(**_PCM, audio=REQUEST), AudioStop())

    def outcome(self, timeout_s=30):
        """Return the transcript or the error code that ended the next run, or raise `queue.Empty`."""
        return self._outcomes.get(timeout=timeout_s)

    def serve(self, reader, writer):
        while event := read_event(reader):
            if event.type == "describe":
                self._send(writer, Info(satellite=Satellite(**_about("Shelf satellite"), area="Living Room")))
            elif event.type == "ping":
                self._send(writer, Pong())
            elif event.type in ("run-satellite", "pause-satellite"):
                self._pipeline, self.running = writer, event.type == "run-satellite"
            elif event.type in ("transcript", "error"):
                self._outcomes.put(event.data.get("code") or event.data["text"])

    def _send(self, writer, *messages):
        with self._sending:
            for message in messages:
                write_event(message.event(), writer)
