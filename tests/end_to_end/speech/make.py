"""Makes the recordings in this folder from its two text files, with Piper's voices:

uv run --group fixtures python tests/end_to_end/speech/make.py
"""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice

FOLDER, RATE = Path(__file__).parent, 16000
VOICES = ("en_US/john/medium/en_US-john-medium", "en_US/ljspeech/medium/en_US-ljspeech-medium")
PAUSE_S = 0.4
"""Each comma of a command becomes a pause this long, which must not end the request."""


def load(name):
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", f"en/{name}.onnx{end}") for end in ("", ".json")))


def say(voice, text):
    """Return speech with no silence before or after it."""
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)])
    loud = np.flatnonzero(abs(speech) > 0.02)
    return soxr.resample(speech[loud[0] : loud[-1]], voice.config.sample_rate, RATE) * 0.1 / speech.std()


def write(name, phrases, gap_s):
    gap = np.zeros(int(gap_s * RATE))
    joined = np.concatenate([part for phrase in phrases for part in (gap, phrase)][1:])
    soundfile.write(FOLDER / f"{name}.ogg", joined, RATE, "OPUS", compression_level=0.9)


if __name__ == "__main__":
    voices = [load(name) for name in VOICES]
    dialogue, commands = ((FOLDER / f"{name}.txt").read_text().splitlines() for name in ("dialogue", "commands"))
    write("dialogue", [say(voices[n % 2], line) for n, line in enumerate(dialogue)], 0.2)
    for n, line in enumerate(commands):
        write(f"command-{n:02}", [say(voices[n % 2], part) for part in line.split(", ")], PAUSE_S)
