"""What changes on a page by itself: dates, tokens and counters."""

import re
from functools import lru_cache

_MONTH = (
    r"(?:jan|f[eé][bv]|m[aä]r|a[pvb]r|ma[yi]|ju[nl]|jui|aug|ao[uû]|ago|sep|o[ck]t|nov|d[eéi][cz]"
    r"|ene)[a-zé]{0,7}\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_SPAN = r"(?:an?|\d+\+?) ?[a-zéí]{1,9}"
_DATE = (
    rf"\b(?:\d{{4}}-\d\d-\d\dt[\d:.+z-]+|\d{{1,4}}[./-]\d\d?[./-]\d{{1,4}}"
    rf"|{_DAY} (?:of |de )?{_MONTH}(?:,? (?:de )?\d{{4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?"
    rf"|{_MONTH},? \d{{4}}|{_SPAN} ago|(?:vor|il y a|hace) (?:\d+|eine[mr]|une?) \w+"
    r"|today|yesterday|just now|last (?:week|month))(?!\w)"
    r"|(?:©|\(c\)|copyright) ?(?:\d{4} ?[-–] ?)?\d{4}"
)
_TOKEN = (
    r"(?<=[?&])\w+=[^\s\]&]*|\b(?:token|session|nonce|build|id)[:=] ?[\w-]{6,}"
    r"|\b(?=[\w-]*\d[a-z])(?=[\w-]*[a-z]\d)[\w-]{6,}|\b(?=[a-z]*\d)(?=\d*[a-z])\w{12,}"
    r"|\b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{6,}\b|\b[a-z]{24,}\b"
)
DATES = re.compile(_DATE, re.IGNORECASE)
_TOKENS = re.compile(_TOKEN, re.IGNORECASE)
_TIMES = re.compile(
    r"\b(?:(?i:\d\d?:\d\d(?::\d\d(?:\.\d+)?)?z?(?: ?[ap]m)?)"
    r"(?: [A-Z]{1,3}T\b| UTC| ?[+-]\d\d:?\d\d)?"
    r"|(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:mon|tue|wed|thu|fri|sat|sun)(?=,? #)))(?!\w)"
)
# Not a 0, since none of a thing is news, nor the number in a name such as SOC 2 or ISO27001.
COUNTS = re.compile(r"(?<![\w.,])(?<![A-Z]{3}[ -])(?!0\b(?![.,]\d))\d+(?:[.,]\d+)*[kKM]?\b")
# The patterns above are slow, and these rule most lines out quickly.
_MAY_PASS = re.compile(r"[\d=:]|day\b|\b(?:ago|now|last|vor|hace|il y a)\b|\w{24}", re.IGNORECASE)
_MAY_BE_DATED = re.compile(
    rf"\d{{4}}|\d[./-]\d\d?[./-]|\d\w?\w?\.? (?:of |de )?{_MONTH}|[a-zé.] \d\d?(?:st|nd|rd|th)?\b"
    r"|ago\b|day\b|\b(?:vor|hace|il y|just|last) ",
    re.IGNORECASE,
)
_MAY_HAVE_A_TOKEN = re.compile(r"[=:]|\d[a-z]|[a-z]\d|\w{24}", re.IGNORECASE)


@lru_cache(maxsize=2048)
def steady(line: str, keeps_dates: bool, keeps_numbers: bool) -> str:
    """The line, with a mark in place of each."""
    if not _MAY_PASS.search(line):
        return line
    dated = DATES.sub("#", line) if _MAY_BE_DATED.search(line) else line
    times = _TIMES.findall(dated) if ":" in dated or "day" in dated or dated != line else ()
    is_opening_hours = dated == line and len(times) > 1
    if is_opening_hours or (keeps_dates and dated != line):
        return _TOKENS.sub("#", line)
    line = _TIMES.sub("#", dated) if times else dated
    line = _TOKENS.sub("#", line) if _MAY_HAVE_A_TOKEN.search(line) else line
    if not keeps_numbers:
        line = re.sub(r"(?<=# )(\w+?)s\b", r"\1", COUNTS.sub("#", line))
    return re.sub(r"#(?:[ ,]*(?:at )?#)+", "#", line)


def has_only_ticked_on(was: str, now: str) -> bool:
    """Whether two quotes differ in no more than a date, or a little in a large count."""
    was, now = DATES.sub("#", was), DATES.sub("#", now)
    if COUNTS.sub("#", was) != COUNTS.sub("#", now):
        return False
    counts = ([int(re.sub(r"\D", "", x)) for x in COUNTS.findall(text)] for text in (was, now))
    pairs = zip(*counts, strict=False)
    return all(old == new or (old >= 100 and abs(new - old) <= old / 4) for old, new in pairs)
