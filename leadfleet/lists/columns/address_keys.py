"""Picks the key that holds each lead's address, for leads that are given as mappings."""

from collections.abc import Sequence
from enum import IntEnum, auto

from leadfleet.domains.names import clean
from leadfleet.lists.columns.website_column import AddressKind, address_kind
from leadfleet.lists.formats.table import Line
from leadfleet.records.codes import Skip


class _Preference(IntEnum):
    WEBSITE = auto()
    LINK_TO_A_SITE = auto()
    EMAIL = auto()
    LINK_TO_A_PAGE = auto()  # often the web form's own address, and so a last resort


class AddressKeys:
    """Knows which columns are named for a website, a link or an e-mail address."""

    def __init__(self, header: Sequence[str]) -> None:
        kinds = ((place, address_kind(name)) for place, name in enumerate(header))
        self.kinds = {place: kind for place, kind in kinds if kind}

    def places_in(self, line: Line) -> list[int]:
        """Return the indexes of a line's filled address cells, the best first."""
        preferences = {}
        for place, kind in self.kinds.items():
            if text := str(line[place]).strip():
                preferences[place] = _preference(kind, text)
        places = sorted(preferences, key=preferences.__getitem__)
        good = [place for place in places if preferences[place] is not _Preference.LINK_TO_A_PAGE]
        return good or places

    def disagree_in(self, line: Line) -> bool:
        """Tell whether a line's website cells name more than one domain."""
        cells = (line[place] for place, kind in self.kinds.items() if kind is AddressKind.WEBSITE)
        domains = (clean(str(cell)) for cell in cells)
        return len({domain for domain in domains if not isinstance(domain, Skip)}) > 1


def _preference(kind: AddressKind, text: str) -> _Preference:
    if kind is AddressKind.WEBSITE:
        return _Preference.WEBSITE
    if kind is AddressKind.EMAIL:
        return _Preference.EMAIL
    has_path = "/" in text.partition("//")[2].rstrip("/")
    return _Preference.LINK_TO_A_PAGE if has_path else _Preference.LINK_TO_A_SITE
