"""Tunes a process for hundreds of threads that mostly wait."""

import ctypes
import gc
import resource
import threading
import time
from contextlib import suppress

_FILES_PER_THREAD = 12
_M_ARENA_MAX = -8
# A busy worker soon needs the memory again, and then pays a page fault for each 4 KB of it.
_TRIM_EVERY_S = 10


def for_threads(count: int) -> None:
    """Raise the limit on open files, and tune malloc and the collector, for `count` threads."""
    _allow_open_files(count * _FILES_PER_THREAD + 256)
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        # glibc gives each thread a heap, which keeps the memory of its largest web page.
        libc.mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=_give_back_memory, args=(libc,), daemon=True).start()
    # The SDK's types make a full collection slow, and little here is freed by one.
    gc.set_threshold(20_000)


def _give_back_memory(libc: ctypes.CDLL) -> None:
    while True:
        time.sleep(_TRIM_EVERY_S)
        libc.malloc_trim(0)


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
