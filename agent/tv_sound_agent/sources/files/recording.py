"""Sound files as people bring them."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import soundfile

from ... import boards
from ...errors import InputError
from .. import ffmpeg, pcm
from ..convert import Block, Converter, Samples

_BLOCK_VALUES = 1 << 17
# Recorders that cannot seek back write a length of about 2 or 4 GiB, or of 2**63 samples in FLAC.
_UNKNOWN_BYTES, _UNKNOWN_FRAMES = 0x7FFF0000, 1 << 62
_PROMISED_BYTES = re.compile(r"(?:data|SSND|riff) : (\d+) \(should be (\d+)\)")
_TRUNCATED = "it is truncated or damaged"

_Decoded = Iterator[tuple[int, Samples]]
"""Blocks of samples, each with the sample rate."""


class Recording:
    """A file to iterate over, block by block. `seconds` and `channels` describe what has been read."""

    def __init__(self, path: str, board: str = boards.AUTO) -> None:
        self._path, self._board = path, board
        self.seconds = 0.0
        self.channels = 0

    def __iter__(self) -> Generator[Block]:
        try:
            with Path(self._path).open("rb", buffering=0) as file:
                yield from self._convert(_decode(file, self._path))
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from error
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self._path}: {_TRUNCATED} ({error.error_string})") from error
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from error

    def _convert(self, decoded: _Decoded) -> Iterator[Block]:
        converter, frames = None, 0
        for rate, samples in decoded:
            converter = converter or Converter(rate, samples.shape[1], self._board)
            frames += len(samples)
            self.seconds, self.channels = frames / rate, samples.shape[1]
            yield converter.convert(samples)
        if converter is None:
            raise InputError("it is empty: there is a header, but no sound")
        yield converter.convert(samples[:0], last=True)


def _decode(file: BinaryIO, path: str) -> _Decoded:
    if not file.seekable():
        raise InputError("it is a pipe, not a file; save the sound first, or use run --input -")
    if not (head := os.pread(file.fileno(), pcm.LONGEST_HEADER, 0)):
        raise InputError("it is empty")
    try:
        # libsndfile closes the descriptor when it fails, whatever it is told.
        sound = soundfile.SoundFile(os.dup(file.fileno()))
    except soundfile.LibsndfileError:
        yield from _through_ffmpeg(path)
        return
    with sound:
        # Without a Xing or Info tag libsndfile guesses an MP3's length, and stops there.
        if sound.frames > _UNKNOWN_FRAMES or (sound.format == "MP3" and not re.search(b"Xing|Info", head)):
            yield from _through_ffmpeg(path)
        elif not sound.frames and head.startswith(pcm.WAV_MAGIC) and (header := pcm.parse_wav_header(head)):
            yield from _without_length(file, *header)
        else:
            yield from _whole(sound)


def _blocks(sound: soundfile.SoundFile) -> _Decoded:
    # NumPy scales 16-bit samples four times as fast as libsndfile does.
    dtype = "int16" if sound.subtype == "PCM_16" else "float32"
    while len(samples := sound.read(_BLOCK_VALUES // sound.channels, dtype, always_2d=True)):
        yield sound.samplerate, samples


def _whole(sound: soundfile.SoundFile) -> _Decoded:
    # libsndfile reads a cut file without complaint, and tells of it only in its log.
    log = sound.extra_info
    cut = any(int(present) < int(promised) < _UNKNOWN_BYTES for promised, present in _PROMISED_BYTES.findall(log))
    if cut or "lacks an end-of-stream bit" in log:
        raise InputError(f"{_TRUNCATED}: it breaks off after {sound.frames / sound.samplerate:.1f} s")
    yield from _blocks(sound)
    if sound.tell() < sound.frames:
        raise InputError(f"{_TRUNCATED}: it breaks off after {sound.tell() / sound.samplerate:.1f} s")


def _without_length(file: BinaryIO, layout: pcm.Format, start: int) -> _Decoded:
    file.seek(start)
    while len(frames := file.read(_BLOCK_VALUES // layout.channels * layout.frame_bytes)) >= layout.frame_bytes:
        yield layout.rate, layout.decode(frames[: len(frames) - len(frames) % layout.frame_bytes])


def _through_ffmpeg(path: str) -> _Decoded:
    try:
        child = ffmpeg.decode_file(path)
    except InputError as error:
        raise InputError(f"it is not a plain WAV, FLAC, Ogg or MP3 file; if it is audio, {error}") from error
    with closing(child):
        try:
            with soundfile.SoundFile(os.dup(child.output)) as sound:
                for block in _blocks(sound):
                    child.last_error()
                    yield block
        except soundfile.LibsndfileError:
            if child.succeeded():
                raise
        if not child.succeeded():
            raise InputError(f"it is not audio, or {_TRUNCATED} (ffmpeg: {ffmpeg.reason(child.last_error())})")
