"""Makes the spellings of one value equal: by case, accents, spacing and words for yes and no."""

import re
import unicodedata

from leadfleet.config.word_lists import CELLS
from leadfleet.records.clean_text import folded, tidy

_DASH = re.compile(" ?[-‐-―] ?")
_EMPLOYEES = re.compile(r"(?<=[\d+]) employees$")
_BETWEEN_LETTERS = re.compile(r"(?<=[^\W\d_])[ -](?=[^\W\d_])")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_REMARK = re.compile(r" ?[,;:(] ?| [-–] |[.!]$")  # what may follow a yes, as in "Yes (by phone)"


def normalize(text: str) -> str:
    """Make COMPUTER_SOFTWARE equal "computer software", Café "cafe", and "1 - 9" "1-9"."""
    text = _DASH.sub("-", folded(tidy(text.replace("_", " "))))
    return _EMPLOYEES.sub("", text).replace(" and ", " & ")


def spellings(text: str) -> set[str]:
    """Return a text normalized, with München as both "munchen" and "muenchen"."""
    if text.isascii():
        return {normalize(text)}
    spelled_out = unicodedata.normalize("NFC", text).lower().translate(_UMLAUTS)
    return {normalize(text), normalize(spelled_out)}


def keys_of(text: str) -> set[str]:
    """Return the forms in which whole values are compared, where E-commerce is "ecommerce"."""
    return {_BETWEEN_LETTERS.sub("", spelling) for spelling in spellings(text)}


def boolean_of(text: str) -> bool | None:
    """Return True for a word or a sign that says yes, False for one that says no, or None."""
    first_part = _REMARK.split(text, maxsplit=1)[0]
    return _BOOLEANS.get(normalize(first_part).replace("\ufe0f", ""))  # that picks an emoji's style


_BOOLEANS = {
    normalize(word): value
    for value, name in ((True, "yes"), (False, "no"))
    for word in (*CELLS.words(name), *CELLS.words(f"{name}_in_rules"))
}
