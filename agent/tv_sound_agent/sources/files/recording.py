"""Reads sound files of any usual format, also joined or unfinished ones, and reports those that are damaged."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import soundfile

from ... import boards
from ...blocks import Block, Samples
from ...errors import InputError
from .. import ffmpeg, pcm
from ..block_maker import BlockMaker
from .parts import TAG_BYTES, Part, parts_of

# Recorders that cannot seek back write a length of about 2 or 4 GiB, or of 2**63 samples in FLAC.
_UNKNOWN_BYTES, _UNKNOWN_FRAMES = 0x7FFF0000, 1 << 62
_PROMISED_BYTES = re.compile(r"(?:data|SSND|riff) : (\d+) \(should be (\d+)\)")
# The tag in an MP3's first frame: flags that announce both counts, the count of frames, the count of bytes.
_MP3_LENGTH = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
# An ID3v1 tag has 128 bytes, and a frame of MP3 up to 1,441.
_MP3_SLACK_BYTES = 2048
# Of all channels together, in one read. More would take memory, and be no faster.
_BLOCK_SAMPLES = 160_000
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
        self.seconds, self.channels = 0.0, 0
        try:
            with Path(self._path).open("rb", buffering=0) as file:
                if not file.seekable():
                    raise InputError("it is a pipe, not a file; save the sound first, or use run --input -")
                for part in parts_of(file.fileno()):
                    yield from self._check(_decode(part, self._path))
            if not self.seconds:
                raise InputError("it is empty: there is a header, but no sound")
        except OSError as error:
            raise InputError(f"{self._path}: {error.strerror}") from error
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self._path}: {_TRUNCATED} ({error.error_string})") from error
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from error

    def _check(self, decoded: _Decoded) -> Iterator[Block]:
        maker, earlier_s, frames = None, self.seconds, 0
        for rate, samples in decoded:
            if self.channels not in (0, samples.shape[1]):
                raise InputError(
                    "it is joined from recordings with different numbers of channels; give them one by one"
                )
            maker = maker or BlockMaker(rate, samples.shape[1], self._board)
            frames += len(samples)
            self.seconds, self.channels = earlier_s + frames / rate, samples.shape[1]
            yield maker.make(samples)


def _decode(part: Part, path: str) -> _Decoded:
    if not (head := part.read_at(0, pcm.LONGEST_HEADER)):
        raise InputError("it is empty")
    try:
        # It reads a descriptor faster than a Python object, and closes the one that it is given.
        sound = soundfile.SoundFile(os.dup(part.descriptor) if part.is_whole else part)
    except soundfile.LibsndfileError:
        yield from _through_ffmpeg(path, part, strict=True)
        return
    with sound:
        if sound.format == "MP3" and not _mp3_states_its_length(part, head):
            # libsndfile would stop early. ffmpeg takes the tags between joined MP3s for damage, and reads past them.
            yield from _through_ffmpeg(path, part, strict=False)
        elif sound.frames > _UNKNOWN_FRAMES:
            yield from _through_ffmpeg(path, part, strict=True)
        elif sound.format in ("WAV", "WAVEX") and _wav_goes_on(part, head, sound):
            yield from _wav_to_its_end(part, head)
        else:
            yield from _decode_checked(sound)


def _mp3_states_its_length(part: Part, head: bytes) -> bool:
    # An ID3v2 tag gives its size in four bytes of seven bits.
    start = 10 + sum(byte << 7 * (3 - n) for n, byte in enumerate(head[6:10])) if head.startswith(b"ID3") else 0
    stated = _MP3_LENGTH.search(part.read_at(start, _MP3_SLACK_BYTES))
    return stated is not None and len(part.span) < start + int.from_bytes(stated[1]) + _MP3_SLACK_BYTES


def _wav_goes_on(part: Part, head: bytes, sound: soundfile.SoundFile) -> bool:
    """Return whether samples follow the stated end, as when a recorder was killed or went past WAV's 4 GiB."""
    if sound.subtype not in pcm.SUBTYPES.values() or not head.startswith(pcm.WAV_MAGIC):
        return False
    stated_end = 8 + int.from_bytes(head[4:8], "little")
    unstated_bytes = len(part.span) - stated_end
    tagged = re.match(rb"\0?(?:ID3|id3 |LIST)", part.read_at(stated_end, 5))
    return not sound.frames or (unstated_bytes > TAG_BYTES and not tagged)


def _wav_to_its_end(part: Part, head: bytes) -> _Decoded:
    if header := pcm.parse_wav_header(head):
        wav_format, start = header
        part.seek(start)
        size = _block_length(wav_format.rate, wav_format.channels) * wav_format.frame_bytes
        while len(frames := part.read(size) or b"") >= wav_format.frame_bytes:
            yield wav_format.rate, wav_format.decode(frames[: len(frames) - len(frames) % wav_format.frame_bytes])


def _block_length(rate: int, channels: int) -> int:
    """Return whole seconds, which need no copy to be regrouped."""
    return rate * max(1, _BLOCK_SAMPLES // (rate * channels))


def _blocks(sound: soundfile.SoundFile) -> _Decoded:
    # NumPy scales 16-bit samples four times as fast as libsndfile does.
    dtype = "int16" if sound.subtype == "PCM_16" else "float32"
    length = _block_length(sound.samplerate, sound.channels)
    while len(samples := sound.read(length, dtype, always_2d=True)):
        yield sound.samplerate, samples


def _decode_checked(sound: soundfile.SoundFile) -> _Decoded:
    # libsndfile reads a cut file without complaint, and notes it only in its log.
    log = sound.extra_info
    cut = any(int(present) < int(promised) < _UNKNOWN_BYTES for promised, present in _PROMISED_BYTES.findall(log))
    if cut or "lacks an end-of-stream bit" in log:
        raise InputError(f"{_TRUNCATED}: it breaks off after {sound.frames / sound.samplerate:.1f} s")
    yield from _blocks(sound)
    if sound.tell() < sound.frames:
        raise InputError(f"{_TRUNCATED}: it breaks off after {sound.tell() / sound.samplerate:.1f} s")


def _through_ffmpeg(path: str, part: Part, *, strict: bool) -> _Decoded:
    try:
        child = ffmpeg.decode_file(path, part.span, strict=strict)
    except InputError as error:
        raise InputError(f"it is not a plain WAV, FLAC, Ogg or MP3 file; if it is audio, {error}") from error
    with closing(child):
        try:
            with soundfile.SoundFile(os.dup(child.output)) as sound:
                for block in _blocks(sound):
                    child.read_errors()
                    yield block
        except soundfile.LibsndfileError:
            if child.succeeded():
                raise
        if not child.succeeded():
            raise InputError(f"it is not audio, or {_TRUNCATED} (ffmpeg: {ffmpeg.reason(child.read_errors())})")
