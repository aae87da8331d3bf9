"""The column of a list that names each company's record in the CRM."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.errors import BadInput, GiveOption
from leadfleet.lists.columns.website_column import find_column, listed, plain

# These are for any CRM's importer, so they do not depend on which CRMs leadfleet can push to.
_ANY = re.compile(
    r"record id( compan(y|ies))?|company record id|hs object id|hub ?spot (company |record )?id"
    r"|((salesforce )?account ?|company )?id( 18)?"
)
_NOT_OF_COMPANIES = re.compile(
    r"(first|last|full|contact|deal|ticket) ?name|(contact |work )?e ?mail( ?address| adresse)?"
    r"|job ?title|deal stage|vorname|nachname|prénom|apellidos?|sobrenome|cognome|achternaam"
)


class IdHeadings(NamedTuple):
    """Holds the patterns of one CRM's ID headings, the best first."""

    company: Sequence[str]
    ambiguous: Sequence[str] = ()  # such as "Record ID", which a list of contacts has too


def company_id_column(headings: IdHeadings, header: list[str], asked: str | None) -> int | None:
    """Find the column of company IDs. An ambiguous heading counts only in a list of companies."""
    if asked is not None:
        return find_column(asked, header, len(header), "The list", "id_column")
    if any(_NOT_OF_COMPANIES.fullmatch(plain(name)) for name in header):
        return _first(header, *headings.company)
    return _first(header, *headings.company, *headings.ambiguous)


def passed_over(headings: IdHeadings, header: list[str]) -> str:
    """Return the list's ambiguous ID heading, or "" if it has none."""
    place = _first(header, *headings.ambiguous)
    return "" if place is None else header[place]


def any_id_column(header: list[str], asked: str | None) -> int:
    """The ID of the records that the list is of, in any CRM."""
    if asked is not None:
        return find_column(asked, header, len(header), "The list", "id_column")
    found = [index for index, name in enumerate(header) if _ANY.fullmatch(plain(name))]
    if len(found) != 1:
        problem = "several columns" if found else "no column"
        raise BadInput(
            f"The list has {problem} of record IDs, and the wrong one would update other records "
            "or create duplicates.",
            GiveOption(
                "Give {} one of: {names}.", "id_column", names=listed(header, range(len(header)))
            ),
        )
    return found[0]


def _first(header: list[str], *patterns: str) -> int | None:
    names = list(map(plain, header))
    found = (
        i for pattern in patterns for i, name in enumerate(names) if re.fullmatch(pattern, name)
    )
    return next(found, None)
