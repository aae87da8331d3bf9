"""Reads a run's list and its suppression list from wherever they are: a file, values or a CRM."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.domains.names import clean
from leadfleet.domains.suppressed_names import name_entries
from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs.forgotten import ForgottenNames
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import FORGOTTEN_ROW
from leadfleet.lists.lead_list import (
    LeadList,
    Source,
    read_list,
    read_pulled,
    read_suppressed,
    resuppressed_leads,
    stored_leads,
)
from leadfleet.lists.names.company_columns import CompanyColumns, helps_a_lookup
from leadfleet.producer.last_reading import read_file
from leadfleet.producer.websites import with_websites
from leadfleet.records.codes import Skip
from leadfleet.records.crm_list import CrmList, Origin
from leadfleet.records.header import place_of
from leadfleet.records.pulled_list import Pull, PulledList
from leadfleet.records.row import Row


def without_a_crm(source: CrmList, _columns: Sequence[str]) -> PulledList:
    """Stand in for `Pull` where only files and values can be read."""
    raise BadInput(f"{source} cannot be read here. Give a file.")


class Sources:
    """Reads lists for one plan. Where a stored copy can stand in, a failure is only a warning."""

    def __init__(self, pull: Pull = without_a_crm) -> None:
        self._pull = pull
        self.warnings: list[str] = []

    def leads(
        self,
        source: Source | CrmList,
        columns: Sequence[str],
        icp: Icp | None,
        suppressed: Collection[str],
        *,
        sheet: str | None = None,
        by_name: bool = False,
        run: Run | None = None,
    ) -> LeadList:
        """Read a list, for `run` if that exists.

        One from a CRM also gets the columns that rules and look-ups need.
        """
        if isinstance(source, Path):
            return read_file(run, source, columns, suppressed, sheet, by_name)
        if not isinstance(source, CrmList):
            return read_list(source, columns, suppressed, sheet=sheet, by_name=by_name)
        wanted = [column for column in columns if not column.isdecimal()]
        wanted += (rule.column for rule in (icp.rules if icp else ()))
        read = partial(read_pulled, name=str(source), columns=columns, suppressed=suppressed)
        leads = read(self._pull(source, wanted), by_name=by_name)
        # Only the first pull tells which properties there are, and whether any row needs them.
        details = [label for label in leads.crm_columns if helps_a_lookup(label)]
        if by_name and leads.named_skips and details:
            return read(self._pull(source, [*wanted, *details]), by_name=True)
        return leads

    def suppressed(self, source: Origin) -> Collection[str]:
        """Read the domains and names of a suppression list. There is at least one domain."""
        if isinstance(source, Path):
            return read_suppressed(source)
        pulled = self._pull(source, ())
        cleaned = map(clean, pulled.addresses)
        domains = {domain for domain in cleaned if not isinstance(domain, Skip)}
        if not domains:
            raise BadInput(f"No company in {source} has a website, so it would suppress nothing.")
        columns = CompanyColumns(list(pulled.rows[0]))
        names = (columns.name(Row("", None, list(cells.values()))) for cells in pulled.rows)
        return domains | name_entries(names)

    def suppressed_now(self, source: Origin | None) -> Collection[str] | None:
        """Read a run's suppression list again. Return None if its stored copy has to stand."""
        if source is None:
            return None
        try:
            if isinstance(source, Path) and source.is_fifo():  # it would wait for a writer
                raise BadInput(f"{source} is a pipe.")
            return self.suppressed(source)
        except Fault as fault:
            self._warn("suppression list", source, fault)
            return None

    def refreshed_leads(self, run: Run, icp: Icp) -> LeadList:
        """Return the run's list as its CRM and its suppression list have it now."""
        options = run.options()
        suppressed = self.suppressed_now(options.suppress)
        if options.crm_list:
            try:
                return self._pull_again(run, options.crm_list, icp, suppressed)
            except Fault as fault:
                self._warn("list", options.crm_list, fault)
        return leads_of(run, suppressed)

    def own_leads(self, run: Run, icp: Icp, suppressed: Collection[str] | None = None) -> LeadList:
        """Return the run's stored list or, if the ICP needs more of its CRM, a new pull."""
        source, header = run.options().crm_list, run.stored_list().header()
        if source and any(place_of(header, rule.column) is None for rule in icp.rules):
            return self._pull_again(run, source, icp, suppressed)
        return leads_of(run, suppressed)

    def _pull_again(
        self, run: Run, source: CrmList, icp: Icp, suppressed: Collection[str] | None
    ) -> LeadList:
        if suppressed is None:
            suppressed = Suppressed(run).all()
        options = run.options()
        leads = self.leads(source, options.columns, icp, suppressed, by_name=options.find_domains)
        return _without_the_forgotten(leads, ForgottenNames(run))

    def _warn(self, what: str, source: Origin, fault: Fault) -> None:
        # Advice on options and commands is left out, since nobody may have given one.
        reason = " ".join(part for part in fault.message if isinstance(part, str))
        self.warnings.append(
            f"The {what} {source} could not be read again, so its last copy stands. {reason}"
        )


def _without_the_forgotten(leads: LeadList, forgotten: ForgottenNames) -> LeadList:
    """Return a pulled list in which the rows of forgotten companies are empty."""
    if not forgotten:
        return leads
    columns = CompanyColumns(leads.header)

    def emptied(row: Row) -> Row:
        return FORGOTTEN_ROW if row.domain in forgotten or columns.key(row) in forgotten else row

    return leads.mapped(emptied)


def leads_of(run: Run, suppressed: Collection[str] | None = None) -> LeadList:
    """Return the list that the run has stored, under its own suppression list or under this one."""
    column = run.options().usual_column
    if suppressed is None:
        return with_websites(run, stored_leads(run.stored_list(), column, Suppressed(run).all()))
    return with_websites(run, resuppressed_leads(run.stored_list(), column, suppressed))
