"""Two calls to the C library that keep the agent small. They do nothing except on Linux."""

import ctypes
import mmap
import sys

import numpy as np
from numpy.typing import NDArray

# From glibc's malloc.h.
_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """Have all threads use one heap, since they take turns anyway. A heap for each costs over 1 MB a microphone."""
    if sys.platform == "linux":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def free_pages(unused: NDArray[np.uint8]) -> None:
    """Give the whole pages within some bytes back to the system. They stay readable, as zeros."""
    if sys.platform == "linux":
        pages = unused[-unused.ctypes.data % mmap.PAGESIZE :]
        size = len(pages) - len(pages) % mmap.PAGESIZE
        ctypes.CDLL(None).madvise(ctypes.c_void_p(pages.ctypes.data), ctypes.c_size_t(size), mmap.MADV_DONTNEED)
