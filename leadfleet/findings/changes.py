"""Tells which of a company's answers have changed because the company or its row has."""

from collections.abc import Iterator

from leadfleet.records.codes import FoundBy
from leadfleet.records.note import Answer, Evidence, FieldValue, Note


def changed_answers(before: Note, after: Note) -> Iterator[tuple[Answer, Answer]]:
    """Yield each old answer with the new one that says something else.

    An answer that differs because the question, the model or a second opinion does is no change.
    Nor is a new opener, which is our own sentence.
    """
    for new in after.answers:
        old = next((old for old in before.answers if old.is_to_the_same_question_as(new)), None)
        if old is None or old.stated == new.stated or new.source is FoundBy.OPENER:
            continue
        if new.source is FoundBy.COLUMN:
            is_a_change = old.quote != new.quote
        else:
            is_a_change = _is_from_a_later_reading(old, before, new, after)
        if is_a_change:
            yield old, new


def _is_from_a_later_reading(old: Answer, before: Note, new: Answer, after: Note) -> bool:
    is_comparable = new.key == old.key or new.follows_a_change
    if not (new.key and is_comparable) or new.second_model:
        return False
    # The model may put one quote into other words each time that it is asked.
    if isinstance(new, FieldValue) and new.source is FoundBy.MODEL and new.quote == old.quote:
        return False
    old_time, new_time = before.read_at(old), after.read_at(new)
    return old_time is not None and new_time is not None and new_time > old_time


def for_the_history(answer: Answer) -> Answer:
    """Return what a company's history keeps of an answer.

    The history outlasts the run, and a cell must go when its own run is deleted.
    """
    kept = {"id", "source", "wording", "verdict", "value"}
    if answer.source is not FoundBy.COLUMN:
        kept |= {"quote", "url", "why"}
    if isinstance(answer, FieldValue) and answer.people:
        kept.remove("quote")  # it has the address and the number of someone who may have left
    kind = Evidence if isinstance(answer, Evidence) else FieldValue
    return kind.model_validate(answer.model_dump(include=kept))
