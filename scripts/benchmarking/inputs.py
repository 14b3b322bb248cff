"""A minute of each kind of sound, made from the bundled recordings, on which no model was trained."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
import soxr

from testbed import RECORDINGS

SECONDS, RATE = 60, 16_000
_PARTS = {"silence": (), "talk": ("talk", "talk", "talk"), "tv": ("tv", "tv_lesson")}
SOUNDS = tuple(_PARTS)
_ROOM_TONE_DBFS = -65


@cache
def minute(sound: str, channels: int, rate: int = RATE) -> Any:
    """Return 16-bit (samples, channels). Channels past two are delayed copies with noise of their own."""
    samples = np.random.default_rng(0).normal(0, 10 ** (_ROOM_TONE_DBFS / 20), (SECONDS * RATE, channels))
    if parts := _PARTS[sound]:
        pair = np.concatenate([soundfile.read(RECORDINGS / f"{part}.flac")[0] for part in parts])
        samples += np.column_stack([np.roll(pair[:, n % 2], n // 2) for n in range(channels)])
    return (soxr.resample(samples, RATE, rate) * 32767).astype(np.int16)


def wav(folder: Path, sound: str, channels: int, rate: int = RATE, seconds: int = SECONDS) -> Path:
    """Return a file with the minute, cut or repeated to a length."""
    path = folder / f"{sound}-{channels}-{rate}-{seconds}.wav"
    if not path.exists():
        with soundfile.SoundFile(path, "w", rate, channels, "PCM_16") as file:
            for start in range(0, seconds, SECONDS):
                file.write(minute(sound, channels, rate)[: (seconds - start) * rate])
    return path
