"""Checks that a field's value is of its type, and is supported by its quote."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from itertools import combinations, pairwise

import simplemma

from leadfleet.config.field_spec import FieldSpec
from leadfleet.records.clean_text import folded, tidy
from leadfleet.records.page import STRUCK_OUT, TARGET
from leadfleet.worker.agent.checks.numbers import numbers_in, written_numbers
from leadfleet.worker.agent.checks.quotes import EMAIL

_PLAIN_NUMBER = re.compile(r"\d{1,15}(\.\d{1,9})?", re.ASCII)
_ADDRESS = re.compile(
    r"(?<![\w@.-])(?:(?:https?://|www\.)[\w.-]+\w|[a-z\d.-]+\.(?!js/)[a-z]{2,}/(?=\w))[^\s,;)]*",
    re.ASCII,
)
_SPELT_OUT = re.compile(r" ?[\[(](?:(at)|dot)[\])] ?")
_PHONE = re.compile(r"\+?\d(?:[ ()./‐–-]{0,3}\d){5,}")
# No country code is the start of another, so its first digits tell its length.
_INTERNATIONAL = re.compile(
    r"(?:\+|00)([17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3})0?(\d+)"
)
_PHONE_IN_LETTERS = re.compile(r"\b1[ -]8\d\d-[a-z\d-]*[a-z]{3}[a-z\d-]*")
_DATE_OR_AMOUNT = re.compile(
    r"(19|20)\d\d ?[–/-] ?((19|20)?\d\d|\d\d[/-]\d\d)|\d\d?[./-]\d\d?[./-](19|20)\d\d"
    r"|[1-9]\d{0,3}0 ?[–-] ?[1-9]\d{0,3}0|[1-9]\d{0,2}([. ]\d{3})?[. ]000|[1-9]\d{0,3}000+"
)
_SHORTEST_PHONE = 8  # digits, for one that is picked from a longer row of them
_MAX_TEXT_CHARS = 200
_SEPARATORS = str.maketrans("−·٬٫", "--,.")
_WEEKDAY = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)(?:s|nes|rs?|ur)?(?:days?)?")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\ud7af]")
# Japanese is split where its script changes. A hiragana or two are a particle, and are passed over.
_WORD = re.compile(
    r"[\u3041-\u3096]{3,}|[\u30a1-\u30fa\u30fc]+|[\u3400-\u9fff々]+|[\u0e00-\u0eff]+|[\uac00-\ud7af]+"
    r"|(?:[^\W\d_\u0e00-\u0eff\u3000-\ud7af]|[\u0900-\u0963\u0971-\u0dff])+|\b\d\d?\.\d\d?\.\d{4}"
)
# A capital marks no name in the first word of "Makes Acme soap", or of "Soap and detergents".
_SENTENCE_START = re.compile(r"(?:^|(?<=[.;:] ))[A-Z](?:[a-z]+(?:s|ed) |[a-z]*(?=\W+[a-z\d]))")


class UnsupportedValue(Exception):
    """Raised for a value that fails a check. Its message tells the model what to correct."""


def checked_value(field: FieldSpec, said: str, quote: str, widened: str = "") -> str | int | float:
    """Return the value that the model `said` as the field's type, or raise Unfounded.

    `widened` is the quote with the words beside it on the page, which may change its sense.
    """
    widened = _normalise(STRUCK_OUT.sub("", widened or quote))
    quote = _normalise(STRUCK_OUT.sub("", quote))
    if field.type == "choice":
        return _checked_choice(field, said)
    if field.type == "number":
        return _checked_number(said, quote, widened)
    if len(said) > _MAX_TEXT_CHARS:
        raise UnsupportedValue(f"keep it to {_MAX_TEXT_CHARS} characters.")
    _check_text(_normalise(said), quote, widened)
    return said


def _checked_choice(field: FieldSpec, said: str) -> str:
    for choice in field.choices:
        if tidy(choice).casefold() == said.casefold():
            return choice
    raise UnsupportedValue("give one of its choices, or leave it empty.")


def _checked_number(said: str, quote: str, widened: str) -> int | float:
    if not _PLAIN_NUMBER.fullmatch(said):
        raise UnsupportedValue("give digits alone, like 1299.5, or leave it empty.")
    number = Decimal(said)
    if number not in numbers_in(quote) or number not in numbers_in(widened):
        raise UnsupportedValue("give the whole number that the quote has, or leave it empty.")
    return int(number) if number == int(number) else float(number)


def _check_text(value: str, quote: str, widened: str) -> None:
    """Raise Unfounded if a text value has a contact detail, number or name that its quote lacks."""
    quote += _phone_links(quote, widened)
    for text in (quote, widened):
        if not _addresses(_deobfuscate(value)) <= _addresses(_deobfuscate(text)):
            raise UnsupportedValue(
                "give any e-mail or web address as its quote has it, or leave it empty."
            )
    prose = _prose_of(value)

    # In an address or in opening hours, only the marks between the digits may differ.
    digit_groups = re.findall(r"\d+", value)
    if len(digit_groups) < 2 or digit_groups != re.findall(r"\d+", quote):
        for text in (quote, widened):
            _check_numbers(value, prose, text)
    if name := next(_missing_names(prose, quote), None):
        raise UnsupportedValue(
            f'its quote does not have "{name}". Spell names as the quote does, and put any words '
            "of your own in plain lower-case English; or quote more, or leave it empty."
        )


def _prose_of(value: str) -> str:
    """Return the value without its contact details, or capitals that only start a sentence."""

    def lower_if_ordinary(word: re.Match[str]) -> str:
        return word[0].lower() if is_ordinary_english(word[0]) else word[0]

    def comma_if_phone(digits: re.Match[str]) -> str:
        return digits[0] if _DATE_OR_AMOUNT.fullmatch(digits[0]) else ","

    prose = _SENTENCE_START.sub(lower_if_ordinary, value)
    prose = _PHONE.sub(comma_if_phone, prose)
    for contact in (_SPELT_OUT, EMAIL, _ADDRESS):
        prose = contact.sub(",", prose)
    return prose


def _check_numbers(value: str, prose: str, quote: str) -> None:
    """Raise Unfounded for a number that the quote lacks. `prose` is the value less its phones."""
    phones = (phone for phone in _PHONE.findall(value) if not _DATE_OR_AMOUNT.fullmatch(phone))
    phone_digits = {re.sub(r"\D", "", phone) for phone in phones}
    if not phone_digits <= set(_phones(quote)):
        raise UnsupportedValue("give any phone number as its quote has it, or leave it empty.")
    stated = {*written_numbers(quote), *written_numbers(quote, "en")}
    if invented := set(written_numbers(prose, "en")) - stated:
        raise UnsupportedValue(
            f"its quote does not have the number {min(invented).normalize():f}. Give numbers "
            "as the quote has them, or leave it empty."
        )


def _missing_names(value: str, quote: str) -> Iterator[str]:
    """Yield the value's words that the quote lacks, unless they are ordinary English.

    Capitals alone cannot tell a name, since German gives one to every noun and many scripts have
    none. So each word of another language is held to the quote.
    """
    words = _WORD.findall(value)
    for word in words:
        if not (_is_quoted(word, quote) or (word.islower() and is_ordinary_english(word))):
            yield word
    quoted_pairs = set(pairwise(map(folded, _WORD.findall(quote))))
    for first, second in pairwise(words):  # "Jane Smith" is not in "Jane Doe and John Smith"
        name = f"{first} {second}"
        is_a_name = name.istitle() or name.isupper() or name.title() in _places()
        if is_a_name and name in value and (folded(first), folded(second)) not in quoted_pairs:
            yield name


def _is_quoted(word: str, quote: str) -> bool:
    if _UNSPACED.match(word):
        return word in quote.replace(" ", "")
    return any(_is_the_same_word(word, other) for other in _WORD.findall(quote))


def _is_the_same_word(word: str, quoted: str) -> bool:
    if "\u0590" <= word[0] <= "\u06ff":  # Hebrew and Arabic attach particles before a word
        return quoted.endswith(word) and len(quoted) - len(word) <= 3
    if word.isupper() and len(word) <= 2:  # "US" is not "us"
        return quoted.lower() == word.lower() and not quoted.islower()
    if quoted.isupper():  # capitals often go without their accents
        return folded(word) == folded(quoted)
    day = _WEEKDAY.fullmatch(word.casefold())
    quoted_day = _WEEKDAY.fullmatch(quoted.casefold())
    if day and quoted_day:  # "Tue" is "Tuesdays"
        return day[1] == quoted_day[1]
    return word.casefold() == quoted.casefold()


def is_ordinary_english(word: str) -> bool:
    """Tell whether the English dictionary has the word, and not as a name."""
    word = word.strip()
    is_a_name = word.title() in _places() or _has_a_capital_in_the_dictionary(word)
    return len(word) == 1 or (simplemma.is_known(word, "en") and not is_a_name)


def _has_a_capital_in_the_dictionary(word: str) -> bool:
    return not simplemma.lemmatize(word, "en").islower()


@cache
def _places() -> set[str]:
    """Return countries and regions, since the dictionary also has "china" and "berlin" as words."""
    import pycountry  # slow to import, and few values need it

    regions = (region.name.partition(",")[0] for region in pycountry.subdivisions)
    countries = (country.name for country in pycountry.countries)
    return {"Turkey", *countries, *filter(_has_a_capital_in_the_dictionary, regions)}


def _phone_links(quote: str, widened: str) -> str:
    """Return the link targets that dial a number in the quote, perhaps with its country code."""
    endings = tuple(phone.lstrip("0") for phone in _phones(quote) if int(phone))
    links = TARGET.finditer(widened)
    return "".join(link[0] for link in links if re.sub(r"\D", "", link[1]).endswith(endings))


def _normalise(text: str) -> str:
    """Write the digits and number separators of every script in ASCII."""
    text = unicodedata.normalize("NFKC", text).translate(_SEPARATORS)
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


def _deobfuscate(text: str) -> str:
    """Fold the case, and turn "[at]" and "(dot)" back into "@" and "."."""
    return _SPELT_OUT.sub(lambda spelt: "@" if spelt[1] else ".", text.casefold())


def _addresses(text: str) -> set[str]:
    """Return the e-mail addresses, web addresses and lettered phone numbers in the text."""
    sites = (re.sub(r"^(https?://)?(www\.)?|[/.\]]+$", "", url) for url in _ADDRESS.findall(text))
    return {*EMAIL.findall(text), *_PHONE_IN_LETTERS.findall(text), *sites}


def _phones(text: str) -> Iterator[str]:
    """Yield the digits of each phone number in the text, in each way that it can be dialled."""
    for row in _PHONE.findall(text):
        groups = re.findall(r"\+?\d+", row)
        # Other digits may stand beside one, as in "0113 496 0000 24 hours a day".
        for start, end in combinations(range(len(groups) + 1), 2):
            digits = "".join(groups[start:end])
            found = _INTERNATIONAL.fullmatch(digits)
            code, national = found.groups() if found else ("", digits.lstrip("+"))
            if end - start == len(groups) or len(national) >= _SHORTEST_PHONE:
                yield national
                if code:
                    for prefix in (code, f"{code}0", f"00{code}", f"00{code}0", "0"):
                        yield prefix + national
