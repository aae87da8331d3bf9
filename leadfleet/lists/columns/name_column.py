"""The column of a list that holds each company's name."""

import re
from collections.abc import Sequence

from leadfleet.lists.columns.website_column import plain

_COMPANY = (
    r"company|account|organi[sz]ation|business|employer|firm(a|en)?|unternehmen|entreprise"
    r"|soci[eé]t[eé]|empresa|azienda|bedrijfs?|företags?|会社|公司|회사"
)
_NAME = r"name|nom|nombre|nome|naam|namn|名|名称|명"
_OF_COMPANIES = re.compile(rf"({_COMPANY}) ?({_NAME})?|({_NAME})( d[aei]l?)?( la?)? ({_COMPANY})")
_OF_ANYTHING = re.compile(
    rf"{_NAME}|title|(associated )?company( account)?"
    r"|(place|customer|client|prospect|lead|brand|shop|store|restaurant|trading)( name| title)?"
)
_OF_PEOPLE = re.compile(r"(first|last) ?name|vorname|nachname|job ?title")


def name_column(header: Sequence[str]) -> int | None:
    names = list(map(plain, header))
    is_of_people = any(map(_OF_PEOPLE.fullmatch, names))
    patterns = [_OF_COMPANIES] if is_of_people else [_OF_COMPANIES, _OF_ANYTHING]
    found = (i for pattern in patterns for i, name in enumerate(names) if pattern.fullmatch(name))
    return next(found, None)
