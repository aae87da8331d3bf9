"""Works out what a sales person needs for a call: why, why now, whom to ask for and what to say."""

from collections.abc import Iterable
from datetime import UTC
from typing import NamedTuple

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.field_spec import FieldType
from leadfleet.domains.names import to_unicode
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.contact_columns import ContactColumns
from leadfleet.lists.columns.name_column import name_column
from leadfleet.records.codes import FoundBy, Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence, Note
from leadfleet.records.page import TARGET
from leadfleet.records.person import Person
from leadfleet.records.row import Row
from leadfleet.results.opt_outs import OptOuts
from leadfleet.results.opted_out import OptedOut
from leadfleet.results.score import score_of
from leadfleet.results.withheld import as_handed_on

_MOST_REASONS = 3
_NOBODY = Person(name="")

Judged = tuple[Criterion, Evidence]


class Call(NamedTuple):
    """Holds a company's line of the call sheet, in words. Any part but its name may be empty."""

    company: str
    tier: str
    why_it_fits: str
    why_now: str
    person: str  # with their title
    phone: str
    email: str
    opener: str


class CallPlanner:
    """Makes calls for the companies of one list, from their notes and the list's own columns."""

    def __init__(self, run: Run) -> None:
        header = run.stored_list().header()
        self._icp = run.version().icp
        self._opt_outs = OptOuts(run)
        self._name_place = name_column(header)
        self._listed = ContactColumns(header)

    def call(self, entry: Entry, row: Row) -> Call:
        """Return the call for a company, given its row of the list."""
        note = as_handed_on(entry, self._opt_outs).note
        opted_out = self._opt_outs.at(entry)
        person = self._person(note, row, opted_out)
        phones = (self._value(note, "phone"), self._listed.company_phone(row))
        emails = (self._value(note, "email"), self._listed.company_email(row))
        phone = person.phone or _first_open(phones, opted_out)
        email = person.email or _first_open(emails, opted_out)
        return Call(
            company=self.company_name(entry, row),
            tier=self._icp.tier(score_of(entry, self._icp), entry.final_segment),
            why_it_fits=self._why_it_fits(entry),
            why_now=self._why_now(note) if note else "",
            person=_describe_person(person, phone, email),
            phone=phone,
            email=email,
            opener=self._value(note, "opener"),
        )

    def company_name(self, entry: Entry, row: Row) -> str:
        """Return the list's name for the company, or else the site's, or else its domain."""
        listed = "" if self._name_place is None else row.text(self._name_place)
        return listed or (entry.note and entry.note.company) or to_unicode(entry.domain)

    def _person(self, note: Note | None, row: Row, opted_out: OptedOut) -> Person:
        """Return the site's best match, unless only the list's contact can be reached directly."""
        on_the_site = [person for field in note.fields for person in field.people] if note else []
        people = on_the_site[:1]
        listed = self._listed.person(row)
        if listed and not opted_out.include(listed):
            people.append(listed)
        return max(people, key=lambda person: bool(person.phone or person.email), default=_NOBODY)

    def _value(self, note: Note | None, kind: FieldType) -> str:
        """Return the value of the ICP's first field of that type that has one."""
        ids = {field.id for field in self._icp.fields_of(kind)}
        values = (field.value for field in (note.fields if note else ()) if field.id in ids)
        return str(next(filter(None, values), ""))

    def _why_it_fits(self, entry: Entry) -> str:
        must_haves = self._met_of(entry.note, Kind.MUST) if entry.note else []
        # What a company does tells a caller more than the list's own cells.
        must_haves.sort(key=lambda judged: judged[1].source is FoundBy.COLUMN)
        reasons = list(map(_describe_evidence, must_haves))
        if entry.override and entry.is_overruled and entry.final_segment is Segment.FIT:
            comment = entry.override.comment
            reasons.insert(0, f"Marked as a fit by a person{f': {comment}' if comment else ''}")
        return _joined(reasons)

    def _why_now(self, note: Note) -> str:
        """Return the good news of the last weeks or, with none, the nice-to-haves that are met."""
        against = self._icp.groups.deciding(Kind.DISQUALIFIER)
        met = (judged for judged in self._met(note) if judged[0].id not in against)
        in_its_favour = {judged[0].id: _describe_evidence(judged) for judged in met}
        for spec, field in zip(self._icp.fields, note.fields, strict=True):
            if field.says_something and spec.on_site in (FoundBy.MODEL, FoundBy.TECHNOLOGY):
                in_its_favour[spec.id] = f"{spec.wording} Now: {field.value}"
        news = [
            f"{in_its_favour[name]} (new on {change.at.astimezone(UTC).date()})"
            for name, change in note.signals.items()
            if name in in_its_favour
        ]
        nice = sorted(self._met_of(note, Kind.NICE), key=lambda judged: -judged[0].points)
        return _joined(news or map(_describe_evidence, nice))

    def _met(self, note: Note) -> list[Judged]:
        """Return the criteria that are met. A group's members speak for it."""
        judged = zip(self._icp.criteria, note.evidence, strict=True)
        return [(c, e) for c, e in judged if e.verdict is Verdict.MET and not c.any_of]

    def _met_of(self, note: Note, kind: Kind) -> list[Judged]:
        ids = self._icp.groups.deciding(kind)
        return [judged for judged in self._met(note) if judged[0].id in ids]


def _first_open(details: Iterable[str], opted_out: OptedOut) -> str:
    """Return the first number or address that does not lead to someone who has opted out."""
    return next(filter(None, map(opted_out.unless_theirs, details)), "")


def _describe_evidence(judged: Judged) -> str:
    """Say in a few words why a criterion is met."""
    criterion, evidence = judged
    if evidence.source is FoundBy.COLUMN and criterion.column:
        return f"{criterion.column}: {evidence.quote}"
    why, quote = evidence.why.rstrip("."), TARGET.sub("", evidence.quote)
    if evidence.source is FoundBy.TECHNOLOGY:
        return why.partition(":")[0]  # the rest says how code can tell
    if not quote or "://" in quote:
        return why
    return f'{why}: "{quote}"' if why else f'"{quote}"'


def _describe_person(person: Person, phone: str, email: str) -> str:
    """Return a name and a title, and say so if the phone or the address is not the person's own."""
    if not person.name:
        return ""
    described = ", ".join(filter(None, (person.name, person.title)))
    differs = {"phone": phone != person.phone, "e-mail": email != person.email}
    if general := [name for name, is_the_companys in differs.items() if is_the_companys]:
        described += f" (via the company's {' and '.join(general)})"
    return described


def _joined(reasons: Iterable[str]) -> str:
    return "; ".join(list(dict.fromkeys(filter(None, reasons)))[:_MOST_REASONS])
