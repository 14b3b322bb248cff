"""Google's YAMNet: finding or downloading the file, and reading its inner tensors."""

import hashlib
import os
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import ModelError
from ..features import FFT_SIZE, Floats, Second, mel_filters, stft
from ..storage import write_atomically
from .network import LOADING, Graph

VARIABLE = "TV_SOUND_YAMNET"
URL = (
    "https://storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/"
    "audio_classification/android/lite-model_yamnet_classification_tflite_1.tflite"
)
SHA256 = "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"
SIZE_BYTES = 4_126_810
PATCH, EMBEDDING, LOGITS = 27, 115, 118
"""Indices of tensors. The file's own output rounds most Television scores to zero, so the logits are read."""
TELEVISION_AND_RADIO = slice(518, 520)
_FIRST_OPERATOR, _LAST_OPERATOR = 13, 44
_INPUTS_AT, _OUTPUTS_FIELD_AT, _OPERATORS_FIELD_AT = 3_839_124, 3_836_216, 3_836_212
"""Byte offsets in the file."""
_WINDOW = 15_600
_LEVEL_DBFS = -28.0
"""YAMNet's answers vary with level, and a microphone's gain says nothing about the room."""
_TIMEOUT_S = 10
HOW_TO_GET = f"To use it, download {URL} and set {VARIABLE} to that file's path."


class AbsentError(ModelError):
    """YAMNet is switched off or could not be downloaded."""


def locate() -> Path:
    """Return the path of YAMNet, after one download if the user chose none."""
    chosen = os.environ.get(VARIABLE, "").strip()
    if chosen.lower() == "none":
        raise AbsentError(f"YAMNet is switched off by {VARIABLE}=none. {HOW_TO_GET}")
    if chosen:
        return Path(chosen).expanduser()
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tv-sound-agent" / "yamnet.tflite"
    if fault := _fetch(URL, path):
        raise AbsentError(f"YAMNet could not be downloaded ({fault}). {HOW_TO_GET}")
    return path


def _is_genuine(content: bytes | bytearray) -> bool:
    return hashlib.sha256(content).hexdigest() == SHA256


@cache
def _fetch(url: str, path: Path) -> str | None:
    """See that the file is there and whole, or return what went wrong. It is tried once a process."""
    try:
        if path.exists() and _is_genuine(path.read_bytes()):
            return None
        return _download(url, path)
    except OSError as error:
        return str(error)


def _download(url: str, path: Path) -> str | None:
    from http.client import HTTPException  # These take memory that only the first start needs.
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=_TIMEOUT_S) as response:
            content = response.read(SIZE_BYTES + 1)
    except HTTPException as error:
        return repr(error)
    if not _is_genuine(content):
        return "its SHA-256 is not the expected one"
    write_atomically(path, content)
    return None


def _cut(path: Path) -> bytes:
    """Return the graph from its log-mel patch to the embedding and logits. Its spectrogram is slower than NumPy's."""
    try:
        with path.open("rb") as file:
            content = bytearray(file.read(SIZE_BYTES + 1))
    except OSError as error:
        raise ModelError(f"{VARIABLE}: cannot read {path}: {error.strerror}. {HOW_TO_GET}") from error
    if not _is_genuine(content):
        raise ModelError(f"{VARIABLE}: {path} is not the expected YAMNet file. {HOW_TO_GET}")
    # The checksum fixes every offset in the FlatBuffer. A vector is its length, then its items.
    struct.pack_into("<i", content, _INPUTS_AT + 4, PATCH)
    content += bytes(-len(content) % 4)
    struct.pack_into("<I", content, _OUTPUTS_FIELD_AT, len(content) - _OUTPUTS_FIELD_AT)
    content += struct.pack("<Iii", 2, EMBEDDING, LOGITS)
    (distance,) = struct.unpack_from("<I", content, _OPERATORS_FIELD_AT)
    distance += 4 * _FIRST_OPERATOR
    struct.pack_into("<I", content, _OPERATORS_FIELD_AT, distance)
    struct.pack_into("<I", content, _OPERATORS_FIELD_AT + distance, _LAST_OPERATOR + 1 - _FIRST_OPERATOR)
    return bytes(content)


def patch(second: Second) -> Floats:
    """Return YAMNet's (96, 64) log-mel patch for the end of a second, at a fixed level."""
    magnitudes = np.abs(stft(second.samples[0, -_WINDOW:], 400, 160))
    scale = FFT_SIZE**0.5 * 10 ** ((_LEVEL_DBFS - second.level_dbfs) / 20)
    return np.asarray(np.log(magnitudes @ mel_filters(64, 125, 7500) * scale + 0.001), np.float32)


@cache
def _load(path: Path) -> Graph:
    return Graph(_cut(path))


class YamnetOutput(NamedTuple):
    """What one pass gives."""

    embedding: Floats
    """(1024,)"""
    tv_logits: Floats
    """(2,), of Television and Radio."""


class Yamnet:
    """One pass a call. It keeps no state."""

    def __init__(self, path: Path) -> None:
        with LOADING:
            self._graph = _load(path)
        self._quantisations = [tensor["quantization"] for tensor in self._graph.interpreter.get_output_details()]

    def run(self, second: Second) -> YamnetOutput:
        """Return the outputs for one second."""
        tensors = self._graph.run({PATCH: patch(second)[None]}, (EMBEDDING, LOGITS))
        embedding, logits = (
            (tensor.ravel().astype(np.float32) - zero) * scale
            for tensor, (scale, zero) in zip(tensors, self._quantisations, strict=True)
        )
        return YamnetOutput(embedding, logits[TELEVISION_AND_RADIO])
