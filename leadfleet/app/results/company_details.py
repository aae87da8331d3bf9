"""One company of a run: its story, and a person's decision on it."""

from typing import Any, NamedTuple

from leadfleet.app.icps import deciding
from leadfleet.app.results import evidence
from leadfleet.app.runtime.context import App
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion
from leadfleet.errors import GiveOption, NotFound, RunCommand
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run, runs_nearest_to
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.name_column import name_column
from leadfleet.producer.requeue import domain_of
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Event
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell
from leadfleet.results import audit_trail as stories
from leadfleet.results.compare import ruled_out_by
from leadfleet.results.score import score_of


class Story(NamedTuple):
    run: str
    icp: Icp
    entry: Entry
    events: list[Event]
    requests: int  # to its host
    cells: list[tuple[str, Cell]]  # the filled ones of its first row, with their columns' names
    evidence: evidence.Shown | None
    name: str  # as the list has it

    @property
    def ruled_out_by(self) -> list[tuple[Criterion, Evidence]]:
        return ruled_out_by(self.icp, self.entry.note)

    @property
    def score(self) -> int | None:
        return score_of(self.entry, self.icp)

    @property
    def audit_lines(self) -> list[stories.AuditLine]:
        return list(stories.audit_lines(self.events))

    def as_json(self) -> dict[str, Any]:
        return stories.as_json(self.run, self.icp, self.entry, self.events, self.requests)


class Decided(NamedTuple):
    run: str
    entry: Entry


def story(app: App, name: str | None, text: str) -> Story:
    """Tell a company's story, from the named run or else from the nearest that has the domain."""
    run, domain = _locate(app, name, text)
    if not membership.lists(run := run.at(), domain):
        raise NotFound(
            f"{domain} is not in the sample.", GiveOption("The run without {} judges it.", "sample")
        )
    (entry,), stored = run.entries([domain], notes=True), run.stored_list()
    row = stored.first_row(domain)
    cells = zip(header := stored.header(), row.cells if row else (), strict=False)
    name_place = name_column(header)
    return Story(
        run.name,
        run.version().icp,
        entry,
        audit.journal(run, domain),
        audit.requests(run, domain),
        [(column, cell) for column, cell in cells if cell != ""],
        evidence.show(entry.note, audit.pages(run, domain).values()) if entry.note else None,
        row.text(name_place) if row and name_place is not None else "",
    )


def decide(
    app: App, name: str | None, text: str, segment: Segment | None, comment: str = ""
) -> Decided:
    """With no segment, it takes an earlier decision back."""
    run, domain = _locate(app, name, text)
    deciding.decide(run, {domain: deciding.Choice(segment, comment)})
    return Decided(run.name, *run.entries([domain]))


def _locate(app: App, name: str | None, text: str) -> tuple[Run, str]:
    domain, named = domain_of(text), find_run(app.store, name)
    runs = [named] if name else runs_nearest_to(app.store, app.folder)
    if (run := next((run for run in runs if membership.has(run, domain)), None)) is None:
        for other in runs:
            membership.refuse_if_suppressed(other, domain)
        where = f"the run {name!r}" if name else "any run"
        raise NotFound(
            f"{domain} is not in {where}.", RunCommand("{} judges it now.", "check", domain)
        )
    return run, domain
