"""Defines `lf_edit_key`, by which a person's edit to an exported row is detected later."""

import re
import zlib
from datetime import datetime
from typing import NamedTuple, Self

from leadfleet.records.entry import Entry

_WRITTEN = re.compile(r"(\w+)-([0-9a-f]{8})([0-9a-f]{4})")


class EditKey(NamedTuple):
    """Records what an exported row said of a company, in a form short enough for one cell."""

    segment: str  # as it was exported; empty for none
    decision: str  # a checksum of the domain, and of when a person last decided it
    comment: str  # a checksum too

    @classmethod
    def of(cls, entry: Entry) -> Self:
        """Return the key to export for an entry."""
        decision = decision_checksum(entry.domain, entry.decided_at)
        comment = comment_checksum(entry.override.comment if entry.override else "")
        return cls(entry.final_segment or "", decision, comment)

    @classmethod
    def undecided(cls, domain: str, segment: str) -> Self:
        """Return the key of a row with that segment, which nobody had decided."""
        return cls(segment, decision_checksum(domain, None), comment_checksum(""))

    @classmethod
    def read(cls, text: str) -> Self | None:
        """Parse a key from a cell, or return None if the cell holds none."""
        found = _WRITTEN.fullmatch(text.strip().lower())
        return cls(found[1].replace("none", ""), found[2], found[3]) if found else None

    def __str__(self) -> str:
        # It starts with a word, so that no spreadsheet takes it for a number.
        return f"{self.segment or 'none'}-{self.decision}{self.comment}"


def decision_checksum(domain: str, decided_at: datetime | None) -> str:
    """Return a checksum that changes whenever a person decides the domain again."""
    return _checksum(f"{domain} {decided_at and decided_at.timestamp()}")


def comment_checksum(comment: str) -> str:
    return _checksum(comment)[:4]


def _checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"
