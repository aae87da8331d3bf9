"""Countries by any of their usual names and codes."""

import gettext
import re
import unicodedata
from collections.abc import Collection
from functools import cache

_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
# What exports write, and ISO 3166 does not.
_OTHER_NAMES = {
    "GB": (
        "UK",
        "Great Britain",
        "Britain",
        "England",
        "Scotland",
        "Wales",
        "Northern Ireland",
        "Großbritannien",
        "Grande-Bretagne",
    ),
    "US": ("America", "Vereinigte Staaten von Amerika"),
    "AE": ("UAE",),
    "NL": ("Holland",),
    "RU": ("Russia",),
    "TR": ("Turkey",),
    "KR": ("Korea", "Republic of Korea"),
    "IE": ("Republic of Ireland",),
    "CI": ("Ivory Coast",),
    "HK": ("Hong Kong SAR",),
}
_COUNTRY_HEADER = re.compile(r"(?i)countr(y|ies)|\b(land|pays|pa[ií]s|paese|nation)\b")
_REGION_HEADER = re.compile(r"(?i)state|province|county|language|currency")


def country_of(text: str) -> str | None:
    """Its two-letter code. An address may end with it, though not as CA, which is also a state."""
    if code := _codes().get(_plain(text)):
        return code
    last = re.split(",| ?- ?", text)[-1]
    return _codes().get(_plain(last)) if is_unmistakable(last) else None


def holds_countries(header: str, cells: Collection[str], wanted: Collection[str]) -> bool:
    """`cells` are a column's distinct ones, and `wanted` are what a rule asks for."""
    if _COUNTRY_HEADER.search(header):
        return True
    if _REGION_HEADER.search(header) or not all(map(country_of, wanted)):
        return False
    named = sum(bool(country_of(cell)) and is_unmistakable(cell) for cell in cells)
    return any(map(is_unmistakable, wanted)) or 2 * named > len(cells)


def is_unmistakable(text: str) -> bool:
    """Most codes of two letters are also those of American states."""
    name = _plain(text)
    return name in ("us", "uk", "gb") or (len(name) > 2 and name != "georgia")


@cache
def _codes() -> dict[str, str]:
    import pycountry  # slow to import, and few ICPs need it

    tongues = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [x]) for x in _LANGUAGES]
    translated, english = dict[str, str](), dict[str, str]()
    for country in pycountry.countries:
        names = [value for key, value in country if key.endswith("name")]
        translated |= {t.gettext(name): country.alpha_2 for t in tongues for name in names}
        usual = (*names, country.alpha_2, country.alpha_3, *_OTHER_NAMES.get(country.alpha_2, ()))
        english |= dict.fromkeys(usual, country.alpha_2)
    return {_plain(name): code for names in (translated, english) for name, code in names.items()}


def _plain(name: str) -> str:
    text = unicodedata.normalize("NFKD", name.casefold().replace("&", "and"))
    return "".join(filter(str.isalpha, re.sub(r"\bthe\b|\([a-z]{2,3}\)", "", text)))
