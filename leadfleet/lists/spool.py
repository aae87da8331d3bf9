"""Keeps chunks of bytes on disk, so that a long list takes no more memory than a short one."""

import os
import tempfile
import weakref
from collections.abc import Iterator


class Spool:
    """Acts as an append-only list of byte strings, for one reader at a time."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - closed with this object
        self._sizes: list[int] = []
        weakref.finalize(self, self._file.close)

    def append(self, chunk: bytes) -> None:
        self._file.seek(0, os.SEEK_END)
        self._sizes.append(self._file.write(chunk))

    def __len__(self) -> int:
        return len(self._sizes)

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return map(self._file.read, self._sizes)
