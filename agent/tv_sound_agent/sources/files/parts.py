"""Finds the parts of a file that was joined with `cat`. A decoder would stop after the first, and not say so."""

import io
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

# The first bytes of a file of each format. Each is too long to turn up in compressed sound by chance.
_STARTS = (
    rb"fLaC[\0\x80]\0\0\x22",
    rb"OggS\0\x02\0{8}",
    rb"\0\0\0.ftyp",
    rb"\x1a\x45\xdf\xa3.{1,8}\x42\x86\x81",
)
_LONGEST_START_BYTES = 16
# An Ogg file with several tracks starts each with such a page, all within this distance.
_SHORTEST_PART_BYTES = 256
_SCAN_BYTES = 1 << 18
# WAV and AIFF state their size after these four bytes.
_BYTE_ORDERS: dict[bytes, Any] = {b"RIFF": "little", b"FORM": "big"}
# Room for a tag that a program has added after the stated end.
TAG_BYTES = 4096


class Part(io.RawIOBase):
    """A range of an open file's bytes, as a file of its own."""

    def __init__(self, descriptor: int, span: range) -> None:
        self.descriptor, self.span = descriptor, span
        self.is_whole = len(span) == os.fstat(descriptor).st_size
        self._position = 0

    def read_at(self, position: int, size: int) -> bytes:
        """Read without moving."""
        wanted = self.span[position : position + size]
        return os.pread(self.descriptor, len(wanted), wanted.start)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Move to a position in the part."""
        self._position = max(0, offset + (0, self._position, len(self.span))[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        """Read on, up to the part's end."""
        content = self.read_at(self._position, len(buffer))
        buffer[: len(content)] = content
        self._position += len(content)
        return len(content)


def parts_of(descriptor: int) -> list[Part]:
    """Return the parts of a file; usually there is one."""
    size, head = os.fstat(descriptor).st_size, os.pread(descriptor, _LONGEST_START_BYTES, 0)
    starts = [0]
    if head[:4] in _BYTE_ORDERS:
        starts += _starts_by_size(descriptor, head)
    elif pattern := next((each for each in _STARTS if re.match(each, head, re.DOTALL)), None):
        for start in _starts_by_pattern(descriptor, size, pattern):
            if start - starts[-1] > _SHORTEST_PART_BYTES:
                starts.append(start)
    return [Part(descriptor, range(start, end)) for start, end in pairwise([*starts, size])]


def _starts_by_size(descriptor: int, head: bytes) -> Iterator[int]:
    magic, start = head[:4], 0
    while True:
        start += 8 + int.from_bytes(os.pread(descriptor, 4, start + 4), _BYTE_ORDERS[magic])
        following = os.pread(descriptor, TAG_BYTES, start)
        if not (found := re.search(magic + rb".{4}(WAVE|AIF[FC])", following, re.DOTALL)):
            return
        start += found.start()
        yield start


def _starts_by_pattern(descriptor: int, size: int, pattern: bytes) -> Iterator[int]:
    for offset in range(0, size, _SCAN_BYTES):
        content = os.pread(descriptor, _SCAN_BYTES + _LONGEST_START_BYTES, offset)
        yield from (offset + found.start() for found in re.finditer(pattern, content, re.DOTALL))
