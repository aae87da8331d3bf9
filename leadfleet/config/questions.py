"""Identifies a question, which is a criterion or a field, by what it asks."""

import hashlib
from datetime import timedelta

from leadfleet.config.criterion import Criterion
from leadfleet.config.field_spec import FieldSpec

Question = Criterion | FieldSpec


# These keys name a question or weigh its answer, and never change the answer itself.
_BOOKKEEPING = {"id", "kind", "weight", "max_age_days"}
_COLUMN_TEST = {"column", "min", "max", "one_of", "none_of", "contains", "within_days"}
_HINTS = {"look_at", "if_absent"}


def words_of(question: Question) -> str:
    """Return what a question asks, whatever its id, kind, weight and hints."""
    return _serialize_without(question, _BOOKKEEPING | _HINTS)


def words_for_the_site(question: Question) -> str:
    """Return what a question asks of the site, without its hints on where to look."""
    return _serialize_without(question, _BOOKKEEPING | _HINTS | _COLUMN_TEST)


def request_for_the_site(question: Question) -> str:
    """Return all of a question that can change what is found on the site."""
    return _serialize_without(question, _BOOKKEEPING | _COLUMN_TEST)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _serialize_without(question: Question, keys: set[str]) -> str:
    # Defaults are left out, so that a new key leaves the hashes of stored findings as they are.
    given = question.model_dump_json(exclude=keys, exclude_defaults=True)
    return f"{type(question).__name__} {given}"


def own_max_age(question: Question) -> timedelta | None:
    """Return how long the question's evidence stays fresh, if the question sets that."""
    return None if question.max_age_days is None else timedelta(days=question.max_age_days)
