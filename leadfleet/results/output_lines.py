"""Makes other CSV files out of a run's CSV output, which is far quicker than reading its notes."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.records.codes import Segment
from leadfleet.results.selection import Selection, best_first
from leadfleet.results.writers import csv_line, csv_text

# In a quoted cell, a doubled quote ends one quoted part and starts the next.
_CELL = r'(?:(?:"[^"]*")+|[^,"]*)'


class OutputLines:
    """Reads a file that is just as it was written, with the columns of this ICP.

    Its lines stay bytes, and only the cells that are needed are picked out of them.
    """

    def __init__(self, path: Path, icp: Icp) -> None:
        self._path = path
        self._icp = icp

    def rescored(self, scores: Mapping[str, int]) -> Iterator[bytes]:
        """Yield every line, with the score that its domain has now and the tier for that."""
        for line, cells in self._lines((Segment.FIT, Segment.UNKNOWN)):
            if cells is None:
                yield line
                continue
            score = scores.get(cells["domain"].decode()) if cells["score"] else None
            tier = self._icp.tier(score, Segment(cells["segment"].decode()))
            before = line[: cells.start("score")]
            between = line[cells.end("score") : cells.start("tier")]
            after = line[cells.end("tier") :]
            yield b"".join((before, _as_a_cell(score), between, _as_a_cell(tier), after))

    def filtered(self, wanted: Selection) -> list[bytes] | None:
        """Return the header and the lines that pass a filter, the best first.

        Return None if one has no domain, since the file then does not tell its place.
        """
        lines = self._lines(tuple(wanted.segments or Segment))
        header, _ = next(lines)
        ranked = []
        for line, cells in lines:
            if cells is None:
                continue
            segment = Segment(cells["segment"].decode())
            score = int(cells["score"]) if cells["score"] else None
            if wanted.accepts(segment, score):
                if not cells["domain"]:
                    return None
                ranked.append((best_first(segment, score, cells["domain"].decode()), line))
        ranked.sort(key=lambda pair: pair[0])
        return [header, *(line for _, line in ranked)]

    def _lines(
        self, segments: tuple[Segment, ...]
    ) -> Iterator[tuple[bytes, re.Match[bytes] | None]]:
        """Yield each line, with its cells if it is in one of these segments."""
        # The lines that are worth parsing can be told by how their `lf_edit_key` starts.
        marks = [f",{segment}-".encode() for segment in segments]
        with self._path.open("rb", buffering=2**20) as stream:
            lines = _whole_lines(stream)
            header = next(lines)
            yield header, None
            pattern = _cells_pattern(self._icp, header)
            for line in lines:
                cells = pattern.match(line) if any(mark in line for mark in marks) else None
                yield line, cells if cells and cells["segment"].decode() in segments else None


def _cells_pattern(icp: Icp, header: bytes) -> re.Pattern[bytes]:
    """Return a pattern for a line, with the groups `domain`, `segment`, `score` and `tier`."""
    names = [column.name for column in icp.columns()]
    commas = len(re.findall(f"{_CELL},", header.decode("utf-8-sig")))
    list_width = commas + 1 - len(names)
    # The score and the tier come after the questions' columns, and have "_" after their names if
    # a question has taken those.
    last_places = {name.removesuffix("_"): place for place, name in enumerate(names)}
    groups = {
        names.index("lf_domain"): "domain",
        names.index("lf_segment"): "segment",
        last_places["lf_score"]: "score",
        last_places["lf_tier"]: "tier",
    }
    ours = (f"(?P<{groups[n]}>{_CELL})" if n in groups else _CELL for n in range(max(groups) + 1))
    return re.compile(f"(?:{_CELL},){{{list_width}}}{','.join(ours)}".encode())


def _as_a_cell(value: int | str | None) -> bytes:
    if value is None or value == "":
        return b""
    return csv_line([csv_text(value)]).removesuffix("\r\n").encode()


def _whole_lines(parts: Iterable[bytes]) -> Iterator[bytes]:
    """Join the parts of each line that has a line break in a quoted cell."""
    pending: list[bytes] = []
    quotes = 0
    for part in parts:
        pending.append(part)
        quotes += part.count(b'"')
        if quotes % 2 == 0:
            yield b"".join(pending)
            pending = []
