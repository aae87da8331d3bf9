"""Recognises countries by their usual names and codes. config/countries.toml adds aliases."""

import gettext
import re
import unicodedata
from collections.abc import Collection
from functools import cache

from leadfleet.config.data_files import read_table
from leadfleet.config.word_lists import HEADINGS

_DATA = read_table("countries.toml")
_COUNTRY_HEADING = HEADINGS.compile("{country}", re.IGNORECASE)
_NOT_A_COUNTRY_HEADING = HEADINGS.compile("{not_a_country}", re.IGNORECASE)


def country_of(text: str) -> str | None:
    """Return the two-letter code of the country that a text names, or that an address ends with."""
    if code := _codes_by_name().get(_normalize(text)):
        return code
    last_part = re.split(",| ?- ?", text)[-1]
    return _codes_by_name().get(_normalize(last_part)) if is_unambiguous(last_part) else None


def holds_countries(header: str, cells: Collection[str], wanted: Collection[str]) -> bool:
    """Tell whether a column holds countries, by its heading, distinct cells and rule's values."""
    if _COUNTRY_HEADING.search(header):
        return True
    if _NOT_A_COUNTRY_HEADING.search(header) or not all(map(country_of, wanted)):
        return False
    countries = sum(bool(country_of(cell)) and is_unambiguous(cell) for cell in cells)
    return any(map(is_unambiguous, wanted)) or 2 * countries > len(cells)


def is_unambiguous(text: str) -> bool:
    """Tell whether a country's name or code cannot be an American state's, as CA can."""
    name = _normalize(text)
    if len(name) <= 2:
        return name in _DATA["unambiguous_codes"]
    return name not in _DATA["ambiguous_names"]


@cache
def _codes_by_name() -> dict[str, str]:
    import pycountry  # slow to import, and few ICPs need it

    translations = [
        gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [language])
        for language in _DATA["languages"]
    ]
    translated: dict[str, str] = {}
    english: dict[str, str] = {}
    for country in pycountry.countries:
        code = country.alpha_2
        names = [value for key, value in country if key.endswith("name")]
        for translation in translations:
            translated |= dict.fromkeys(map(translation.gettext, names), code)
        aliases = _DATA["aliases"].get(code, ())
        english |= dict.fromkeys((*names, code, country.alpha_3, *aliases), code)
    # English comes last, so that it wins where two names collide.
    return {_normalize(name): code for name, code in (*translated.items(), *english.items())}


def _normalize(name: str) -> str:
    text = unicodedata.normalize("NFKD", name.casefold().replace("&", "and"))
    return "".join(filter(str.isalpha, re.sub(r"\bthe\b|\([a-z]{2,3}\)", "", text)))
