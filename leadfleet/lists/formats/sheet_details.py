"""What a workbook's cells show beyond their values, which is all that calamine reads."""

import html
import re
import zipfile
from collections.abc import Iterator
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
    digits: dict[Place, int]  # of numbers that a format such as 00000 shows with leading zeros
    links: dict[Place, str]


def read_details(archive: zipfile.ZipFile) -> dict[str, Details]:
    """By the name of each sheet."""
    codes = {
        style.get("numFmtId"): len(code)
        for style in _elements(archive, "xl/styles.xml", "{*}numFmts/*")
        if _ZERO_PADDED.fullmatch(code := style.get("formatCode", ""))
    }
    styles = enumerate(_elements(archive, "xl/styles.xml", "{*}cellXfs/*"))
    digits = {str(n): codes[s.get("numFmtId")] for n, s in styles if s.get("numFmtId") in codes}
    padded = re.compile(rf'<c r="([A-Z]+)(\d+)"[^>]* s="({"|".join(digits)})"')

    parts, details = _targets(archive, "xl/workbook.xml"), {}
    for sheet in _elements(archive, "xl/workbook.xml", "{*}sheets/*"):
        part = next(parts[value] for key, value in sheet.items() if key.endswith("}id"))
        part = part[1:] if part.startswith("/") else f"xl/{part}"
        xml = archive.read(part).decode(errors="replace")
        zeros = {_place(c[1], c[2]): digits[c[3]] for c in padded.finditer(xml)} if digits else {}
        details[sheet.get("name", "")] = Details(zeros, dict(_links(xml, _targets(archive, part))))
    return details


def column_number(letters: str) -> int:
    return sum((ord(c) - 64) * 26**power for power, c in enumerate(reversed(letters))) - 1


def _links(xml: str, targets: dict[str | None, str]) -> Iterator[tuple[Place, str]]:
    for tag in _HYPERLINK.findall(xml) if targets else ():
        cells = re.search(r'\bref="([A-Z]+)(\d+)(?::[A-Z]+(\d+))?"', tag)
        relation = re.search(r'\w:id="([^"]+)"', tag)
        if cells and relation and (target := targets.get(relation[1])):
            first, column = _place(cells[1], cells[2])
            rows = range(first, int(cells[3] or cells[2]))[:_LONGEST_LINKED_RANGE]
            yield from (((row, column), target) for row in rows)
    for cell in _FORMULA.finditer(xml) if "HYPERLINK(" in xml else ():
        yield _place(cell[1], cell[2]), html.unescape(cell[3])


def _place(letters: str, number: str) -> Place:
    return int(number) - 1, column_number(letters)


def _targets(archive: zipfile.ZipFile, part: str) -> dict[str | None, str]:
    relations = _elements(archive, f"{dirname(part)}/_rels/{basename(part)}.rels", "*")
    return {relation.get("Id"): relation.get("Target", "") for relation in relations}


def _elements(archive: zipfile.ZipFile, part: str, path: str) -> list[ElementTree.Element]:
    is_there = part in archive.namelist()
    return ElementTree.fromstring(archive.read(part)).findall(path) if is_there else []
