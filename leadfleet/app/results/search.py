"""Searches, filters and sorts a run's domains, for the page's table."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from leadfleet.app.results.list_view import ListView, Order
from leadfleet.app.runtime.context import App
from leadfleet.config.criterion import Criterion
from leadfleet.domains.names import clean
from leadfleet.findings.derive_note import ruling_evidence
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.ranking import Group
from leadfleet.ledger.runs.run import Run
from leadfleet.records.clean_text import folded, tidy
from leadfleet.records.codes import Reason, Segment, Skip, Status
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence
from leadfleet.results.score import score_of


class Show(StrEnum):
    """Names the table's filters. From FIT to WAITING, this is also the order of its rows."""

    ALL = auto()
    FIT = auto()
    UNKNOWN = auto()
    NOT_FIT = auto()
    FAILED = auto()
    WAITING = auto()
    REVIEW = auto()
    OVERRIDDEN = auto()


@dataclass(frozen=True)
class Search:
    """Holds the table's search text, filters and sort order."""

    text: str = ""
    show: Show = Show.ALL
    reason: Reason | None = None
    sort: str = ""  # "score", "name", or the place of a chosen column; else the best first
    reverse: bool = False

    def takes(self, group: Group) -> bool:
        """Tell whether a group of domains passes the filters. The text plays no part."""
        if self.reason is not None and (self.reason is not group.reason or group.overridden):
            return False
        match self.show:
            case Show.ALL:
                return True
            case Show.WAITING:
                return group.status is Status.QUEUED and not group.overridden
            case Show.REVIEW:
                return group.needs_review
            case Show.OVERRIDDEN:
                return group.overridden
            case _:
                return self.show is _section_of(group)


class SearchResult(NamedTuple):
    """Holds one page of the matching domains, their total, and a count for each filter."""

    total: int
    domains: list[str]  # the page that was asked for
    counts: dict[Show, int]  # of all that the text finds


class TableRow(NamedTuple):
    """Holds what the table shows of one company."""

    entry: Entry
    score: int | None
    ruled_out_by: list[tuple[Criterion, Evidence]]


def find(
    run: Run, search: Search, start: int = 0, length: int = 50, listing: ListView | None = None
) -> SearchResult:
    """Return a page of the domains that match a search, in its order.

    Without a `listing`, the list's own names and columns are neither searched nor sorted by.
    """
    column_order = listing.orders.get(search.sort) if listing else None
    groups = sorted(ranking.groups(run), key=_by_score if search.sort == "score" else _best_first)
    if search.reverse and not column_order:
        groups.reverse()
    chosen = [group for group in groups if search.takes(group)]

    text = tidy(search.text)
    if text:
        matches = _matching(run, groups, text, listing)
        sizes = {group: len(matches[group]) for group in groups}
    else:
        sizes = {group: group.size for group in groups}
    counts = _counts_by_filter(sizes)
    total = sum(sizes[group] for group in chosen)

    if text:
        domains = [domain for group in chosen for domain in matches[group]]
    elif column_order is None:  # the ledger has them in this order, so read only the page
        return SearchResult(total, ranking.page(run, chosen, start, length), counts)
    elif listing and total == len(listing.names):  # nothing is filtered out
        domains = list(listing.names)
    else:
        domains = _domains_in(run, chosen)
    if column_order:
        domains = _in_order(domains, column_order, reverse=search.reverse)
    return SearchResult(total, domains[start : start + length], counts)


def companies(
    app: App, name: str, search: Search, start: int, length: int, listing: ListView | None = None
) -> tuple[SearchResult, list[TableRow]]:
    """Search the named run, and return the result with a table row for each domain on the page."""
    run = find_run(app.store, name).at()
    found = find(run, search, start, length, listing)
    icp = run.version().icp
    entries = run.entries(found.domains, notes=True)
    return found, [TableRow(e, score_of(e, icp), ruling_evidence(icp, e.note)) for e in entries]


def waiting_for_a_person(app: App, name: str) -> list[str]:
    """Return the domains that need review, the best first."""
    run = find_run(app.store, name).at()
    groups = [group for group in ranking.groups(run) if group.needs_review]
    return _domains_in(run, sorted(groups, key=_best_first))


def _domains_in(run: Run, groups: list[Group]) -> list[str]:
    return [domain for domains, _ in ranking.members(run, groups) for domain in domains]


def _counts_by_filter(sizes: dict[Group, int]) -> dict[Show, int]:
    counts = {}
    for show in Show:
        search = Search(show=show)
        counts[show] = sum(size for group, size in sizes.items() if search.takes(group))
    return counts


def _in_order(domains: list[str], order: Order, *, reverse: bool) -> list[str]:
    """Sort domains by a column of the list. Blank cells come last in either direction."""
    filled = order.ascending[::-1] if reverse else order.ascending
    wanted = set(domains)
    return [domain for domain in filled + order.blank if domain in wanted]


def _matching(
    run: Run, groups: list[Group], text: str, listing: ListView | None
) -> dict[Group, list[str]]:
    """Return each group's domains whose address, name or chosen cells contain the text."""
    word = folded(text)
    cleaned = clean(text)  # so that a pasted URL finds its domain
    address = word if isinstance(cleaned, Skip) else cleaned
    in_list = set()
    if listing:
        in_list = {domain for domain, words in listing.words.items() if word in words}
    return {
        group: [
            domain
            for domain, name in zip(domains, names, strict=True)
            if address in domain or word in name or domain in in_list
        ]
        for group, (domains, names) in zip(groups, ranking.members(run, groups), strict=True)
    }


def _section_of(group: Group) -> Show:
    """Return the section of the table that a group is in."""
    if group.segment:
        return Show(group.segment)
    return Show.FAILED if group.status is Status.FAILED else Show.WAITING


def _section_rank(group: Group) -> int:
    return list(Show).index(_section_of(group))


def _sort_score(group: Group) -> int:
    return 0 if group.segment is Segment.NOT_FIT else group.score


def _best_first(group: Group) -> tuple[int, int]:
    return _section_rank(group), -_sort_score(group)


def _by_score(group: Group) -> tuple[int, int]:
    return -_sort_score(group), _section_rank(group)
