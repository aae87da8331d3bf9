"""Forecasts the model's cost from the size of the questions, for when there is no sample."""

from typing import NamedTuple

from leadfleet.config.version import Version
from leadfleet.records.journal import Usage
from leadfleet.records.money import Micros
from leadfleet.records.price import BATCH_PRICE_FACTOR

_CHARS_PER_TOKEN = 2.5
_PROMPT_TOKENS = 1500
_TOKENS_PER_ANSWER = 60
_MIN_TEXT_TOKENS = 300
_MIN_THINKING_TOKENS = 300
_MAX_THINKING_TOKENS = 700
_OPENER_TOKENS = 1200  # its prompt, the context and the quotes
_MAX_CALLS_PER_COMPANY = 1.2


class Cost(NamedTuple):
    low: Micros = 0
    high: Micros = 0


def cost_of_new_companies(version: Version, companies: int, *, batch: bool) -> Cost:
    """Return the cost of judging companies afresh. At the high end, each gets an opener."""
    icp = version.icp
    asking = cost_of_asking(version, len(icp.for_the_model), companies, batch=batch)
    openers = cost_of_openers(version, len(icp.openers) * companies, batch=batch)
    return Cost(asking.low, asking.high + openers.high)


def cost_of_openers(version: Version, openers: int, *, batch: bool) -> Cost:
    """Return the cost of writing so many openers."""
    share = float(BATCH_PRICE_FACTOR) if batch else 1.0

    def total(output_tokens: int, calls: float) -> Micros:
        usage = Usage(input_tokens=_OPENER_TOKENS, output_tokens=output_tokens)
        return round(version.price.of(usage) * calls * openers * share)

    return Cost(total(_TOKENS_PER_ANSWER, 1), total(_MAX_THINKING_TOKENS, _MAX_CALLS_PER_COMPANY))


def cost_of_asking(version: Version, questions: int, companies: int, *, batch: bool) -> Cost:
    """Return the cost of asking so many questions about so many companies.

    The low end is for sites with almost no text, and the high end for those that fill the prompt.
    """
    if not questions:
        return Cost()

    share = float(BATCH_PRICE_FACTOR) if batch else 1.0

    def total(text_tokens: float, output_tokens: int, calls: float) -> Micros:
        usage = Usage(
            input_tokens=round(text_tokens),
            cache_read_tokens=_PROMPT_TOKENS,
            output_tokens=output_tokens,
        )
        return round(version.price.of(usage) * calls * companies * share)

    max_text_tokens = version.survey_chars / _CHARS_PER_TOKEN
    max_output_tokens = _MAX_THINKING_TOKENS + _TOKENS_PER_ANSWER * questions
    return Cost(
        low=total(_MIN_TEXT_TOKENS, _MIN_THINKING_TOKENS, 1),
        high=total(max_text_tokens, max_output_tokens, _MAX_CALLS_PER_COMPANY),
    )
