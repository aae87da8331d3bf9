"""A version: the ICP, model and bounds that a run's domains are judged under."""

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
    """What a finding must have been asked, to answer a question."""

    key: str  # covers the question and its hints and, for the model, the context, model and bounds
    wording: str  # covers the question's words alone


class Version(Record):
    icp: Icp
    model: str
    bounds: Bounds
    price: Price
    timing: Timing

    @cached_property
    def id(self) -> str:
        """Covers what can change a verdict; price and timing cannot."""
        named = f"{self.icp.version} {self.model} {self._unusual_bounds(self._asked_of_the_site)}"
        return hashlib.sha256(named.encode()).hexdigest()[:8]

    @cached_property
    def question_keys(self) -> dict[str, QuestionKey]:
        """Return the key of each question that is asked of the site, by its id."""
        judge = f"{self.icp.context} {self.model} {self._unusual_bounds(0)}"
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
        """None if code decides every question, so that no key is needed."""
        return self.model if self.icp.for_the_model else None

    @property
    def max_pages(self) -> int:
        return self.bounds.max_pages or MAX_PAGES

    @property
    def survey_chars(self) -> int:
        return self.bounds.survey_chars or SURVEY_CHARS

    @property
    def most_chars(self) -> int:
        """Return how much page text one transcript may hold, over all of its turns."""
        return 4 * self.survey_chars

    def with_icp(self, icp: Icp) -> "Version":
        return self._but(icp=icp)

    def with_model(self, other: PricedModel) -> "Version":
        return self._but(model=other.model, price=other.price)

    def _but(self, **changes: object) -> "Version":
        """Copy the version without its cached properties, which model_copy would keep."""
        fields = {name: getattr(self, name) for name in Version.model_fields}
        return Version(**(fields | changes))

    def output_tokens(self, *, after_a_cut: bool = False) -> int:
        usual = usual_output_tokens(self._asked_of_the_site)
        return self.bounds.max_output_tokens or usual * (3 if after_a_cut else 1)

    @cached_property
    def cost_cap(self) -> Micros:
        """Every turn at an ordinary size, and room to reserve the worst case of one more."""
        bounds = self.bounds
        if bounds.max_domain_usd is not None:
            return to_micros(bounds.max_domain_usd)
        ordinary = Usage(
            input_tokens=(self._prompt_bytes + self.survey_chars) // 3,
            output_tokens=self.output_tokens() // 4,
        )
        return bounds.max_steps * self.price.of(ordinary) + self._dearest_call

    @property
    def usual_reservation(self) -> Micros:
        """Return what is set aside for a first call that fills its room."""
        return self.price.worst_case(self._prompt_bytes + self.survey_chars, self.output_tokens())

    @property
    def _dearest_call(self) -> Micros:
        size = self._prompt_bytes + self.most_chars * 3
        return self.price.worst_case(size, self.output_tokens(after_a_cut=True))

    @property
    def _prompt_bytes(self) -> int:
        return _PROMPT_BYTES + len(self.icp.model_dump_json().encode())

    @property
    def _asked_of_the_site(self) -> int:
        return sum(question.on_site is not None for question in self.icp.questions)

    def _unusual_bounds(self, questions: int) -> str:
        """Defaults are left out, so that adding a bound keeps stored ids; changing one does not."""
        is_usual = self.bounds.max_output_tokens == usual_output_tokens(questions)
        as_usual = {"max_output_tokens"} if is_usual else set()
        return self.bounds.model_dump_json(exclude_defaults=True, exclude=as_usual)


def freeze(icp: Icp, settings: Settings, earlier: Version | None = None) -> Version:
    """The version to judge under. A setting left unset keeps the value it had `earlier`."""
    keeps_model = earlier is not None and "model" not in settings.model_fields_set
    model = earlier.model if earlier and keeps_model else settings.model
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
    given = settings.model_fields_set & type(limits).model_fields.keys()
    return limits.model_copy(update={name: getattr(settings, name) for name in given})
