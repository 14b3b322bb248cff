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
from ..memory import free_pages
from ..storage import write_atomically
from .network import LOADING, Graph

VARIABLE = "TV_SOUND_YAMNET"
URL = (
    "https://storage.googleapis.com/download.tensorflow.org/models/tflite/task_library/"
    "audio_classification/android/lite-model_yamnet_classification_tflite_1.tflite"
)
SHA256 = "10c95ea3eb9a7bb4cb8bddf6feb023250381008177ac162ce169694d05c317de"
SIZE_BYTES = 4_126_810
PATCH, EMBEDDING = 27, 115
"""Indices of tensors."""
TELEVISION_AND_RADIO = slice(518, 520)
_CLASSES, _EMBEDDING_SIZE = 521, 1024
_FIRST_OPERATOR, _LAST_OPERATOR = 13, 43
_INPUT_AT, _OUTPUT_AT, _OPERATORS_FIELD_AT, _WEIGHTS_AT, _BIASES_AT = 3_839_128, 3_839_120, 3_836_212, 3652, 1556
"""Byte offsets in the file. The weights and biases are those of the last layer."""
_BIAS_SCALE, _LOGIT_STEP = 0.00061049, 0.34717748
"""Of that layer's quantisation."""
_LARGE_WEIGHTS = {_WEIGHTS_AT: 533_504, 541_304: 1 << 20, 1_607_344: 1 << 19, 3_494_912: 1 << 17}
_LARGE_WEIGHTS |= {2_140_392 + layer * 270_904: 1 << 18 for layer in range(5)}
"""The offset and size of the weights of nine layers. What lies between them, such as shapes, has to stay."""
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


def _read(path: Path) -> bytearray:
    try:
        with path.open("rb") as file:
            content = bytearray(file.read(SIZE_BYTES + 1))
    except OSError as error:
        raise ModelError(f"{VARIABLE}: cannot read {path}: {error.strerror}. {HOW_TO_GET}") from error
    if not _is_genuine(content):
        raise ModelError(f"{VARIABLE}: {path} is not the expected YAMNet file. {HOW_TO_GET}")
    return content


def _cut(content: bytearray) -> bytes:
    """Return the graph from its log-mel patch to the embedding.

    Its spectrogram is slower than NumPy's, and only two of its classes are needed.
    """
    # The checksum fixes every offset in the FlatBuffer. A vector is its length, then its items.
    struct.pack_into("<i", content, _INPUT_AT, PATCH)
    struct.pack_into("<i", content, _OUTPUT_AT, EMBEDDING)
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
def _load(path: Path) -> tuple[Graph, Floats, Floats]:
    """Return the cut graph, and the integer weights and biases of Television and Radio."""
    content = _cut(_read(path))
    weights = np.frombuffer(content, np.int8, _CLASSES * _EMBEDDING_SIZE, _WEIGHTS_AT).reshape(_CLASSES, -1)
    biases = np.frombuffer(content, "<i4", _CLASSES, _BIASES_AT)
    last_layer = weights[TELEVISION_AND_RADIO].astype(np.float32), biases[TELEVISION_AND_RADIO].astype(np.float32)
    return _lean_graph(content) or Graph(_cut(_read(path))), *last_layer


def _lean_graph(content: bytes) -> Graph | None:
    """Return the graph, and free the 3.5 MB of weights in `content`, of which XNNPACK has made a copy of its own.

    They then read as zeros. So the result is None if that changes the output, as it would without XNNPACK.
    """
    graph, probe = Graph(content), {PATCH: np.sin(np.arange(96 * 64, dtype=np.float32)).reshape(1, 96, 64)}
    (before,) = graph.run(probe, [EMBEDDING])
    for offset, size in _LARGE_WEIGHTS.items():
        free_pages(np.frombuffer(content, np.uint8, size, offset))
    return graph if np.array_equal(before, graph.run(probe, [EMBEDDING])[0]) else None


class YamnetOutput(NamedTuple):
    """What one pass gives."""

    embedding: Floats
    """(1024,)"""
    tv_logits: Floats
    """(2,), of Television and Radio. The file's own output would round most of their scores to zero."""


class Yamnet:
    """One pass a call. It keeps no state."""

    def __init__(self, path: Path) -> None:
        with LOADING:
            self._graph, self._weights, self._biases = _load(path)
        self._scale, self._zero = self._graph.interpreter.get_output_details()[0]["quantization"]

    def run(self, second: Second) -> YamnetOutput:
        """Return the outputs for one second."""
        (embedding,) = self._graph.run({PATCH: patch(second)[None]}, [EMBEDDING])
        steps = embedding.ravel().astype(np.float32) - self._zero
        logits = np.rint((self._weights.dot(steps) + self._biases) * (_BIAS_SCALE / _LOGIT_STEP)) * _LOGIT_STEP
        return YamnetOutput(steps * self._scale, logits)
