"""Whether text names a price."""

import re

_CODES = "USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|BRL|INR|JPY|kr|zł|Kč|Rs"
_PRICE = re.compile(
    rf"(?:[$€£¥₹₩₽₺₪฿]|\b(?:{_CODES})\.?)\s*\d"
    rf"|\d\s*(?:[$€£¥₹₩₽₺₪฿円元원]|руб|(?:{_CODES}|euros?|dollars?)\b)"
)
_LARGE_SUM = re.compile(r"\d[\d.,]* ?([kKmMB]|bn|[mb]illion)\b")  # raised or saved, and no price
_NUMBER = re.compile(r"\d[\d.,]*")


def has_price(text: str) -> bool:
    # Numbers are found far more quickly than prices, so only what is near one is searched.
    if not (first := _NUMBER.search(text)):
        return False
    numbers = _NUMBER.finditer(text, first.start())
    return any(_PRICE.search(text, max(n.start() - 6, 0), n.end() + 10) for n in numbers)


def has_everyday_price(text: str) -> bool:
    return has_price(_LARGE_SUM.sub("", text))
