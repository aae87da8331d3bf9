"""Works out what a model call costs."""

import math
from decimal import Decimal

from leadfleet.records.base import Record
from leadfleet.records.journal import Usage
from leadfleet.records.money import Micros

# Tools bring a prompt of the API's own, which no request shows.
HIDDEN_PROMPT_TOKENS = 1000
BATCH_PRICE_FACTOR = Decimal("0.5")
SEARCH_FEE: Micros = 10_000  # for each web search, in a batch too
_US_ONLY_FACTOR = Decimal("1.1")


class Rates(Record):
    """Holds prices in dollars per million tokens, which is micro-dollars per token."""

    above_tokens: int = 0  # these rates apply to prompts longer than this
    input: Decimal
    cache_write: Decimal
    cache_read: Decimal
    output: Decimal


class Price(Record):
    """Holds a model's rates, which may rise with the length of the prompt."""

    tiers: tuple[Rates, ...]  # in rising order of `above_tokens`, from 0
    given: bool = False  # the user set it, so it was not looked up

    def of(self, usage: Usage) -> Micros:
        """Return the cost of a call with this usage."""
        rates = self._rates(usage.all_input_tokens)
        listed = (
            usage.input_tokens * rates.input
            + usage.cache_write_tokens * rates.cache_write
            + usage.cache_read_tokens * rates.cache_read
            + usage.output_tokens * rates.output
        )
        factor = Decimal(1)
        if usage.is_us_only:
            factor *= _US_ONLY_FACTOR
        if usage.in_batch:
            factor *= BATCH_PRICE_FACTOR
        return math.ceil(listed * factor) + usage.web_searches * SEARCH_FEE

    def worst_case(self, input_tokens: int, output_tokens: int) -> Micros:
        """Return the most that a call of this size can cost, which is reserved beforehand."""
        input_tokens += HIDDEN_PROMPT_TOKENS
        rates = self._rates(input_tokens)
        dearest = max(rates.input, rates.cache_write)
        # A workspace may be set to US-only inference, and only the answer says so.
        return math.ceil((input_tokens * dearest + output_tokens * rates.output) * _US_ONLY_FACTOR)

    def _rates(self, input_tokens: int) -> Rates:
        return next(r for r in reversed(self.tiers) if r.above_tokens < max(input_tokens, 1))


class PricedModel(Record):
    model: str
    price: Price
