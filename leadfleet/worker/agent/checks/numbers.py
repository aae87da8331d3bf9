"""Finds the numbers that a text states, in digits or in words: "2.5k" is 2500, never 2.5."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

from leadfleet.config.data_files import read_table
from leadfleet.config.scales import scales_in_prose

_DATA = read_table("numbers.toml")
_SCALES = scales_in_prose()
_PATTERNS = {name: re.compile(entry["pattern"]) for name, entry in _DATA["patterns"].items()}

# Both 1,299.50 and 1.299,50 are in use, and so are spaces and apostrophes between thousands.
_NUMBER = re.compile(
    r"(?P<currency>[$£] ?)?(?<![\d^])(?<!\d[.,])"
    r"(?P<whole>[1-9]\d{0,2}(?:(?P<gap>[ ,.'’])(?:\d{2}(?P=gap))*\d{3}(?!\d))+|\d+)"
    r"(?:[.,](?P<fraction>\d+))?"
    r"(?:\+?(?P<space>[ -]?)"
    r"(?P<scale>百万|千万|[千万萬億亿만억]|[^\W\d]+(?!\w|(?<= K)-\d)))?"
)
_ALSO_UNITS = ("m", "mm")  # in small letters and after a space, these may be lengths
_BARE_DECIMAL_POINT = re.compile(r"(?<![\w.])\.(?=\d)")  # $.99
_EURO_AS_DECIMAL_POINT = re.compile(r"(?<=\d)€(?=\d\d\b)")  # 19€99
_DOTTED_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(?=\d{4}\b)")
_MYRIADS = re.compile(r"(?:\d[\d,]*[億亿万萬千만억])+\d[\d,]*[万萬千만]?")  # 1万2000
_LETTER = r"(?:[^\W\d_]|[\u0900-\u0963])"  # \w leaves out the vowel signs of Hindi


def numbers_in(text: str) -> Iterator[Decimal]:
    """Yield every number that the text states. A price of "free" is 0."""
    if any(map(_is_a_price, _PATTERNS["free"].finditer(text))):
        yield Decimal(0)
    yield from written_numbers(text)


def written_numbers(text: str, language: str = "") -> Iterator[Decimal]:
    """Yield the numbers in digits, and then those in words. With no `language`, it is guessed."""
    text = _DOTTED_DATE.sub(r"\1/\2/", text)
    text = _MYRIADS.sub(_sum_myriads, text)
    text = _BARE_DECIMAL_POINT.sub("0.", text)
    text = _EURO_AS_DECIMAL_POINT.sub(".", text)
    yield from _numbers_in_digits(text)
    yield from _numbers_in_words(text, language)


def _numbers_in_digits(text: str) -> Iterator[Decimal]:
    """Yield each number, in both of its readings if it has two."""
    for found in _NUMBER.finditer(text):
        whole = "".join(filter(str.isdecimal, found["whole"]))
        number = Decimal(f"{whole}.{found['fraction'] or 0}")
        scale = found["scale"] or ""
        yield number.scaleb(_SCALES.get(scale.casefold(), 0))
        if scale in _ALSO_UNITS and found["space"] and not found["currency"]:
            yield number
        if found["gap"] == " " and found["currency"]:  # "$29 100 users" is two numbers
            yield from map(Decimal, filter(str.isdecimal, found["whole"].split()))


def _numbers_in_words(text: str, language: str) -> Iterator[Decimal]:
    # The "million" of "40 million" is no number of its own, nor is the "one" of "no one".
    text = _NUMBER.sub(lambda found: "#" if found["scale"] in _SCALES else found[0], text.lower())
    text = _PATTERNS["idiom"].sub("#", text)
    codes = [language] if language else _likeliest_languages(text)
    for code in codes:
        yield from map(Decimal, _language(code).numbers(text))


def _likeliest_languages(text: str) -> list[str]:
    scores = {code: _language(code).score(text) for code in _DATA["languages"]}
    best = max(scores.values())
    return [code for code, score in scores.items() if score == best and score > 0]


class _Language:
    """Reads one language's number words. numbers.toml explains its keys."""

    def __init__(self, code: str) -> None:
        config = _DATA["defaults"] | _DATA["languages"][code]
        self._config = config
        self._values: dict[str, int] = {}
        for key, step in (("ones", 1), ("tens", 10), ("hundreds", 100)):
            for count, forms in enumerate(config[key].split(","), 1):
                self._values |= dict.fromkeys(forms.split(), count * step)
        for power, forms in config["powers"].items():
            self._values |= dict.fromkeys(forms.split(), 10 ** int(power))

        longest_first = sorted(self._values, key=len, reverse=True)
        word = f"(?:{'|'.join(longest_first)})"
        more_words = f"(?:[ -]?(?:(?:{config['joiners']})[ -]?)?{word}){{0,12}}"
        if config["counters"]:  # a script with no spaces between its words
            self._phrase = re.compile(f"({word}{more_words})(?={config['counters']})")
        else:
            self._phrase = re.compile(f"(?<!{_LETTER})({word}{more_words})(?!{_LETTER})")
        self._word = re.compile(f"{word}(?={more_words}$)")

    def score(self, text: str) -> int:
        """Count the words that suggest that the text is in this language."""
        words = [
            word for word in re.findall(f"{_LETTER}+", text) if word in self._word_list("common")
        ]
        phrases = [p for p in self._phrases(text) if p not in self._word_list("false_friends")]
        return len(words) + len(re.findall(r"[^ -]+", " ".join(phrases)))

    def numbers(self, text: str) -> Iterator[int]:
        """Yield the numbers that the text spells out in this language."""
        for phrase in self._phrases(text):
            yield from self._totals(self._values[word] for word in self._word.findall(phrase))

    def _phrases(self, text: str) -> list[str]:
        return [p for p in self._phrase.findall(text) if p not in self._word_list("never_alone")]

    def _word_list(self, key: str) -> list[str]:
        return str(self._config[key]).split()

    def _totals(self, values: Iterable[int]) -> Iterator[int]:
        """Add words up: 3, 100, 20 is 320, whereas 2, 3 is two numbers."""
        parts: list[int] = []
        for value in values:
            is_multiplier = re.fullmatch("100+", str(value))  # hundred, thousand and so on
            if is_multiplier:
                multiple = sum(part for part in parts if part < value) or 1
                parts = [*(part for part in parts if part > value), multiple * value]
            elif not parts or self._continues(parts[-1], value):
                parts.append(value)
            else:
                yield sum(parts)
                parts = [value]
        yield sum(parts)

    def _continues(self, previous: int, value: int) -> bool:
        """Tell whether `value` belongs to the same number as the word before it."""
        fills_zeros = previous % 10 ** len(str(value)) == 0
        is_french = previous in (60, 80) and value < 20  # "soixante-douze" is 72
        is_inverted = (
            self._config["units_first"] and previous < 10 <= value < 100
        )  # "dreiundzwanzig"
        return bool(fills_zeros or is_french or is_inverted)


_language = cache(_Language)


def _sum_myriads(myriads: re.Match[str]) -> str:
    """Rewrite a number such as 1万2000 in digits alone."""
    parts = re.findall(r"(\d+)(\D?)", myriads[0].replace(",", ""))
    return str(sum(int(digits) * 10 ** _SCALES.get(scale, 0) for digits, scale in parts))


def _is_a_price(free: re.Match[str]) -> bool:
    """Tell whether a match of "free" is the product's price, unlike "free shipping"."""
    before = free["before"].casefold()
    start = free.start("word")
    earlier = free.string[max(start - 40, 0) : start].casefold()
    after = free.string[free.end() :][:40].casefold()
    is_no_price = (
        _PATTERNS["free_of"].fullmatch(before)
        or _PATTERNS["free_extra"].search(earlier)
        or _PATTERNS["free_for_a_while"].match(after)
    )
    if is_no_price:
        return False
    # With a capital it may follow a plan's name, as in "Starter Free".
    if free["word"] == "free" and not _PATTERNS["before_a_price"].fullmatch(before):
        return False
    return bool(_PATTERNS["after_a_price"].match(after))
