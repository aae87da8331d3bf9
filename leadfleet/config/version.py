"""Defines a version: the ICP, model and bounds that a run's domains are judged under."""

import hashlib
from functools import cached_property
from typing import NamedTuple, TypeVar

from leadfleet.config.bounds import MAX_PAGES, SURVEY_CHARS, Bounds, Timing, usual_output_tokens
from leadfleet.config.icp import Icp
from leadfleet.config.price_lookup import given_price, list_price
from leadfleet.config.questions import request_for_the_site, short_hash, words_for_the_site
from leadfleet.config.settings import Settings
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy
from leadfleet.records.journal import Usage
from leadfleet.records.money import Micros, to_micros
from leadfleet.records.price import Price, PricedModel

Limits = TypeVar("Limits", Bounds, Timing)

_PROMPT_BYTES = 12_000  # room for the system prompt, the ICP and the tools


class QuestionKey(NamedTuple):
    """Holds the hashes by which a stored finding is matched to a question."""

    key: str  # covers the question and its hints and, for the model, the context, model and bounds
    wording: str  # covers the question's words alone


class Version(Record):
    """Holds all that a worker needs to judge a domain, and derives the limits from it."""

    icp: Icp
    model: str
    bounds: Bounds
    price: Price
    timing: Timing

    @cached_property
    def id(self) -> str:
        """Return a hash of what can change a verdict, which price and timing cannot."""
        bounds = self._non_default_bounds(self._site_question_count)
        return hashlib.sha256(f"{self.icp.version} {self.model} {bounds}".encode()).hexdigest()[:8]

    @cached_property
    def question_keys(self) -> dict[str, QuestionKey]:
        """Return the key of each question that is asked of the site, by its id."""
        judge = f"{self.icp.context} {self.model} {self._non_default_bounds(0)}"
        keys = {}
        for question in self.icp.questions:
            if question.on_site is None:
                continue
            request = request_for_the_site(question)
            if question.on_site is FoundBy.MODEL:
                request += judge
            wording = words_for_the_site(question)
            keys[question.id] = QuestionKey(short_hash(request), short_hash(wording))
        return keys

    @property
    def model_to_check(self) -> str | None:
        """Return the model, or None if code decides every question and no API key is needed."""
        return self.model if self.icp.for_the_model else None

    @property
    def max_pages(self) -> int:
        return self.bounds.max_pages or MAX_PAGES

    @property
    def survey_chars(self) -> int:
        """Return how much text of a site's first pages the model is shown."""
        return self.bounds.survey_chars or SURVEY_CHARS

    @property
    def max_transcript_chars(self) -> int:
        """Return how much page text one transcript may hold, over all of its turns."""
        return 4 * self.survey_chars

    def with_icp(self, icp: Icp) -> "Version":
        return self._replace(icp=icp)

    def with_model(self, other: PricedModel) -> "Version":
        return self._replace(model=other.model, price=other.price)

    def _replace(self, **changes: object) -> "Version":
        """Copy the version without its cached properties, which model_copy would keep."""
        fields = {name: getattr(self, name) for name in Version.model_fields}
        return Version(**(fields | changes))

    def output_tokens(self, *, after_a_cut: bool = False) -> int:
        """Return the limit on a turn's tokens. The default triples after a turn was cut off."""
        usual = usual_output_tokens(self._site_question_count)
        return self.bounds.max_output_tokens or usual * (3 if after_a_cut else 1)

    @cached_property
    def cost_cap(self) -> Micros:
        """Return the most that one domain may cost.

        By default, that is every turn at an ordinary size, and the worst case of one more.
        """
        bounds = self.bounds
        if bounds.max_domain_usd is not None:
            return to_micros(bounds.max_domain_usd)
        ordinary = Usage(
            input_tokens=(self._prompt_bytes + self.survey_chars) // 3,
            output_tokens=self.output_tokens() // 4,
        )
        return bounds.max_steps * self.price.of(ordinary) + self._max_call_cost

    @property
    def least_reservation(self) -> Micros:
        """Return what is set aside for a call that has no text at all."""
        return self.price.worst_case(0, self.output_tokens())

    @property
    def usual_reservation(self) -> Micros:
        """Return what is set aside for a first call of the greatest size."""
        return self.price.worst_case(self._prompt_bytes + self.survey_chars, self.output_tokens())

    @property
    def _max_call_cost(self) -> Micros:
        size = self._prompt_bytes + self.max_transcript_chars * 3
        return self.price.worst_case(size, self.output_tokens(after_a_cut=True))

    @property
    def _prompt_bytes(self) -> int:
        return _PROMPT_BYTES + len(self.icp.model_dump_json().encode())

    @property
    def _site_question_count(self) -> int:
        return sum(question.on_site is not None for question in self.icp.questions)

    def _non_default_bounds(self, questions: int) -> str:
        """Serialize the bounds without defaults, so that adding a bound keeps stored ids."""
        is_usual = self.bounds.max_output_tokens == usual_output_tokens(questions)
        as_usual = {"max_output_tokens"} if is_usual else set()
        return self.bounds.model_dump_json(exclude_defaults=True, exclude=as_usual)


def freeze(icp: Icp, settings: Settings, earlier: Version | None = None) -> Version:
    """Return the version to judge under. An unset setting keeps the value it had `earlier`."""
    model = settings.model
    if earlier and "model" not in settings.model_fields_set:
        model = earlier.model
    price = given_price(settings)
    if price is None and earlier and earlier.model == model and earlier.price.given:
        price = earlier.price
    return Version(
        icp=icp,
        model=model,
        price=price or list_price(model),
        bounds=overlay(earlier.bounds if earlier else Bounds(), settings),
        timing=overlay(earlier.timing if earlier else Timing(), settings),
    )


def overlay(limits: Limits, settings: Settings) -> Limits:
    """Return a copy of the limits, with the values that the settings set explicitly."""
    given = settings.model_fields_set & type(limits).model_fields.keys()
    return limits.model_copy(update={name: getattr(settings, name) for name in given})
