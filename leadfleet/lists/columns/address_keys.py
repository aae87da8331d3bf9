"""Which of a lead's own keys holds its company's address, for leads that come as values."""

from collections.abc import Sequence

from leadfleet.domains.names import clean
from leadfleet.lists.columns.website_column import AddressKind, address_kind
from leadfleet.lists.formats.table import Line
from leadfleet.records.codes import Skip

_LAST_RESORT = 3


class AddressKeys:
    def __init__(self, header: Sequence[str]) -> None:
        kinds = ((place, address_kind(name)) for place, name in enumerate(header))
        self.kinds = {place: kind for place, kind in kinds if kind}

    def places_in(self, line: Line) -> list[int]:
        """Its websites, then its e-mail addresses. A link to a page is often the form's own."""
        filled = {place: text for place in self.kinds if (text := str(line[place]).strip())}

        def rank(place: int) -> int:
            is_a_page = "/" in filled[place].partition("//")[2].rstrip("/")
            ranks = {AddressKind.WEBSITE: 0, AddressKind.LINK: _LAST_RESORT if is_a_page else 1}
            return ranks.get(self.kinds[place], 2)

        places = sorted(filled, key=rank)
        return [place for place in places if rank(place) != _LAST_RESORT] or places

    def disagree_in(self, line: Line) -> bool:
        named = (line[place] for place, kind in self.kinds.items() if kind is AddressKind.WEBSITE)
        found = (clean(str(cell)) for cell in named)
        return len({domain for domain in found if not isinstance(domain, Skip)}) > 1
