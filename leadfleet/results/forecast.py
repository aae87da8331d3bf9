"""What some work would cost, from the size of its questions, where no sample can say."""

from typing import NamedTuple

from leadfleet.config.version import Version
from leadfleet.records.journal import Usage
from leadfleet.records.money import Micros
from leadfleet.records.price import BATCH_SHARE

_CHARS_PER_TOKEN = 2.5
_PROMPT_TOKENS, _TOKENS_AN_ANSWER = 1500, 60
_LEAST_THINKING, _MOST_THINKING, _MOST_CALLS = 300, 700, 1.2


class Cost(NamedTuple):
    low: Micros = 0
    high: Micros = 0


def cost_of_asking(version: Version, questions: int, companies: int, *, batch: bool) -> Cost:
    """From sites that say next to nothing, to sites that fill all the room they get."""
    if not questions:
        return Cost()

    def for_all(text_tokens: float, output_tokens: int, calls: float) -> Micros:
        usage = Usage(
            input_tokens=round(text_tokens),
            cache_read_tokens=_PROMPT_TOKENS,
            output_tokens=output_tokens,
        )
        return round(
            version.price.of(usage) * calls * companies * float(BATCH_SHARE if batch else 1)
        )

    most_output = _MOST_THINKING + _TOKENS_AN_ANSWER * questions
    return Cost(
        for_all(300, _LEAST_THINKING, 1),
        for_all(version.survey_chars / _CHARS_PER_TOKEN, most_output, _MOST_CALLS),
    )
