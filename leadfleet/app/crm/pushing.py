"""Plans pushes to a CRM, and their undoing, as proposals that a person can then apply."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.crm.match_companies import match, refuse_foreign_ids
from leadfleet.crm.other_icps import refuse_to_overwrite
from leadfleet.crm.planning import PushPlan, plan_push
from leadfleet.crm.properties import parse_prefix
from leadfleet.crm.property_set import PropertySet, ids_named, pushable_columns
from leadfleet.crm.protocol import Crm, Vendor
from leadfleet.crm.push import apply_push
from leadfleet.crm.registry import VENDORS
from leadfleet.crm.report import PushOutcome
from leadfleet.crm.undo import UndoPlan, apply_undo, find_push, plan_undo
from leadfleet.errors import BadInput, Fault, GiveOption, Message
from leadfleet.ledger.pushes import (
    PortalLock,
    all_pushes,
    has_pushes,
    lock_portal,
    pushes_of,
    run_of,
    size_of,
    took_effect,
    writes_of,
)
from leadfleet.ledger.runs import preferences
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.id_columns import ambiguous_id_heading, company_id_column
from leadfleet.records.crm_name import CrmName
from leadfleet.records.push_records import OmissionReason, Push, Write


class PushOrder(NamedTuple):
    """Holds the options of a push."""

    crm: CrmName
    limit: int
    properties: Sequence[str] | None = None  # ids of questions or columns; None: as the last time
    id_column: str | None = None
    by_domain: bool = False
    prefix: str | None = None  # None: as the ICP's last push
    overwrite: bool = False  # the verdicts of another ICP


class PushSummary(NamedTuple):
    """Describes a past push, for a listing."""

    push: Push
    place: str  # where it went, as in "HubSpot portal 123"
    size: int  # how many companies it has tried to write
    is_run_deleted: bool


@dataclass(frozen=True)
class Proposal:
    """Holds a planned push or undo. It can be applied inside the block that yielded it."""

    run: str
    crm: Vendor
    portal: str
    _lock: PortalLock | None  # None in a dry run
    _carry_out: Callable[[PortalLock, PushOutcome], None]
    push: PushPlan | None = None  # it has this, or `undo`
    undo: UndoPlan | None = None
    id_column: str = ""
    unused_ids: str = ""  # a column that may be of other records than companies

    @property
    def plan(self) -> PushPlan | UndoPlan:
        """Return the plan of the push or of the undo, whichever this is."""
        plan = self.push or self.undo
        assert plan is not None
        return plan

    @property
    def has_unmatched_ids(self) -> bool:
        """Tell whether rows were matched by record ID, and some of them were not found."""
        is_by_id = bool(self.id_column)
        return is_by_id and any(left.why is OmissionReason.NO_MATCH for left in self.plan.left)

    @property
    def warnings(self) -> list[str]:
        """Return what a person should know before applying it."""
        return self.push.warnings if self.push else []

    def as_json(
        self, outcome: PushOutcome | None, word: Callable[[Message], str]
    ) -> dict[str, Any]:
        """Return a report. `outcome` is None for a dry run, and `word` puts a fault in words."""
        plan = self.plan
        fields = {"company", "name", "domain", "before", "after"}
        omissions = plan.left + outcome.left if outcome else plan.left
        return {
            "applied": outcome is not None,
            "push": outcome.push.number if outcome and outcome.push else None,
            "changes": [
                write.model_dump(include=fields) | {"company_domain": company.domain}
                for write, company in plan.changes
            ],
            "done": outcome.done if outcome else 0,
            "stopped": word(outcome.stopped) if outcome and outcome.stopped else None,
            "remaining": plan.remaining,
            "left": [omission._asdict() for omission in omissions],
            "warnings": self.warnings,
        }

    def apply(self) -> PushOutcome:
        """Write to the CRM. A fault after the first write is in the outcome, and is not raised."""
        assert self._lock is not None
        outcome = PushOutcome()
        try:
            self._carry_out(self._lock, outcome)
        except Fault as fault:
            if outcome.push is None:
                raise
            outcome.stopped = fault.message
        if outcome.push and not took_effect(self._lock.store, outcome.push):
            outcome.push = None
        return outcome


@contextmanager
def propose_push(
    app: App, name: str | None, order: PushOrder, *, dry_run: bool
) -> Iterator[Proposal]:
    """Match a run's companies in the CRM, and yield the push that would update them.

    Unless it is a dry run, no other push can start until the block ends.
    """
    _require_limit(order.limit)
    if order.by_domain and order.id_column:
        raise BadInput(GiveOption("Give {} or {}, and not both.", "by_domain", "id_column"))
    run = find_run(app.store, name).at()
    vendor = VENDORS[order.crm]
    header = run.stored_list().header()
    column = None
    if not order.by_domain:
        column = company_id_column(vendor.id_headings, header, order.id_column)
    icp = run.version().icp
    chosen = _last_chosen(run) if order.properties is None else ids_named(icp, order.properties)
    prefix = _last_prefix(run) if order.prefix is None else parse_prefix(order.prefix)
    with vendor.connect(app.settings) as crm, _lock(app, crm, dry_run) as lock:
        matches = match(crm, run, column, PropertySet(icp, prefix, chosen))
        if order.id_column is None:
            refuse_foreign_ids(matches)
        plan = plan_push(crm, run, matches, order.limit)
        if not order.overwrite:
            refuse_to_overwrite(plan, crm.portal)

        def store_and_enqueue(lock: PortalLock, outcome: PushOutcome) -> None:
            preferences.choose(run, "properties", chosen)
            preferences.update_push_form(run, {"properties": chosen, "prefix": prefix})
            apply_push(crm, plan, lock, outcome)

        found_no_ids = column is None and not order.by_domain
        yield Proposal(
            run.name,
            vendor,
            crm.portal,
            lock,
            store_and_enqueue,
            push=plan,
            id_column="" if column is None else header[column],
            unused_ids=ambiguous_id_heading(vendor.id_headings, header) if found_no_ids else "",
        )


@contextmanager
def propose_undo(app: App, number: int | None, limit: int, *, dry_run: bool) -> Iterator[Proposal]:
    """Yield the undo of the push with that number, or of the latest. It locks as a push does."""
    _require_limit(limit)
    push = find_push(app.store, number)
    vendor = VENDORS[push.crm]
    with vendor.connect(app.settings) as crm, _lock(app, crm, dry_run) as lock:
        plan = plan_undo(crm, app.store, push, limit)
        store_and_enqueue = partial(apply_undo, crm, plan)
        yield Proposal(push.run, vendor, push.portal, lock, store_and_enqueue, undo=plan)


def connected(app: App) -> dict[CrmName, Vendor]:
    """Return the CRMs that the settings have credentials for."""
    return {name: vendor for name, vendor in VENDORS.items() if vendor.is_configured(app.settings)}


def other_columns(app: App, name: str) -> list[str]:
    """Return the ids of the export's columns that can be pushed, apart from the answers."""
    known = pushable_columns(find_run(app.store, name).version().icp)
    return [id_ for id_, pushable in known.items() if not pushable.is_part_of_an_answer]


def remember_order(app: App, name: str, order: PushOrder) -> None:
    """Keep a push's options, for the form of the run's next push to start with."""
    preferences.update_push_form(find_run(app.store, name), order._asdict())


def remembered_options(app: App, name: str) -> dict[str, Any]:
    """Return those fields of a `PushOrder` that the form for a run's push starts with."""
    run = find_run(app.store, name)
    last_push = {"properties": _last_chosen(run), "prefix": _last_prefix(run)}
    return last_push | preferences.push_form(run)


def pushes(app: App) -> list[tuple[PushSummary, list[Write]]]:
    """Return every push with its writes, the latest first."""
    return [(_summary(app, push), writes_of(app.store, push)) for push in all_pushes(app.store)]


def summaries(app: App, name: str | None = None) -> list[PushSummary]:
    """Summarize the pushes of the named run, or of the whole ledger, the latest first."""
    found = all_pushes(app.store) if name is None else pushes_of(find_run(app.store, name))
    return [_summary(app, push) for push in found]


def has_pushed(app: App) -> bool:
    """Tell whether the ledger has any push."""
    return has_pushes(app.store)


def _require_limit(limit: object) -> None:
    if not isinstance(limit, int) or limit < 1:
        raise BadInput(GiveOption("{} is a number of companies. Give 1 or more.", "limit"))


def _last_chosen(run: Run) -> list[str]:
    """Return the questions and columns that the run's last push gave properties of their own."""
    known = pushable_columns(run.version().icp)
    return [id_ for id_ in preferences.chosen(run, "properties") or () if id_ in known]


def _last_prefix(run: Run) -> str:
    """Return the prefix of the latest push of the run's ICP, from any run, that still stands."""
    icp_id = run.icp_id()
    its_own = (push for push in all_pushes(run.store) if push.icp_id == icp_id and not push.undone)
    return next((push.prefix for push in its_own), "")


def _summary(app: App, push: Push) -> PushSummary:
    run = run_of(app.store, push)
    return PushSummary(
        push.model_copy(update={"run": run.name}) if run else push,  # it may have been renamed
        place=VENDORS[push.crm].place(push.portal),
        size=size_of(app.store, push),
        is_run_deleted=run is None,
    )


def _lock(app: App, crm: Crm, dry_run: bool) -> AbstractContextManager[PortalLock | None]:
    return nullcontext() if dry_run else lock_portal(app.store, crm.portal)
