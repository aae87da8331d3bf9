"""Checks the people whom the model names for a field, and those that it named before."""

from collections.abc import Collection, Iterable, Sequence

from leadfleet.records.note import FieldValue
from leadfleet.records.page import Page
from leadfleet.records.person import MAX_PEOPLE, Person
from leadfleet.worker.page.contacts.ownership import CompanySite
from leadfleet.worker.page.contacts.pieces import phrase_pattern
from leadfleet.worker.page.contacts.staff import Staff

_MOST_CLAIMS = 2 * MAX_PEOPLE  # a note with more is not worth the time to check


def checked_people(
    claims: Sequence[Person], domain: str, pages: Collection[Page]
) -> tuple[list[Person], str]:
    """Return the people whom the pages bear out, and what the model could still correct.

    Only words that are on no page are sent back. Whose a title or a number is, the model cannot
    prove any better a second time.
    """
    claims = claims[:_MOST_CLAIMS]
    if not claims:
        return [], ""
    staff = Staff(CompanySite(domain, pages))
    people: dict[str, Person] = {}
    for person in filter(None, map(staff.confirm, claims)):
        people.setdefault(person.name.casefold(), person)

    text = "\n".join(line for page in pages for line in page.lines())
    unconfirmed = (claim for claim in claims if not _has_its_title(claim, people))
    phrases = (phrase for claim in unconfirmed for phrase in (claim.name, claim.title) if phrase)
    missing = next((phrase for phrase in phrases if not phrase_pattern(phrase).search(text)), "")
    problem = f'no page has "{missing}". Copy names and titles exactly, or leave them out.'
    return list(people.values())[:MAX_PEOPLE], problem if missing else ""


def still_named(
    people: Iterable[Person], domain: str, pages: Collection[Page], unread: Collection[str]
) -> list[Person]:
    """Return the people as the pages give them now. One whose page is `unread` stays as before."""
    staff = Staff(CompanySite(domain, pages))
    now = (person if person.url in unread else staff.confirm(person) for person in people)
    return list(filter(None, now))


def with_people(answer: FieldValue, people: Sequence[Person]) -> FieldValue:
    """Return the answer with these people, of whom the first gives its value and its quote."""
    best = people[0] if people else Person(name="")
    shown = {"value": best.name or None, "quote": best.quote, "url": best.url}
    return answer.model_copy(update={"people": tuple(people), **shown})


def _has_its_title(claim: Person, confirmed: dict[str, Person]) -> bool:
    person = confirmed.get(claim.name.casefold())
    return person is not None and person.title == claim.title
