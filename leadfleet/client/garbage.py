"""Makes garbage collection rarer while a call goes through a long list."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_THRESHOLD = 50_000  # more objects than a batch of notes has
_lock = threading.Lock()


@contextmanager
def rare_collections() -> Iterator[None]:
    """Raise the collector's threshold meanwhile, unless it is off or as high already.

    At Python's default, each batch of notes lives long enough to set off full collections of the
    caller's heap, which took half of an export's time. Of calls that overlap, only the first
    changes the threshold, and it puts the old one back.
    """
    with _lock:
        before = gc.get_threshold()[0]
        is_raised_here = 0 < before < _THRESHOLD
        if is_raised_here:
            gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        if is_raised_here:
            gc.set_threshold(before)
