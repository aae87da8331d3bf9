"""Defines the one record of a company, which every run and every ICP shares."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from leadfleet.findings.history import IcpHistory
from leadfleet.findings.matching import best_by_key
from leadfleet.records.finding import Finding, Visit


class Company(NamedTuple):
    """Holds a company's current visits. An earlier visit lasts only while a run points to it."""

    visits: Sequence[Visit] = ()  # if it has moved, those to its new site
    history: IcpHistory = IcpHistory()  # under the ICP that it was read for
    site: str = ""  # the domain that was last read in its place
    follows: str = ""  # the site that a person chose to have read in its place

    @property
    def findings(self) -> list[Finding]:
        return _shared_findings(self.visits)

    @property
    def last_error(self) -> Visit | None:
        """Return the visit that failed to read the site, if no page has been read since."""
        failed = [visit for visit in self.visits if visit.error]
        latest = max(failed, key=lambda visit: visit.at, default=None)
        readings = (reading for visit in self.visits for reading in visit.readings)
        pages = (page for reading in readings for page in reading.pages)
        if latest is None or any(page.fetched_at > latest.at for page in pages):
            return None
        return latest


def current_visits(visits: Sequence[Visit]) -> set[str]:
    """Return the ids of the visits that hold the best finding for a question, or the last error."""
    best = best_by_key(_shared_findings(visits)).values()
    needed = [*(finding.visit for finding in best), Company(visits).last_error]
    return {visit.id for visit in needed if visit}


def _shared_findings(visits: Iterable[Visit]) -> list[Finding]:
    """Return the visits' findings, less second opinions, which belong to the run that asked."""
    findings = (finding for visit in visits for finding in visit.findings())
    return [finding for finding in findings if not finding.answer.second_model]
