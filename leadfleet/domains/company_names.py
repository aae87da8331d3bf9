"""Compares the names of companies, leaving aside case, accents, punctuation and legal forms."""

import re
import unicodedata
from functools import lru_cache

from leadfleet.config.word_lists import COMPANY_NAMES
from leadfleet.records.clean_text import folded

MAX_NAME_CHARS = 120
# Not \W, which would also drop the vowel signs of scripts such as Devanagari.
_SEPARATORS = re.compile(r"[\s\x00-/:-@\[-`{-\xbf\u2000-\u2bff\u3000-\u3004\u3008-\u3020\u30fb]+")
_TRADE_MARKS = str.maketrans("", "", "™®℠")
_IGNORED_WORDS = frozenset({"the", "and"})
_SUFFIXES = COMPANY_NAMES.compile("(?: {legal_suffix}){1,5}$")
_PREFIX = COMPANY_NAMES.compile("^{legal_prefix} ")
_JOINED_FORM = COMPANY_NAMES.compile("{joined_legal_form}")
_NO_COMPANY = COMPANY_NAMES.compile("{no_company}")
_AN_ADDRESS = re.compile(r"\S@\S+\.|://|\bwww\.")


def words_of(text: str) -> list[str]:
    """Return a text's words, in lower case and without accents or punctuation."""
    return _SEPARATORS.sub(" ", folded(text.translate(_TRADE_MARKS))).split()


def name_words(name: str) -> list[str]:
    """Return the words that tell a company from others: "The Acme Co., Ltd." gives "acme"."""
    if not name.isascii():
        name = _JOINED_FORM.sub(" ", unicodedata.normalize("NFKC", name.translate(_TRADE_MARKS)))
    text = " ".join(word for word in words_of(name) if word not in _IGNORED_WORDS)
    return _PREFIX.sub("", _SUFFIXES.sub("", text)).split()


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Return a text that is the same for all the usual spellings of a company's name."""
    return "".join(name_words(name))


def is_the_same_company(row_name: str, site_name: str) -> bool:
    """Tell whether the name that a site goes by is the row's, or a shorter or longer form of it."""
    shorter, longer = sorted((name_words(row_name), name_words(site_name)), key=len)
    is_a_start = bool(shorter) and longer[: len(shorter)] == shorter
    return is_a_start or name_key(row_name) == name_key(site_name) != ""


def has_legal_form(name: str) -> bool:
    """Tell whether a name has a legal form, such as Ltd, and so cannot be a person's."""
    return name_key(name) != "".join(word for word in words_of(name) if word not in _IGNORED_WORDS)


def is_a_company_name(cell: str) -> bool:
    """Tell whether a cell names a company, as "Self-employed" or an e-mail address does not."""
    if len(cell) > MAX_NAME_CHARS or _AN_ADDRESS.search(cell):
        return False
    key = name_key(cell)
    if len(key) < 2 or key.isdecimal():
        return False
    return not _NO_COMPANY.fullmatch(" ".join(words_of(cell)))
