"""Makes other CSV files out of a run's CSV output, which is far quicker than reading its notes."""

import csv
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.lists.formats.table import MAX_BYTES
from leadfleet.records.codes import Segment
from leadfleet.results.selection import Selection, best_first
from leadfleet.results.writers import csv_line, csv_text


class OutputLines:
    """Reads a file that is just as it was written, with the columns of this ICP."""

    def __init__(self, path: Path, icp: Icp) -> None:
        self._path = path
        self._icp = icp
        # Our columns end each line. The score and the tier come after those of the questions, and
        # have "_" after their names if a question has taken those.
        names = [column.name for column in icp.columns()]
        places = {name: place - len(names) for place, name in enumerate(names)}
        self._domain, self._segment = places["lf_domain"], places["lf_segment"]
        last_places = {name.removesuffix("_"): place for name, place in places.items()}
        self._score, self._tier = last_places["lf_score"], last_places["lf_tier"]
        csv.field_size_limit(MAX_BYTES)

    def rescored(self, scores: Mapping[str, int]) -> Iterator[str]:
        """Yield every line, with the score that its domain has now and the tier for that."""
        for line, cells in self._lines((Segment.FIT, Segment.UNKNOWN)):
            if cells is None:
                yield line
                continue
            score = scores.get(cells[self._domain]) if cells[self._score] else None
            cells[self._score] = "" if score is None else str(score)
            cells[self._tier] = csv_text(self._icp.tier(score, Segment(cells[self._segment])))
            yield csv_line(cells)

    def filtered(self, wanted: Selection) -> list[str] | None:
        """Return the header and the lines that pass a filter, the best first.

        Return None if one has no domain, since the file then does not tell its place.
        """
        lines = self._lines(tuple(wanted.segments or Segment))
        header, _ = next(lines)
        ranked = []
        for line, cells in lines:
            if cells is None:
                continue
            segment = Segment(cells[self._segment])
            score = int(cells[self._score]) if cells[self._score] else None
            if wanted.accepts(segment, score):
                if not cells[self._domain]:
                    return None
                ranked.append((best_first(segment, score, cells[self._domain]), line))
        ranked.sort(key=lambda pair: pair[0])
        return [header, *(line for _, line in ranked)]

    def _lines(self, segments: tuple[Segment, ...]) -> Iterator[tuple[str, list[str] | None]]:
        """Yield each line, with its cells if it is in one of these segments."""
        # Parsing is slow, and the lines to parse can be told by how their `lf_edit_key` starts.
        marks = [f",{segment}-" for segment in segments]
        with self._path.open(encoding="utf-8-sig", newline="\r\n") as stream:
            for line in _whole_lines(stream):
                cells = next(csv.reader([line])) if any(mark in line for mark in marks) else None
                yield line, cells if cells and cells[self._segment] in segments else None


def _whole_lines(parts: Iterable[str]) -> Iterator[str]:
    """Join the parts of each line that has a line break in a quoted cell."""
    pending: list[str] = []
    quotes = 0
    for part in parts:
        pending.append(part)
        quotes += part.count('"')
        if quotes % 2 == 0:
            yield "".join(pending)
            pending = []
