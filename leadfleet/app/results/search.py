"""Searching, filtering and ranking a run's domains."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from leadfleet.app.results.list_view import ListView
from leadfleet.app.runtime.context import App
from leadfleet.config.questions import Criterion
from leadfleet.domains.names import clean
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.ranking import Group
from leadfleet.ledger.runs.run import Run
from leadfleet.records.clean_text import folded, tidy
from leadfleet.records.codes import Reason, Segment, Skip, Status
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence
from leadfleet.results.compare import ruled_out_by
from leadfleet.results.score import score_of


class Show(StrEnum):
    """From FIT to WAITING, this is also the order of the table."""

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
    text: str = ""
    show: Show = Show.ALL
    reason: Reason | None = None
    sort: str = ""  # "score", "name", or the place of a chosen column; else the best first
    reverse: bool = False

    def takes(self, group: Group) -> bool:
        across = {
            Show.ALL: True,
            Show.WAITING: group.status is Status.QUEUED and not group.overridden,
            Show.REVIEW: group.needs_review,
            Show.OVERRIDDEN: group.overridden,
        }
        is_shown = across.get(self.show, self.show is _part_of(group))
        is_for_its_reason = self.reason is group.reason and not group.overridden
        return is_shown and (self.reason is None or is_for_its_reason)


class SearchResult(NamedTuple):
    total: int
    domains: list[str]  # the stretch that was asked for
    counts: dict[Show, int]  # of all that the text finds


class TableRow(NamedTuple):
    entry: Entry
    score: int | None
    ruled_out_by: list[tuple[Criterion, Evidence]]


def find(
    run: Run, search: Search, start: int = 0, length: int = 50, listing: ListView | None = None
) -> SearchResult:
    """Without its `listing`, the list's own names and columns play no part."""
    order = listing.orders.get(search.sort) if listing else None
    groups = sorted(ranking.groups(run), key=_by_score if search.sort == "score" else _best_first)
    groups = groups[::-1] if search.reverse and not order else groups
    chosen, text = list(filter(search.takes, groups)), tidy(search.text)
    found = _matching(run, groups, text, listing) if text else None
    sizes = {group: group.size if found is None else len(found[group]) for group in groups}
    counts = {
        show: sum(size for group, size in sizes.items() if Search(show=show).takes(group))
        for show in Show
    }
    total = sum(sizes[group] for group in chosen)

    if found is not None:
        domains = [domain for group in chosen for domain in found[group]]
    elif order is None:
        return SearchResult(total, ranking.page(run, chosen, start, length), counts)
    elif listing and total == len(listing.names):
        domains = list(listing.names)
    else:
        domains = [domain for members, _ in ranking.members(run, chosen) for domain in members]
    if order:
        filled = order.ascending[::-1] if search.reverse else order.ascending
        domains = list(filter(set(domains).__contains__, filled + order.blank))
    return SearchResult(total, domains[start : start + length], counts)


def companies(
    app: App, name: str, search: Search, start: int, length: int, listing: ListView | None = None
) -> tuple[SearchResult, list[TableRow]]:
    run = find_run(app.store, name).at()
    found, icp = find(run, search, start, length, listing), run.version().icp
    entries = run.entries(found.domains, notes=True)
    return found, [TableRow(e, score_of(e, icp), ruled_out_by(icp, e.note)) for e in entries]


def waiting_for_a_person(app: App, name: str) -> list[str]:
    run = find_run(app.store, name).at()
    waiting = sorted(
        (group for group in ranking.groups(run) if group.needs_review), key=_best_first
    )
    return [domain for members, _ in ranking.members(run, waiting) for domain in members]


def _matching(
    run: Run, groups: list[Group], text: str, listing: ListView | None
) -> dict[Group, list[str]]:
    word = folded(text)
    link = word if isinstance(cleaned := clean(text), Skip) else cleaned
    in_list = {d for d, words in listing.words.items() if word in words} if listing else set()
    return {
        group: [
            domain
            for domain, name in zip(domains, names, strict=True)
            if link in domain or word in name or domain in in_list
        ]
        for group, (domains, names) in zip(groups, ranking.members(run, groups), strict=True)
    }


def _part_of(group: Group) -> Show:
    return Show(group.segment or (Show.FAILED if group.status is Status.FAILED else Show.WAITING))


def _best_first(group: Group) -> tuple[int, int]:
    return list(Show).index(_part_of(group)), _by_score(group)[0]


def _by_score(group: Group) -> tuple[int, int]:
    score = 0 if group.segment is Segment.NOT_FIT else group.score
    return -score, list(Show).index(_part_of(group))
