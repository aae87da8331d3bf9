"""Previews how a list would be read and screened. It needs no ledger and no API key."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from leadfleet.app.crm.pulling import pull_list
from leadfleet.config.settings import load_settings
from leadfleet.config.submission import Submission
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import Screening, screen
from leadfleet.producer.icp_choice import choose_icp
from leadfleet.producer.sources import Sources
from leadfleet.records.crm_list import CrmList
from leadfleet.records.pulled_list import PulledList


class Inspection(NamedTuple):
    """Holds a list as it was read, and what the ICP's column rules make of it."""

    leads: LeadList
    screening: Screening | None  # None with no ICP

    def as_json(self) -> dict[str, Any]:
        leads = self.leads
        found = {
            "column": leads.column,
            "rows": leads.rows,
            "domains": len(leads.domains),
            "duplicates": leads.duplicates,
            "skipped": leads.skipped,
            "names_to_look_up": leads.named_skips,
            "remarks": leads.remarks,
        }
        if self.screening is None:
            return found
        rules = [report.as_json() for report in self.screening.reports()]
        return found | {"rules": rules, "excluded": len(self.screening.excluded())}


def inspect(asked: Submission) -> Inspection:
    """Read a submission's list and, if it names an ICP, apply the column rules."""
    icp = choose_icp(asked, None).icp if asked.icp else None
    sources = Sources(_pull)
    suppressed = sources.suppressed(asked.suppress) if asked.suppress else ()
    by_name = bool(asked.find_domains or asked.search_web)
    leads = sources.leads(
        asked.leads or [], asked.columns, icp, suppressed, sheet=asked.sheet, by_name=by_name
    )
    return Inspection(leads, screen(leads, icp) if icp else None)


def _pull(source: CrmList, columns: Sequence[str]) -> PulledList:
    """Pull a list. The settings are loaded only now, so that a file needs none."""
    return pull_list(load_settings(), source, columns)
