"""Tells whether text names a price."""

import re

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern

CURRENCY_SIGNS = "".join(markup.words("currency_signs"))
_CODES = "|".join(markup.words("currency_codes"))
_CURRENCY_FIRST = rf"(?:[{CURRENCY_SIGNS}]|\b(?:{_CODES})\.?)\s*\d"
_NUMBER_FIRST = rf"\d\s*(?:[{CURRENCY_SIGNS}]|(?:{_CODES})\b|{markup.expression('currency_name')})"
_PRICE = re.compile(f"{_CURRENCY_FIRST}|{_NUMBER_FIRST}")
_FILTER = FilteredPattern(_PRICE)
_NUMBER = re.compile(r"\d[\d.,]*")


def has_price(text: str) -> bool:
    """Tell whether the text has a number with a currency, such as "$19" or "19 EUR"."""
    if not _FILTER.may_match(text):
        return False
    # Numbers are found far more quickly than prices, so only what is near one is searched.
    for number in _NUMBER.finditer(text):
        start = max(number.start() - 6, 0)
        if _PRICE.search(text, start, number.end() + 10):
            return True
    return False
