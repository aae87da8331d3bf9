"""Turning a list into a run, or bringing a run up to date with its list."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from leadfleet.config.icp import Icp, default_icp, load_icp
from leadfleet.config.settings import Settings
from leadfleet.config.version import Version, freeze
from leadfleet.errors import BadInput
from leadfleet.ledger.rows import StoredList
from leadfleet.ledger.run import BATCH, Budget, Options, Run, batched
from leadfleet.ledger.store import Store
from leadfleet.producer.lead_list import LeadList, read_list
from leadfleet.records.money import to_micros
from leadfleet.records.text import tidy

DEFAULT_BUDGET = Budget(to_micros(Decimal(10)), given=False)
USUAL_ICP = Path("icp.toml")


@dataclass(frozen=True)
class Order:
    """What the user asked for. Whatever is None keeps the run's stored value, or the default."""

    list_path: Path | None  # None for standard input
    icp: Path | None = None
    out: Path | None = None
    column: str | None = None
    name: str | None = None
    budget: Decimal | None = None
    suppress: Path | None = None


@dataclass(frozen=True)
class Plan:
    """An order, read and checked. Nothing has been stored yet."""

    run: Run
    leads: LeadList
    version: Version
    options: Options
    budget: Budget
    earlier: Version | None

    @property
    def is_new_version(self) -> bool:
        return self.earlier is None or self.earlier.id != self.version.id


@dataclass(frozen=True)
class Change:
    kept: int
    new: int
    gone: int


def plan(
    store: Store, settings: Settings, order: Order, usual_icp: Path | None = USUAL_ICP
) -> Plan:
    path = _absolute(order.list_path)
    run = Run(store, _name(order))
    stored, earlier = (run.options(), run.version()) if run.exists() else (None, None)
    if stored and stored.list_path != path:
        raise BadInput(
            f"The run {run.name!r} belongs to {stored.list_path or 'standard input'}. Give this "
            "list a run of its own with --name."
        )

    if stored:
        icp_path = _absolute(order.icp) or stored.icp_path
    else:
        icp_path = _absolute(order.icp or (usual_icp if usual_icp and usual_icp.exists() else None))
    version = freeze(_icp(icp_path, earlier if order.icp is None else None), settings, earlier)

    column = order.column or (stored.column if stored else None)
    suppress = _absolute(order.suppress) or (stored.suppress if stored else None)
    leads = read_list(path, column, suppress)
    out = _absolute(order.out) or (stored.out if stored else _usual_out(order, run, leads))

    options = Options(list_path=path, out=out, icp_path=icp_path, column=column, suppress=suppress)
    if order.budget is None:
        budget = Budget(run.budget(), given=False) if stored else DEFAULT_BUDGET
    else:
        budget = Budget(to_micros(order.budget))
    return Plan(run, leads, version, options, budget, earlier)


def enqueue(
    plan: Plan, *, shared: bool = True, on_open: Callable[[], None] = lambda: None
) -> Change:
    """Store the plan. Safe to repeat, and to kill: the same call goes on where it stopped."""
    run, leads, version = plan.run, plan.leads, plan.version.id
    before = run.domains() if plan.earlier else set()
    rows = StoredList(run.store, run.key, leads.digest())
    same_list = plan.earlier is not None and run.stored_list().digest == rows.digest
    rows.write(leads.header, leads.chunks)
    run.open(plan.version, rows, plan.options, plan.budget, shared=shared)
    on_open()

    listed = run.domains() if plan.is_new_version else before
    run.drop(version, listed - leads.domains.keys())
    for number, batch in enumerate(batched(d for d in leads.domains if d not in listed)):
        run.admit(version, rows.digest, number * BATCH, batch)
    run.seal(version, rows.digest)

    if same_list:  # even if it was only half enqueued before
        return Change(kept=len(leads.domains), new=0, gone=0)
    kept = len(before & leads.domains.keys())
    return Change(kept=kept, new=len(leads.domains) - kept, gone=len(before) - kept)


def _name(order: Order) -> str:
    usual = order.list_path.stem if order.list_path else "stdin"
    name = tidy(usual if order.name is None else order.name)
    if not 0 < len(name) <= 255:
        raise BadInput("A run's name has 1 to 255 characters. Give one with --name.")
    return name


def _usual_out(order: Order, run: Run, leads: LeadList) -> Path:
    """Beside the list or, for one that came through a pipe, in the current folder."""
    suffix = ".qualified.xlsx" if leads.is_workbook else ".qualified.csv"
    if order.list_path and order.list_path.is_file():
        return order.list_path.with_name(order.list_path.stem + suffix).resolve()
    return Path(run.name.replace("/", "-") + suffix).resolve()


def _icp(path: Path | None, earlier: Version | None) -> Icp:
    if earlier and not (path and path.exists()):
        return earlier.icp
    return load_icp(path) if path else default_icp()


def _absolute(path: Path | None) -> Path | None:
    return path and path.expanduser().resolve()
