"""Makes the domains that a company of a given name is likely to have."""

from collections.abc import Iterable

from leadfleet.config.word_lists import COMPANY_NAMES
from leadfleet.domains.company_names import name_words
from leadfleet.domains.names import clean
from leadfleet.domains.swedish_names import is_swedish, without_leading_form
from leadfleet.records.codes import Skip

MAX_GUESSES = 6
_GUESSES_WITHOUT_AB = 4
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_GENERIC_ENDINGS = frozenset(COMPANY_NAMES.words("generic_ending"))
_SECOND_LEVELS = {ending[-2:]: ending for ending in COMPANY_NAMES.words("second_level_ending")}
_USUAL_ENDINGS = ("io", "co", "net", "org", "ai")


def guesses(name: str, country: str = "") -> list[str]:
    """Return up to MAX_GUESSES domains, the likeliest first. `country` is a two-letter code."""
    bare = without_leading_form(name)
    if bare == name or not is_swedish(name, country):
        return _guesses_as_written(name, country)
    country = country or "SE"
    likeliest = _guesses_as_written(bare, country)[:_GUESSES_WITHOUT_AB]
    return [*likeliest, *_guesses_as_written(name, country)][:MAX_GUESSES]


def _guesses_as_written(name: str, country: str) -> list[str]:
    words = name_words(name)
    joined = "".join(words)
    spellings = [joined, "".join(name_words(name.lower().translate(_UMLAUTS))), "-".join(words)]
    endings = ["com", *_endings_of(country)]

    first_word = name.split()[0].strip(",") if words else ""  # as in "Resolute.AI, Inc."
    texts = [first_word] if len(first_word.partition(".")[0]) > 2 else []
    texts += (f"{spelling}.{ending}" for spelling in spellings for ending in endings)
    texts += (f"{joined}.{ending}" for ending in _USUAL_ENDINGS)
    return valid_domains(texts)[:MAX_GUESSES] if joined else []


def valid_domains(texts: Iterable[str]) -> list[str]:
    """Return the distinct domains among the texts that pass the checks of a list's cell."""
    cleaned = (clean(text) for text in texts)
    return list(dict.fromkeys(domain for domain in cleaned if not isinstance(domain, Skip)))


def country_of_domain(domain: str) -> str:
    """Return the code of the country that a domain's ending stands for, or "" if none."""
    ending = domain.rpartition(".")[2]
    if len(ending) != 2 or ending in _GENERIC_ENDINGS:
        return ""
    return "GB" if ending == "uk" else ending.upper()


def _endings_of(country: str) -> list[str]:
    if country in ("", "US"):  # few American companies use .us
        return []
    code = "uk" if country == "GB" else country.lower()
    return [_SECOND_LEVELS[code], code] if code in _SECOND_LEVELS else [code]
