"""Reads a workbook's hyperlinks, leading zeros and percentages, which calamine omits."""

import html
import re
import zipfile
from collections.abc import Collection, Mapping
from posixpath import basename, dirname
from typing import NamedTuple, TypeVar
from xml.etree import ElementTree

T = TypeVar("T")
Place = tuple[int, int]  # row and column, from 0
_ZERO_PADDED = re.compile(r"0{2,}")
_LITERAL_TEXT = re.compile(r'"[^"]*"|\\.|[_*].|\[[^]]*]')  # in a format, where % scales nothing
_BUILT_IN_FORMATS: dict[str | None, str] = {"9": "0%", "10": "0.00%"}
_HYPERLINK = re.compile(r"<(?:\w+:)?hyperlink\s[^>]*>")
_FORMULA = re.compile(
    r'<c r="([A-Z]+)(\d+)"[^>]*><f[^>]*>'
    r'[^<]*?HYPERLINK\((?:"|&quot;)(.*?)(?:"|&quot;)\s*[,;)]',
    re.IGNORECASE,
)
_LONGEST_LINKED_RANGE = 10_000


class Details(NamedTuple):
    """Holds what the cells of one sheet show beyond their values."""

    digits: dict[Place, int]  # of numbers that a format such as 00000 shows with leading zeros
    links: dict[Place, str]
    percentages: Collection[Place] = ()


def read_details(archive: zipfile.ZipFile) -> dict[str, Details]:
    """Return the details of each sheet, by its name."""
    formats = _formats_by_style(archive)
    zero_padded = {style: len(code) for style, code in formats if _ZERO_PADDED.fullmatch(code)}
    percentages = {style: code for style, code in formats if "%" in _LITERAL_TEXT.sub("", code)}
    parts = _targets(archive, "xl/workbook.xml")
    details = {}
    for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*"):
        part = next(parts[value] for key, value in sheet.items() if key.endswith("}id"))
        part = part[1:] if part.startswith("/") else f"xl/{part}"
        xml = archive.read(part).decode(errors="replace")
        links = _hyperlinks(xml, _targets(archive, part)) | _formula_links(xml)
        details[sheet.get("name", "")] = Details(
            _cells_in(xml, zero_padded), links, _cells_in(xml, percentages).keys()
        )
    return details


def column_number(letters: str) -> int:
    """Return the index of a column, where A is 0 and AA is 26."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _formats_by_style(archive: zipfile.ZipFile) -> list[tuple[str, str]]:
    """Return the index of each style, with its number format if that is one that matters."""
    codes = dict(_BUILT_IN_FORMATS)
    for number_format in _elements(archive, "xl/styles.xml", "{*}numFmts/*"):
        codes[number_format.get("numFmtId")] = number_format.get("formatCode", "")
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    return [(str(index), codes.get(style.get("numFmtId"), "")) for index, style in styles]


def _cells_in(xml: str, by_style: Mapping[str, T]) -> dict[Place, T]:
    """Return the cells that have one of these styles, each with the value for its style."""
    if not by_style:
        return {}
    styles = "|".join(by_style)
    cells = re.finditer(rf'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]* s="({styles})"', xml)
    return {_place(cell[1], cell[2]): by_style[cell[3]] for cell in cells}


def _hyperlinks(xml: str, targets: dict[str | None, str]) -> dict[Place, str]:
    if not targets:
        return {}
    links = {}
    for tag in _HYPERLINK.findall(xml):
        cells = re.search(r'\bref="([A-Z]+)(\d+)(?::[A-Z]+(\d+))?"', tag)
        relation = re.search(r'\w:id="([^"]+)"', tag)
        target = targets.get(relation[1]) if relation else None
        if cells and target:
            first_row, column = _place(cells[1], cells[2])
            end_row = int(cells[3] or cells[2])
            for row in range(first_row, end_row)[:_LONGEST_LINKED_RANGE]:
                links[row, column] = target
    return links


def _formula_links(xml: str) -> dict[Place, str]:
    if "HYPERLINK(" not in xml:  # much faster than the regular expression
        return {}
    return {_place(cell[1], cell[2]): html.unescape(cell[3]) for cell in _FORMULA.finditer(xml)}


def _place(letters: str, number: str) -> Place:
    return int(number) - 1, column_number(letters)


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str | None, str]:
    """Return what each of a part's relationships points to, by its id."""
    relations = _elements(archive, f"{dirname(part)}/_rels/{basename(part)}.rels", "*")
    return {relation.get("Id"): relation.get("Target", "") for relation in relations}


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    is_there = part in archive.namelist()
    return ElementTree.fromstring(archive.read(part)).findall(path) if is_there else []
