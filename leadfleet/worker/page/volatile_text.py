"""Masks the text that changes on a page by itself: dates, times, tokens and counts.

A page whose masked text is the same as before need not be judged again.
"""

import re
from functools import lru_cache

from leadfleet.config import markup

_MONTH = rf"(?:{markup.expression('month')})\b\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE_FORMS = (
    r"\d{4}-\d\d-\d\dt[\d:.+z-]+",  # 2025-03-14T09:30:00Z
    r"\d{1,4}[./-]\d\d?[./-]\d{1,4}",  # 14.03.2025
    rf"{_DAY} (?:of |de )?{_MONTH}(?:,? (?:de )?\d{{4}})?",  # 14th of March 2025
    rf"{_MONTH} {_DAY}(?:,? \d{{4}})?",  # March 14, 2025
    rf"{_MONTH},? \d{{4}}",  # March 2025
    markup.expression("relative_date"),
)
DATES = re.compile(
    rf"\b(?:{'|'.join(_DATE_FORMS)})(?!\w)|{markup.expression('copyright_year')}", re.IGNORECASE
)
_TOKENS = markup.pattern("token")
_CLOCK_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?z?(?: ?[ap]m)?"
_TIME_ZONE = r" [A-Z]{1,3}T\b| UTC| ?[+-]\d\d:?\d\d"
# A weekday's abbreviation counts only before a date, which has been masked by then.
_WEEKDAY = rf"{markup.expression('weekday')}|(?:{markup.expression('short_weekday')})(?=,? #)"
_TIMES = re.compile(rf"\b(?:(?i:{_CLOCK_TIME})(?:{_TIME_ZONE})?|(?i:{_WEEKDAY}))(?!\w)")
# Not a 0, since none of a thing is news, nor the number in a name such as SOC 2 or ISO27001.
COUNTS = re.compile(r"(?<![\w.,])(?<![A-Z]{3}[ -])(?!0\b(?![.,]\d))\d+(?:[.,]\d+)*[kKM]?\b")
_PLURAL_AFTER_MASK = re.compile(r"(?<=# )(\w+?)s\b")
_RUN_OF_MASKS = re.compile(r"#(?:[ ,]*(?:at )?#)+")
_MIN_LARGE_COUNT = 100

# The patterns above are slow, and these filters rule most lines out quickly.
_MAY_BE_VOLATILE = re.compile(
    rf"[\d=:]|{markup.expression('volatile_word')}|\w{{24}}", re.IGNORECASE
)
_MAY_BE_DATED = re.compile(
    rf"\d{{4}}|\d[./-]\d\d?[./-]|\d\w?\w?\.? (?:of |de )?{_MONTH}|[a-zé.] \d\d?(?:st|nd|rd|th)?\b"
    rf"|{markup.expression('relative_date_word')}",
    re.IGNORECASE,
)
_MAY_HAVE_A_TOKEN = re.compile(r"[=:]|\d[a-z]|[a-z]\d|\w{24}", re.IGNORECASE)


@lru_cache(maxsize=2048)
def mask_volatile(line: str, keeps_dates: bool, keeps_numbers: bool) -> str:
    """Return the line with "#" in place of each date, time, token and count.

    Opening hours lose only their tokens, and so does a line with a date if `keeps_dates` is set.
    `keeps_numbers` leaves the counts.
    """
    if not _MAY_BE_VOLATILE.search(line):
        return line
    masked = DATES.sub("#", line) if _MAY_BE_DATED.search(line) else line
    has_a_date = masked != line
    may_have_times = has_a_date or ":" in masked or "day" in masked
    times = _TIMES.findall(masked) if may_have_times else []
    is_opening_hours = not has_a_date and len(times) > 1
    if is_opening_hours or (keeps_dates and has_a_date):
        return _TOKENS.sub("#", line)

    if times:
        masked = _TIMES.sub("#", masked)
    if _MAY_HAVE_A_TOKEN.search(masked):
        masked = _TOKENS.sub("#", masked)
    if not keeps_numbers:
        masked = COUNTS.sub("#", masked)
        masked = _PLURAL_AFTER_MASK.sub(r"\1", masked)  # so that "1 review" equals "2 reviews"
    return _RUN_OF_MASKS.sub("#", masked)


def differs_only_in_volatile_text(was: str, now: str) -> bool:
    """Tell whether two quotes differ only in their dates, or slightly in a large count."""
    was = DATES.sub("#", was)
    now = DATES.sub("#", now)
    if COUNTS.sub("#", was) != COUNTS.sub("#", now):
        return False
    pairs = zip(_counts_in(was), _counts_in(now), strict=False)
    return all(_is_about_the_same(old, new) for old, new in pairs)


def _counts_in(text: str) -> list[int]:
    return [int(re.sub(r"\D", "", count)) for count in COUNTS.findall(text)]


def _is_about_the_same(old: int, new: int) -> bool:
    return old == new or (old >= _MIN_LARGE_COUNT and abs(new - old) <= old / 4)
