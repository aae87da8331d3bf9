"""Writes a workbook's rows whole. XlsxWriter takes four times as long, going cell by cell.

XlsxWriter still makes everything else: the header, the styles, the links and the archive.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any
from xml.sax.saxutils import escape

from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from leadfleet.records.row import Cell

_MAX_LINKS = 65_530  # Excel's limit


class BulkWorksheet(Worksheet):  # type: ignore[misc]
    """Appends whole rows to a sheet of a workbook that has `constant_memory` set."""

    def begin_rows(
        self, width: int, link_columns: Collection[int], formats: Mapping[type, Any]
    ) -> None:
        """End the header. `formats` has one for `date`, one for `datetime` and any for `str`."""
        self._write_single_row(1)
        self.ignore_write_string = True  # so that `_write_url` only records the link
        self._letters = [xl_col_to_name(column) for column in range(width)]
        self._link_columns = link_columns
        self._link_count = 0
        self._styles = {kind: f' s="{one._get_xf_index()}"' for kind, one in formats.items() if one}
        self._link_style = f' s="{self.default_url_format._get_xf_index()}"'

    def append_row(self, row: int, cells: Sequence[Cell]) -> int:
        """Write the row with this index, which must follow the last. Return the size of its XML."""
        self._check_dimensions(row, len(cells) - 1)
        number = str(row + 1)
        styles = [self._styles.get(str, "")] * len(cells)
        for column in self._link_columns:
            if self._add_link(row, column, cells[column]):
                styles[column] = self._link_style

        # Most rows need no escaping, which is quicker to tell of all their texts at once.
        is_plain = _is_plain("".join([cell for cell in cells if isinstance(cell, str)]))
        parts = [f'<row r="{number}">']
        for letter, cell, style in zip(self._letters, cells, styles, strict=True):
            if not isinstance(cell, str):
                parts.append(f'<c r="{letter}{number}"{self._value(cell, style)}</c>')
            elif cell:
                text = cell if is_plain or _is_plain(cell) else self._escaped(cell)
                tag = "<t>" if text == text.strip() else '<t xml:space="preserve">'
                parts.append(
                    f'<c r="{letter}{number}"{style} t="inlineStr"><is>{tag}{text}</t></is></c>'
                )
        parts.append("</row>")
        return int(self.fh.write("".join(parts)))

    def _add_link(self, row: int, column: int, cell: Cell) -> bool:
        """Make the cell a link if it can be one, and tell whether it has become one."""
        if self._link_count >= _MAX_LINKS or not _can_be_a_link(cell):
            return False
        self._link_count += 1
        return bool(self._write_url(row, column, cell) == 0)

    def _escaped(self, text: str) -> str:
        return escape(self._escape_control_characters(text))

    def _value(self, cell: float | date, style: str) -> str:
        """Return the rest of the opening tag of a cell that is not text, and its value."""
        if isinstance(cell, bool):
            return f'{style} t="b"><v>{cell:d}</v>'
        if not isinstance(cell, date):
            return f"{style}><v>{cell:.16G}</v>"
        days = self._convert_date_time(cell)
        if days < 1:  # Excel has no dates before 1900, and would take the number for a time of day
            return f'{style} t="inlineStr"><is><t>{cell}</t></is>'
        return f"{self._styles[type(cell)]}><v>{days:.16G}</v>"


def _is_plain(text: str) -> bool:
    """Tell whether a text is sure to need no escaping."""
    has_markup = "&" in text or "<" in text or ">" in text
    return not has_markup and "_x" not in text and text.isprintable()


def _can_be_a_link(cell: Cell) -> bool:
    """Tell whether a cell is a web address. A control character in a link would break the XML."""
    return isinstance(cell, str) and cell.startswith(("https://", "http://")) and cell.isprintable()
