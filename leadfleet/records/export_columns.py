"""Defines the columns that an export adds to a list. A new column is one line in `_TRAILING`."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from enum import Enum, auto
from operator import attrgetter
from typing import NamedTuple

from leadfleet.records.codes import Segment, Skip, Status
from leadfleet.records.edit_key import EditKey
from leadfleet.records.entry import Entry
from leadfleet.records.money import to_dollars
from leadfleet.records.note import Evidence, Note
from leadfleet.records.person import Person
from leadfleet.records.row import Cell, Row
from leadfleet.records.website import Quote, is_row_key


class Result(NamedTuple):
    """Holds a row of the list with all that its columns are made from."""

    row: Row
    entry: Entry | None
    skip: Skip | None  # with an entry only where a person has decided the domain all the same
    score: int | None = None
    final_domain: str = ""
    usual_column: str = ""
    tier: str = ""
    evidence: tuple[Evidence, ...] = ()  # for each criterion, with this row's own cells for rules

    @property
    def status(self) -> Status:
        return self.entry.status if self.entry and not self.skip else Status.SKIPPED

    @property
    def segment(self) -> Segment | None:
        return self.entry.final_segment if self.entry else None

    @property
    def domain(self) -> str:
        """Return the row's domain, or "" while it has only a name."""
        return "" if is_row_key(self.row.domain) else self.row.domain

    @property
    def has_a_doubtful_website(self) -> bool:
        """Tell whether a person has yet to confirm that the domain is this row's company's."""
        website = self.row.website
        return bool(website and self.entry and website.awaits_a_person(self.entry.override))


class Holds(Enum):
    """Names the kind of value in a column, which decides its format in a workbook or a CRM."""

    WORD = auto()
    PROSE = auto()
    LINK = auto()
    NUMBER = auto()
    AMOUNT = auto()  # a number for which 0 would be a claim
    SWITCH = auto()
    TIME = auto()
    PEOPLE = auto()  # of a field, which has a column for each detail of its best match
    ASIDE = auto()  # of no use in a CRM


Value = Callable[[Result], Cell | None]


class Column(NamedTuple):
    """Names an export column, and says how to get its value from a result."""

    name: str
    value: Value  # None is a blank cell
    holds: Holds = Holds.WORD
    for_blank: Value | None = None  # what an importer gets in place of a blank

    def cell(self, result: Result) -> Cell:
        return "" if (value := self.value(result)) is None else value


def cells_of(columns: Sequence[Column], results: Sequence[Result]) -> Iterator[tuple[Cell, ...]]:
    """Return each result's cells. Going down one column at a time is quicker than going across."""
    by_column = [["" if v is None else v for v in map(c.value, results)] for c in columns]
    return zip(*by_column, strict=True)


def _of_entry(value: Callable[[Entry], Cell | None]) -> Value:
    """Wrap a function of an entry, so that a row with no entry gets a blank."""
    return lambda result: value(result.entry) if result.entry else None


def _of_note(value: Callable[[Note], Cell | None]) -> Value:
    """Wrap a function of a note, so that a row with no note gets a blank."""
    return lambda result: value(result.entry.note) if result.entry and result.entry.note else None


def _of_best_match(place: int, value: Callable[[Person], Cell]) -> Value:
    """Wrap a function of the first person in the people field at `place`."""
    return _of_note(lambda note: next(map(value, note.fields[place].people), None))


def _cost(entry: Entry) -> float | None:
    return float(to_dollars(entry.cost)) if entry.ended else None


def _needs_review(result: Result) -> bool | None:
    entry = result.entry
    if result.has_a_doubtful_website or (entry and entry.needs_review):
        return True
    return False if entry and entry.note else None


def _summary(result: Result) -> str | None:
    if entry := result.entry:
        return entry.note.summary if entry.note else entry.detail
    return result.row.website.why_none if result.row.website else None


def _address_from(result: Result) -> str:
    row = result.row
    if row.website:
        return row.website.how_found
    return result.domain and (row.source or result.usual_column)


def _of_address_quotes(value: Callable[[list[Quote]], str]) -> Value:
    """Wrap a function of the words by which a site was found, so that other rows get a blank."""
    return lambda r: value(r.row.website.quotes) if r.row.website and r.row.website.quotes else None


def _time(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def _has_its_segment_since(note: Note) -> str | None:
    return _time(note.segment_history[-1].at) if note.history else None


def _signals(note: Note) -> str:
    """Describe the answers that have changed lately, as in "hiring: met (2027-01-04)"."""
    described = []
    for name, change in note.signals.items():
        described.append(f"{name}: {change.new.stated_text} ({change.at.astimezone(UTC).date()})")
    return "; ".join(described)


_LEADING = (
    Column("lf_domain", lambda result: result.domain),
    Column("lf_status", lambda result: result.status),
    Column("lf_segment", lambda result: result.segment),
    Column("lf_reason", lambda r: r.skip or (r.entry.latest_reason if r.entry else None)),
    Column("lf_needs_review", _needs_review, Holds.SWITCH),
    Column("lf_company", _of_note(lambda note: note.company)),
    Column("lf_summary", _summary, Holds.PROSE),
    Column("lf_next_action", _of_entry(lambda entry: entry.next_action), Holds.PROSE),
)
# An ICP may have an id that gives one of these names. Its column keeps it, and ours gains a "_".
_TRAILING = (
    Column("lf_score", lambda result: result.score, Holds.NUMBER),
    Column("lf_overridden", _of_entry(lambda entry: entry.override is not None), Holds.SWITCH),
    Column("lf_machine_segment", _of_entry(lambda entry: entry.segment)),
    Column("lf_override_comment", _of_entry(lambda e: e.override.comment if e.override else None)),
    Column("lf_final_domain", lambda result: result.final_domain),
    Column("lf_previous_segment", _of_note(lambda note: note.previous_segment)),
    Column(
        "lf_changed_at",
        _of_note(lambda note: note.previous_segment and _has_its_segment_since(note)),
        Holds.TIME,
        for_blank=_of_note(_has_its_segment_since),
    ),
    Column("lf_address_from", _address_from, Holds.ASIDE),
    Column("lf_edit_key", _of_entry(lambda entry: str(EditKey.of(entry))), Holds.ASIDE),
    Column("lf_tier", lambda result: result.tier or None),
    Column("lf_signals", _of_note(_signals), Holds.PROSE),
    Column(
        "lf_address_quote",
        _of_address_quotes(lambda quotes: " … ".join(quote.text for quote in quotes)),
        Holds.ASIDE,
    ),
    Column("lf_address_url", _of_address_quotes(lambda quotes: quotes[-1].url), Holds.ASIDE),
)


def columns(
    criteria: Sequence[str], fields: Sequence[tuple[str, Holds]], icp_version: str = ""
) -> list[Column]:
    """Return all the columns, in order, for an ICP whose criteria and fields have these ids."""
    own: list[Column] = []
    for place, name in enumerate(criteria):
        own += _of_criterion(name, place)
    for place, (name, holds) in enumerate(fields):
        own += _of_field(name, holds, place)
    taken = {column.name for column in own}
    return [
        *_LEADING,
        *own,
        Column("lf_checked_at", _of_note(lambda note: _time(note.checked_at)), Holds.TIME),
        Column("lf_pages_fetched", _of_note(lambda note: note.pages_fetched), Holds.NUMBER),
        Column("lf_cost_usd", _of_entry(_cost), Holds.NUMBER),
        Column("lf_model", _of_note(lambda note: note.model)),
        Column(
            "lf_icp_version", _of_entry(lambda e: e.note.icp_version if e.note else icp_version)
        ),
        *(c._replace(name=f"{c.name}_") if c.name in taken else c for c in _TRAILING),
    ]


def _of_criterion(name: str, place: int) -> Iterator[Column]:
    def part(attribute: str) -> Value:
        value = attrgetter(attribute)
        return lambda result: value(result.evidence[place]) if result.evidence else None

    yield Column(f"lf_{name}", part("verdict"))
    yield Column(f"lf_{name}_why", part("why"), Holds.PROSE)
    yield Column(f"lf_{name}_quote", part("quote"), Holds.PROSE)
    yield Column(f"lf_{name}_url", part("url"), Holds.LINK)


def _of_field(name: str, holds: Holds, place: int) -> Iterator[Column]:
    value = _of_note(lambda note: note.fields[place].value)
    yield Column(f"lf_{name}", value, Holds.WORD if holds is Holds.PEOPLE else holds)
    if holds is Holds.PEOPLE:
        yield Column(f"lf_{name}_title", _of_best_match(place, lambda person: person.title))
        yield Column(f"lf_{name}_email", _of_best_match(place, lambda person: person.email))
        yield Column(f"lf_{name}_phone", _of_best_match(place, lambda person: person.phone))
    yield Column(f"lf_{name}_quote", _of_note(lambda note: note.fields[place].quote), Holds.PROSE)
    yield Column(f"lf_{name}_url", _of_note(lambda note: note.fields[place].url), Holds.LINK)
