"""Pulls the companies of a CRM's list: all of them or, if anything goes wrong, none."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from difflib import get_close_matches

from leadfleet.crm.list_protocol import Column, CrmLists, Kind, SavedList
from leadfleet.errors import BadInput, NotFound
from leadfleet.records.clean_text import tidy
from leadfleet.records.header import place_of, plain_name
from leadfleet.records.pulled_list import PulledList
from leadfleet.records.row import Cell, Cells

_NAMES_SHOWN = 10


def pull(lists: CrmLists, name: str, wanted: Sequence[str]) -> PulledList:
    """Return the list's companies, with their ID, name and website, and the `wanted` columns."""
    saved = _find_list(lists, name)
    available = lists.columns()
    chosen = _choose_columns(lists, available, wanted)
    names = [column.name for column in chosen.values()]
    members = lists.members(saved, list(dict.fromkeys([*names, *lists.address_properties])))
    if not members:
        raise BadInput(f'The {lists.term} "{tidy(saved.name)}" has no companies.', lists.advice)

    labels = {column.name: lists.labels_of(column) for column in chosen.values()}
    rows: list[Cells] = []
    addresses: list[str] = []
    for record_id, values in sorted(members.items()):  # so that the same members hash the same
        row: Cells = {lists.id_heading: record_id}
        for heading, column in chosen.items():
            row[heading] = _cell(column.kind, values.get(column.name, ""), labels[column.name])
        rows.append(row)
        for property_name in lists.address_properties:
            addresses += filter(None, values.get(property_name, "").split(";"))

    others = {column.label for column in available if column.name not in names}
    return PulledList(rows, list(lists.website_headings), addresses, sorted(others - chosen.keys()))


def _find_list(lists: CrmLists, name: str) -> SavedList:
    """Return the one list that has this name or ID, or raise with the nearest names."""
    known = lists.all()
    found = [saved for saved in known if name in (saved.name, saved.api_name)]
    found = found or [saved for saved in known if plain_name(saved.name) == plain_name(name)]
    found = found or [saved for saved in known if saved.id == name]
    if not found:
        suggestion = _suggest(name, [saved.name for saved in known])
        raise NotFound(f'There is no {lists.term} "{tidy(name)}".{suggestion}', lists.advice)
    if len(found) > 1:
        choices = ", ".join(saved.unique_name for saved in found)
        raise BadInput(
            f'More than one {lists.term} is named "{tidy(name)}". Give one of these in place of '
            f"its name: {choices}."
        )
    return found[0]


def _choose_columns(
    lists: CrmLists, available: Sequence[Column], wanted: Sequence[str]
) -> dict[str, Column]:
    """Return the properties to pull by their headings. Each keeps the name it was asked for by."""
    usual = {**lists.name_headings, **lists.website_headings}
    chosen = {heading: _find_column(lists, available, name) for heading, name in usual.items()}
    usual_header = [lists.id_heading, *chosen]
    for heading in wanted:
        if place_of(usual_header, heading) is None:
            chosen[heading] = _find_column(lists, available, heading)
    return chosen


def _find_column(lists: CrmLists, available: Sequence[Column], asked: str) -> Column:
    """Return the one property that has this internal name or label. An exact match is best."""
    plain = plain_name(asked)
    found = (
        [column for column in available if column.name == asked]
        or [column for column in available if column.label == asked]
        or [column for column in available if plain_name(column.label) == plain]
        or [column for column in available if plain_name(column.name) == plain]
    )
    if not found:
        suggestion = _suggest(asked, [column.label for column in available])
        raise BadInput(
            f'There is no {lists.column_term} "{tidy(asked)}" that leadfleet may read.{suggestion}'
        )
    if len(found) > 1:
        names = ", ".join(column.name for column in found)
        raise BadInput(
            f'More than one {lists.column_term} has the label "{tidy(asked)}". Name one by its '
            f"internal name: {names}."
        )
    return found[0]


def _suggest(asked: str, names: Sequence[str]) -> str:
    """Return a sentence, after a space, with the names nearest to `asked`, or else the first."""
    wanted = plain_name(asked)
    known = {plain_name(name): tidy(name) for name in sorted(names) if name}
    near = get_close_matches(wanted, known, 3)
    near += (name for name in known if wanted and (name in wanted or wanted in name))
    suggested = list(dict.fromkeys(near or known))[:_NAMES_SHOWN]
    shown = ", ".join(f'"{known[name]}"' for name in suggested)
    if not shown:
        return ""
    return f" The nearest: {shown}." if near else f" Some that there are: {shown}."


def _cell(kind: Kind, value: str, labels: Mapping[str, str]) -> Cell:
    """Convert a stored value to what people see. Numbers and dates are typed, so never misread."""
    if kind is Kind.CHOICES:
        return "; ".join(labels.get(part, part) for part in value.split(";"))
    with suppress(ValueError):
        if kind is Kind.NUMBER:
            number = float(value)
            return int(number) if number.is_integer() else number
        if kind is Kind.DATE:
            return date.fromisoformat(value[:10])
    return labels.get(value, value)
