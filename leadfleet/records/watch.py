"""Defines a run's schedule of refreshes, and the report on its last refresh."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from leadfleet.records.money import Micros, to_dollars, usd


class Watch(NamedTuple):
    """Says how often a run is refreshed, and what each period may cost."""

    every: timedelta
    budget: Micros
    next_at: datetime
    is_due: bool
    trouble: str = ""  # why the refresh that is due could not begin

    @property
    def days(self) -> float:
        return self.every / timedelta(days=1)

    @property
    def period(self) -> str:
        """Return the period in words that follow "every", such as "7 days"."""
        amount, unit = self.days, "day"
        if amount < 1:
            amount, unit = self.every / timedelta(hours=1), "hour"
        return unit if amount == 1 else f"{amount:.3g} {unit}s"

    def as_json(self) -> dict[str, Any]:
        return {
            "every_days": self.days,
            "budget_usd": float(to_dollars(self.budget)),
            "next_at": self.next_at.isoformat(),
            "trouble": self.trouble or None,
        }


class RefreshReport(NamedTuple):
    """Says what a run's last refresh read, cost and found."""

    at: datetime
    is_scheduled: bool
    is_finished: bool
    read: int  # the sites that it read
    unread: int  # those that it could not, or not wholly
    updated: int  # the companies that it brought up to date without reading their sites
    changed: int  # those with another answer or segment
    cost: Micros
    warnings: list[str]

    @property
    def summary(self) -> str:
        """Return a sentence or two, in which nothing being due differs from nothing changing."""
        if self.is_finished and not (self.read or self.unread or self.updated):
            return "Nothing was due, so no site was read and nothing was spent."
        so_far = "" if self.is_finished else " so far"
        sentences = [f"It read {_count(self.read, 'site', 'sites')} for {usd(self.cost)}{so_far}."]
        if self.updated:
            companies = _count(self.updated, "company", "companies")
            sentences.append(f"It updated {companies} from other runs or from the list.")
        if self.changed:
            sentences.append(f"{_count(self.changed, 'company has', 'companies have')} changed.")
        else:
            sentences.append("No answer has changed.")
        if self.unread:
            sentences.append(f"{_count(self.unread, 'site', 'sites')} could not be read in full.")
        return " ".join(sentences)

    def as_json(self) -> dict[str, Any]:
        return {
            "at": self.at.isoformat(),
            "scheduled": self.is_scheduled,
            "finished": self.is_finished,
            "read": self.read,
            "unread": self.unread,
            "updated": self.updated,
            "changed": self.changed,
            "cost_usd": float(to_dollars(self.cost)),
            "warnings": self.warnings,
        }


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
