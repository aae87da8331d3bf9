"""Looks up everything about one company of a run, and stores a person's decision on it."""

from typing import Any, NamedTuple

from leadfleet.app.icps import deciding
from leadfleet.app.results import evidence
from leadfleet.app.runtime.context import App
from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.errors import GiveOption, NotFound, RunCommand
from leadfleet.findings.derive_note import ruling_evidence
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run, runs_nearest_to
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.runs.websites import Websites
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.producer.corrections import RowName, row_name
from leadfleet.producer.requeue import domain_of
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Event
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell, Row
from leadfleet.records.website import Website, is_row_key
from leadfleet.results import audit_trail
from leadfleet.results.calls import Call, CallPlanner
from leadfleet.results.score import score_of
from leadfleet.results.selection import best_row_of

_MOST_WEBSITES = 5


class RowWebsite(NamedTuple):
    """Says how some rows came by their company's domain, so that a person can correct it."""

    rows: RowName
    website: Website | None  # None if it is their own
    is_in_doubt: bool


class CompanyDetails(NamedTuple):
    """Holds all that a run knows of one company: its result, list row, evidence and journal."""

    run: str
    icp: Icp
    entry: Entry
    events: list[Event]
    requests: int  # to its host
    cells: list[tuple[str, Cell]]  # the filled ones of its best row, with their columns' names
    evidence: evidence.Shown | None
    name: str  # as the list has it
    wordings: dict[str, str]  # of the questions in every version of the run, by id
    call: Call  # its line of the call sheet
    websites: list[RowWebsite]

    @property
    def has_no_domain(self) -> bool:
        """Tell whether it has only a name so far."""
        return is_row_key(self.entry.domain)

    @property
    def ruled_out_by(self) -> list[tuple[Criterion, Evidence]]:
        """Return the criteria that make it not_fit, each with its evidence."""
        return ruling_evidence(self.icp, self.entry.note)

    @property
    def score(self) -> int | None:
        return score_of(self.entry, self.icp)

    @property
    def audit_lines(self) -> list[audit_trail.AuditLine]:
        return list(audit_trail.audit_lines(self.events))

    def as_json(self) -> dict[str, Any]:
        return audit_trail.as_json(self.run, self.icp, self.entry, self.events, self.requests)


class Decided(NamedTuple):
    """Holds a company's entry after a decision, and the name of its run."""

    run: str
    entry: Entry


def details(app: App, name: str | None, text: str) -> CompanyDetails:
    """Return a company's details, from the named run or else the nearest that has the domain."""
    run, domain = _locate(app, name, text)
    run = run.at()
    if not membership.covers(run, domain):
        raise NotFound(
            f"{domain} is not in the sample.", GiveOption("The run without {} judges it.", "sample")
        )
    (entry,) = run.entries([domain], notes=True)
    stored = run.stored_list()
    header = stored.header()
    first = stored.first_row(domain)
    row = best_row_of(run, entry, first)
    cells = zip(header, row.cells, strict=False)
    name_index = name_column(header)
    shown = None
    if entry.note:
        shown = evidence.show(entry.note, audit.pages(run, domain).values())
    return CompanyDetails(
        run=run.name,
        icp=run.version().icp,
        entry=entry,
        events=audit.journal(run, domain),
        requests=audit.requests(run, domain),
        cells=[(column, cell) for column, cell in cells if cell != ""],
        evidence=shown,
        name=row.text(name_index) if first and name_index is not None else "",
        wordings=_wordings(run),
        call=CallPlanner(run).call(entry, row),
        websites=_websites(run, entry, CompanyColumns(header), first),
    )


def _websites(run: Run, entry: Entry, columns: CompanyColumns, row: Row | None) -> list[RowWebsite]:
    """Return the rows of the company that are in doubt, or else its first."""
    doubtful = [
        RowWebsite(RowName(key, ""), website, is_in_doubt=True)
        for key, website in Websites(run.store, run.key).at(entry.domain).items()
        if website.awaits_a_person(entry.override)
    ]
    rows = row_name(columns, row) if row else None
    first = [RowWebsite(rows, row.website, is_in_doubt=False)] if row and rows else []
    return doubtful[:_MOST_WEBSITES] or first


def _wordings(run: Run) -> dict[str, str]:
    icps = [*(past.version.icp for past in history(run)), run.version().icp]  # the current wins
    return {question.id: question.wording for icp in icps for question in icp.questions}


def decide(
    app: App, name: str | None, text: str, segment: Segment | None, comment: str = ""
) -> Decided:
    """Decide the segment of the domain in `text` or, with no segment, take a decision back."""
    run, domain = _locate(app, name, text)
    deciding.decide(run, {domain: deciding.Choice(segment, comment)})
    (entry,) = run.entries([domain])
    return Decided(run.name, entry)


def _locate(app: App, name: str | None, text: str) -> tuple[Run, str]:
    """Return the named or the nearest run that has the domain in `text`, and that domain."""
    domain = domain_of(text)
    named = find_run(app.store, name)  # with no name too, since it raises if there is no run
    runs = [named] if name else runs_nearest_to(app.store, app.folder)
    for run in runs:
        if membership.has(run, domain):
            return run, domain
    for run in runs:
        membership.refuse_if_suppressed(run, domain)
    where = f"the run {name!r}" if name else "any run"
    raise NotFound(f"{domain} is not in {where}.", RunCommand("{} judges it now.", "check", domain))
