"""Masks the text that changes on a page by itself: dates, times and tokens.

Every other number is left as it is, since a count or a price may be the very news.
"""

import re
from functools import lru_cache

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern

_MONTH = rf"(?:{markup.expression('month')})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º|\.)?"
_DAY_NUMBER = r"(?:0?[1-9]|[12]\d|3[01])"
_MONTH_NUMBER = r"(?:0?[1-9]|1[0-2])"
_DAY_AND_MONTH = rf"(?:{_DAY_NUMBER}[./-]{_MONTH_NUMBER}|{_MONTH_NUMBER}[./-]{_DAY_NUMBER})"
_FULL_YEAR = r"(?:19|20)\d\d"
_SHORT_YEAR = rf"[0-3]\d(?! ?(?:{markup.expression('unit')})(?!\w))"
# A phone number or a version has more groups of digits than these, and a list of sizes has a unit.
_IN_DIGITS = (
    rf"(?<!\d[./-])(?:{_FULL_YEAR}[./-]{_MONTH_NUMBER}[./-]{_DAY_NUMBER}"
    rf"|{_DAY_AND_MONTH}[./-](?:{_FULL_YEAR}|{_SHORT_YEAR}))(?![./-]\d)"
)
_DATE_FORMS = (
    r"\d{4}-\d\d-\d\dt[\d:.+z-]+",  # 2025-03-14T09:30:00Z
    _IN_DIGITS,  # 14.03.2025
    rf"{_DAY} (?:of |de )?{_MONTH}(?:,? (?:de )?\d{{4}})?",  # 14th of March 2025
    rf"\d\d?-{_MONTH}-(?:\d\d){{1,2}}",  # 14-Mar-2025
    rf"{_MONTH} {_DAY}(?:,? \d{{4}})?",  # March 14, 2025
    rf"{_MONTH},? \d{{4}}",  # March 2025
    markup.expression("relative_date"),
)
_EAST_ASIAN_DATE = (
    r"(?:\d{4}|令和\d\d?)[年년] ?\d\d?[月월](?: ?\d\d?[日일])?|\d\d?[月월] ?\d\d?[日일]"
    r"|\d+ ?(?:分|時間|日|週間)前"
)
_DATE = rf"\b(?:{'|'.join(_DATE_FORMS)})(?!\w)|{_EAST_ASIAN_DATE}"
_DATES = FilteredPattern(re.compile(_DATE, re.IGNORECASE))
_COPYRIGHT_YEAR = markup.filtered_pattern("copyright_year")
_YEAR = re.compile(rf"(?<![\d.,]){_FULL_YEAR}(?!\d)")
_TOKENS = markup.pattern("token")
_CLOCK_TIME = r"\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?z?(?: ?[ap]m)?"
_TIME_ZONE = r" [A-Z]{1,3}T\b| UTC| ?[+-]\d\d:?\d\d"
_TIMES = FilteredPattern(re.compile(rf"\b(?i:{_CLOCK_TIME})(?:{_TIME_ZONE})?(?!\w)"))
# Without one of these, a time may be that at which a shop closes.
_TELLS_THE_TIME = re.compile(
    rf"\d:\d\d:\d\d|\d(?:{_TIME_ZONE})|(?i:{markup.expression('time_of_writing')})"
)
_OPENING_HOURS = markup.pattern("opening_hours")
# A weekday counts only next to a date, which has been masked by then. "Closed on Monday" is a fact.
_WEEKDAYS = re.compile(
    rf"\b(?:{markup.expression('weekday', 'short_weekday')})(?=,? #)"
    r"|(?<=#)[（(][月火水木金土日][）)]",
    re.IGNORECASE,
)
_RUN_OF_MASKS = re.compile(r"#(?:[ ,]*(?:at |à |um )?#)+")

# These rule most lines out at once. Tokens are told by lookaheads, which no filter can follow.
_MAY_BE_VOLATILE = FilteredPattern(
    re.compile(rf"[\d=:]|{markup.expression('volatile_word')}", re.IGNORECASE)
)
_MAY_HAVE_A_TOKEN = markup.filtered_pattern("sign_of_a_token")


@lru_cache(maxsize=2048)
def mask_volatile(line: str) -> str:
    """Return the line with "#" in place of each date, time and token, but for opening hours."""
    if not _MAY_BE_VOLATILE.search(line):
        return line
    masked = mask_dates_and_tokens(line)
    is_a_clock = len(_TIMES.findall(masked)) == 1 and _TELLS_THE_TIME.search(masked)
    return _TIMES.sub("#", masked) if is_a_clock and not _OPENING_HOURS.search(masked) else masked


def mask_dates_and_tokens(line: str) -> str:
    """Return the line with "#" in place of each token, and of each date with its time of day."""
    masked = _DATES.sub("#", _COPYRIGHT_YEAR.sub("#", line))
    if masked != line:
        masked = _WEEKDAYS.sub("#", masked)
        if len(_TIMES.findall(masked)) == 1:
            masked = _TIMES.sub("#", masked)
    if _MAY_HAVE_A_TOKEN.may_match(masked):
        masked = _TOKENS.sub("#", masked)
    return _RUN_OF_MASKS.sub("#", masked)


def has_a_date(line: str) -> bool:
    """Tell whether the line has a date or a year, other than that of a copyright notice."""
    text = _COPYRIGHT_YEAR.sub("", line)
    return bool(_YEAR.search(text) or _DATES.search(text))
