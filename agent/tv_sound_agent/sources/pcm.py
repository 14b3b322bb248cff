"""Uncompressed samples of unknown length: a pipe, or a WAV file whose header was never finished."""

import io
import struct
from dataclasses import dataclass

import numpy as np

from ..blocks import Samples
from ..errors import InputError

WAV_MAGIC = b"RIFF"
LONGEST_HEADER = 1 << 16
_EXTENSIBLE = 0xFFFE
# libsndfile's name for each of WAV's format tags and sample sizes.
SUBTYPES = {(1, 1): "PCM_U8", (1, 2): "PCM_16", (1, 3): "PCM_24", (1, 4): "PCM_32", (3, 4): "FLOAT", (3, 8): "DOUBLE"}


@dataclass(frozen=True)
class Format:
    """Interleaved little-endian samples; `encoding` is WAV's format tag."""

    rate: int
    channels: int
    sample_bytes: int = 2
    encoding: int = 1

    @property
    def frame_bytes(self) -> int:
        """The size of one sample of every channel."""
        return self.channels * self.sample_bytes

    def decode(self, frames: bytes | memoryview) -> Samples:
        """Return the samples in a whole number of frames."""
        subtype = SUBTYPES[self.encoding, self.sample_bytes]
        if subtype == "PCM_16":
            return np.frombuffer(frames, "<i2").reshape(-1, self.channels)
        import soundfile

        with soundfile.SoundFile(io.BytesIO(frames), "r", self.rate, self.channels, subtype, "LITTLE", "RAW") as raw:
            samples: Samples = raw.read(dtype="float32", always_2d=True)
        return samples


def find_wav_header(content: bytes | bytearray) -> int | None:
    """Return where a WAV header starts among samples. Its twelve fixed bytes do not turn up by chance."""
    start = content.find(b"WAVEfmt ") - 8
    return start if start >= 0 and content.startswith(WAV_MAGIC, start) else None


def parse_wav_header(head: bytes | bytearray) -> tuple[Format, int] | None:
    """Return the format and where the samples start, or `None` if the header goes on beyond these bytes."""
    position, found = 12, None
    while position + 8 <= len(head):
        name, size = struct.unpack_from("<4sI", head, position)
        position += 8
        if name == b"data":
            if found is None or (found.encoding, found.sample_bytes) not in SUBTYPES or not found.channels:
                raise InputError("its WAV header does not describe PCM or floating-point samples")
            return found, position
        if name == b"fmt " and len(chunk := head[position : position + size]) >= 16:
            encoding, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunk)
            if encoding == _EXTENSIBLE:
                encoding = int.from_bytes(chunk[24:26], "little")
            found = Format(rate, channels, bits // 8, encoding)
        position += size + size % 2
    if len(head) >= LONGEST_HEADER:
        raise InputError("its WAV header does not end")
    return None
