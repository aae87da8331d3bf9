"""The numbers that a text states, in digits or in words: "2.5k" is 2500, and never 2.5."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache

from leadfleet.config.data_files import read_table

_DATA = read_table("numbers.toml")
_SCALES = {word: int(power) for power, words in _DATA["scales"].items() for word in words.split()}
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
_NO_UNITS = re.compile(r"(?<![\w.])\.(?=\d)")  # $.99
_SIGN_FOR_A_POINT = re.compile(r"(?<=\d)€(?=\d\d\b)")  # 19€99
_DOTTED_DATE = re.compile(r"(?<![\d.])(\d\d?)\.(\d\d?)\.(?=\d{4}\b)")
_MYRIADS = re.compile(r"(?:\d[\d,]*[億亿万萬千만억])+\d[\d,]*[万萬千만]?")  # 1万2000
_LETTER = r"(?:[^\W\d_]|[\u0900-\u0963])"  # \w leaves out the vowel signs of Hindi


def numbers_in(text: str) -> Iterator[Decimal]:
    """Yield every number that the text states. A price of "free" is 0."""
    if any(map(_is_a_price, _PATTERNS["free"].finditer(text))):
        yield Decimal(0)
    yield from written_numbers(text)


def written_numbers(text: str, language: str = "") -> Iterator[Decimal]:
    """Yield the numbers in digits, and those in words of `language` or else of the text's own."""
    text = _DOTTED_DATE.sub(r"\1/\2/", text)
    text = _SIGN_FOR_A_POINT.sub(".", _NO_UNITS.sub("0.", _MYRIADS.sub(_added_up, text)))
    for found in _NUMBER.finditer(text):
        whole = "".join(filter(str.isdecimal, found["whole"]))
        number, scale = Decimal(f"{whole}.{found['fraction'] or 0}"), found["scale"] or ""
        yield number.scaleb(_SCALES.get(scale.casefold(), 0))
        if scale in _ALSO_UNITS and found["space"] and not found["currency"]:
            yield number
        if found["gap"] == " " and found["currency"]:  # "$29 100 users" is two numbers
            yield from map(Decimal, filter(str.isdecimal, found["whole"].split()))

    # The "million" of "40 million" is no number of its own, nor is the "one" of "no one".
    text = _NUMBER.sub(lambda found: "#" if found["scale"] in _SCALES else found[0], text.lower())
    text = _PATTERNS["idiom"].sub("#", text)
    scores = {code: _language(code).score(text) for code in _DATA["languages"]}
    likeliest = [code for code, score in scores.items() if score == max(1, *scores.values())]
    codes = [language] if language else likeliest
    for code in codes:
        yield from map(Decimal, _language(code).numbers(text))


class _Language:
    """Reads one language's number words. numbers.toml explains its keys."""

    def __init__(self, code: str) -> None:
        self._keys = keys = _DATA["defaults"] | _DATA["languages"][code]
        self._values = dict[str, int]()
        for key, step in (("ones", 1), ("tens", 10), ("hundreds", 100)):
            for count, forms in enumerate(keys[key].split(","), 1):
                self._values |= dict.fromkeys(forms.split(), count * step)
        for power, forms in keys["powers"].items():
            self._values |= dict.fromkeys(forms.split(), 10 ** int(power))
        word = "(?:{})".format("|".join(sorted(self._values, key=len, reverse=True)))
        more = f"(?:[ -]?(?:(?:{keys['joiners']})[ -]?)?{word}){{0,12}}"
        start, end = f"(?<!{_LETTER})", f"(?!{_LETTER})"
        if keys["counters"]:
            start, end = "", f"(?={keys['counters']})"
        self._phrase = re.compile(f"{start}({word}{more}){end}")
        self._word = re.compile(f"{word}(?={more}$)")

    def score(self, text: str) -> int:
        """Count the words that suggest that the text is in this language."""
        words = [word for word in re.findall(f"{_LETTER}+", text) if word in self._list("common")]
        phrases = [p for p in self._phrases(text) if p not in self._list("false_friends")]
        return len(words) + len(re.findall(r"[^ -]+", " ".join(phrases)))

    def numbers(self, text: str) -> Iterator[int]:
        for phrase in self._phrases(text):
            yield from self._totals(self._values[word] for word in self._word.findall(phrase))

    def _phrases(self, text: str) -> list[str]:
        return [p for p in self._phrase.findall(text) if p not in self._list("never_alone")]

    def _list(self, key: str) -> list[str]:
        return str(self._keys[key]).split()

    def _totals(self, values: Iterable[int]) -> Iterator[int]:
        """Add words up: 3, 100, 20 is 320, whereas 2, 3 is two numbers."""
        parts: list[int] = []
        for value in values:
            if re.fullmatch("100+", str(value)):
                multiple = sum(part for part in parts if part < value) or 1
                parts = [*(part for part in parts if part > value), multiple * value]
            elif not parts or self._continues(parts[-1], value):
                parts.append(value)
            else:
                yield sum(parts)
                parts = [value]
        yield sum(parts)

    def _continues(self, previous: int, value: int) -> bool:
        fills_zeros = previous % 10 ** len(str(value)) == 0
        is_french = previous in (60, 80) and value < 20  # "soixante-douze" is 72
        is_inverted = self._keys["units_first"] and previous < 10 <= value < 100  # "dreiundzwanzig"
        return bool(fills_zeros or is_french or is_inverted)


_language = cache(_Language)


def _added_up(myriads: re.Match[str]) -> str:
    parts = re.findall(r"(\d+)(\D?)", myriads[0].replace(",", ""))
    return str(sum(int(digits) * 10 ** _SCALES.get(scale, 0) for digits, scale in parts))


def _is_a_price(free: re.Match[str]) -> bool:
    before, start = free["before"].casefold(), free.start("word")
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
