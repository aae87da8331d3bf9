"""Describes in words how one version differs from another."""

from collections.abc import Callable, Iterator
from typing import Any

from leadfleet.config.questions import Question
from leadfleet.config.version import Version


def changes_between(
    old: Version, new: Version, name_of: Callable[[Question], str] = lambda question: question.id
) -> Iterator[str]:
    """Describe each difference between two versions that can change a verdict."""

    def definition(question: Question) -> dict[str, Any]:
        return question.model_dump(exclude={"weight", "max_age_days"})

    before = {question.id: definition(question) for question in old.icp.questions}
    after = {question.id: definition(question) for question in new.icp.questions}
    in_both = [q for q in new.icp.questions if q.id in before]
    yield from (f"added {name_of(q)}" for q in new.icp.questions if q.id not in before)
    yield from (f"removed {name_of(q)}" for q in old.icp.questions if q.id not in after)
    yield from (f"changed {name_of(q)}" for q in in_both if before[q.id] != after[q.id])
    if old.icp.context != new.icp.context:
        yield "changed the context"
    if old.model != new.model:
        yield f"{new.model} in place of {old.model}"
    if old.bounds != new.bounds:
        yield "changed the bounds"
