"""Reads a workbook's hyperlinks and leading zeros from its XML, since calamine omits them."""

import html
import re
import zipfile
from posixpath import basename, dirname
from typing import NamedTuple
from xml.etree import ElementTree

Place = tuple[int, int]  # row and column, from 0
_ZERO_PADDED = re.compile(r"0{2,}")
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


def read_details(archive: zipfile.ZipFile) -> dict[str, Details]:
    """Return the details of each sheet, by its name."""
    digits_by_style = _zero_padded_styles(archive)
    parts = _targets(archive, "xl/workbook.xml")
    details = {}
    for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*"):
        part = next(parts[value] for key, value in sheet.items() if key.endswith("}id"))
        part = part[1:] if part.startswith("/") else f"xl/{part}"
        xml = archive.read(part).decode(errors="replace")
        links = _hyperlinks(xml, _targets(archive, part)) | _formula_links(xml)
        details[sheet.get("name", "")] = Details(_zero_padded_cells(xml, digits_by_style), links)
    return details


def column_number(letters: str) -> int:
    """Return the index of a column, where A is 0 and AA is 26."""
    number = 0
    for letter in letters:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number - 1


def _zero_padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    """Return the number of digits that each style like 00000 shows, by the style's index."""
    digits_by_format = {}
    for number_format in _elements(archive, "xl/styles.xml", "{*}numFmts/*"):
        code = number_format.get("formatCode", "")
        if _ZERO_PADDED.fullmatch(code):
            digits_by_format[number_format.get("numFmtId")] = len(code)
    digits_by_style = {}
    for index, style in enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*")):
        if digits := digits_by_format.get(style.get("numFmtId")):
            digits_by_style[str(index)] = digits
    return digits_by_style


def _zero_padded_cells(xml: str, digits_by_style: dict[str, int]) -> dict[Place, int]:
    if not digits_by_style:
        return {}
    styles = "|".join(digits_by_style)
    cells = re.finditer(rf'<c r="([A-Z]+)(\d+)"[^>]* s="({styles})"', xml)
    return {_place(cell[1], cell[2]): digits_by_style[cell[3]] for cell in cells}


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
