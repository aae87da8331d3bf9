"""Reads the index that groups a version's domains by status, segment and score.

With it, one page of a long run's results is a short read.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.ledger.jobs.refs import summary_of
from leadfleet.ledger.jobs.summaries import read_summaries
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Reason, Segment, Status, needs_review


class Group(NamedTuple):
    """Describes the domains that share a status, segment, reason, score, override and flag."""

    key: str
    size: int
    status: Status
    segment: Segment | None  # an override's, if there is one
    reason: Reason | None
    score: int
    overridden: bool
    needs_review: bool


def groups(run: Run) -> list[Group]:
    """Return the groups of the run's version, sorted by their keys."""
    sizes = run.store.fields(f"{run.key}:{run.version_id}:groups")
    return [_parse_group(key, int(size)) for key, size in sorted(sizes.items())]


def _parse_group(key: str, size: int) -> Group:
    status, machine_segment, reason_code, score, override, flag = key.split(" ")
    segment = override or machine_segment
    reason = Reason(reason_code) if reason_code else None
    return Group(
        key=key,
        size=size,
        status=Status(status),
        segment=Segment(segment) if segment else None,
        reason=reason,
        score=int(score or 0),
        overridden=bool(override),
        needs_review=needs_review(reason, overridden=bool(override), flagged=bool(flag)),
    )


def page(run: Run, chosen: Sequence[Group], start: int, length: int) -> list[str]:
    """Return up to `length` domains from offset `start`, taking the groups in the order given."""
    keys = (group.key for group in chosen)
    return [domain.decode() for domain in run.script("page", run.version_id, start, length, *keys)]


def members(run: Run, chosen: Sequence[Group]) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each group's domains, and the company names that the model found for them."""
    key = run.key_of("index")  # a script would take several times as long over so many lines
    ranges = [("ZRANGE", key, f"[{group.key}\t", f"({group.key}\n", "BYLEX") for group in chosen]
    for lines in run.store.commands(ranges):
        # Each line is a group, a domain and a name, with tabs between.
        parts = b"\t".join(lines).decode().split("\t")
        yield parts[1::3], parts[2::3]


def rescore(run: Run, icp: Icp) -> None:
    """Score the stored verdicts under the weights of `icp`, and move their lines in the index."""
    score = cache(icp.score)
    for batch in batched(read_summaries(run, _with_those_off_the_list(run))):
        changes = []
        for summary in batch:
            if summary.packed_verdicts and (new := str(score(summary.verdicts))) != summary.score:
                changes.append(f"{summary.domain} {summary.packed_verdicts} {new}")
        run.script("rescore", run.version_id, " ".join(changes))


def rebuild(run: Run, icp: Icp) -> None:
    """Make the index again from the notes, as they score under the weights of `icp`."""
    for batch in batched(run.entries(_with_those_off_the_list(run), notes=True)):
        lines = []
        for entry in batch:
            summary = summary_of(entry.note, icp) if entry.note else []
            lines.append("\t".join([entry.domain, *summary]))
        run.script("index", run.version_id, *lines)


def _with_those_off_the_list(run: Run) -> set[str]:
    """Return the version's domains, and those that have left it with a note, as they may return."""
    names: Iterable[bytes] = run.store.command("HKEYS", run.key_of("refs"))
    return run.domains() | {name.decode() for name in names}
