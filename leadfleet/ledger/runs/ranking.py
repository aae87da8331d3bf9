"""A version's domains, grouped by how they stand, so that a page of a long run is a short read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.ledger.jobs.refs import summary_of
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Reason, Segment, Status, needs_review


class Group(NamedTuple):
    key: str
    size: int
    status: Status
    segment: Segment | None  # an override's, if there is one
    reason: Reason | None
    score: int
    overridden: bool
    needs_review: bool


def groups(run: Run) -> list[Group]:
    found = []
    for key, size in sorted(run.store.fields(f"{run.key}:{run.version_id}:groups").items()):
        status, machine, why, score, override, flag = key.split(" ")
        segment = Segment(override or machine) if override or machine else None
        reason = Reason(why) if why else None
        waits = needs_review(reason, overridden=bool(override), flagged=bool(flag))
        standing = (Status(status), segment, reason, int(score or 0), bool(override), waits)
        found.append(Group(key, int(size), *standing))
    return found


def page(run: Run, chosen: Sequence[Group], start: int, length: int) -> list[str]:
    """Some of the groups' domains, in order."""
    keys = (group.key for group in chosen)
    return [domain.decode() for domain in run.script("page", run.version_id, start, length, *keys)]


def members(run: Run, chosen: Sequence[Group]) -> Iterator[tuple[list[str], list[str]]]:
    """For each group: its domains, and the names that the model found for them."""
    key = run.key_of("index")  # a script would take several times as long over so many lines
    ranges = [("ZRANGE", key, f"[{group.key}\t", f"({group.key}\n", "BYLEX") for group in chosen]
    for lines in run.store.commands(ranges):
        parts = b"\t".join(lines).decode().split("\t")
        yield parts[1::3], parts[2::3]


def rebuild(run: Run, icp: Icp) -> None:
    """Make the index again from the notes, as they score under the weights of `icp`."""
    names: Iterable[bytes] = run.store.command("HKEYS", f"{run.key}:{run.version_id}:refs")
    noted = {name.decode() for name in names}  # those off the list may return
    for batch in batched(run.entries(run.domains() | noted, notes=True)):
        summaries = ([e.domain, *(summary_of(e.note, icp) if e.note else ())] for e in batch)
        run.script("index", run.version_id, *map("\t".join, summaries))
