"""Puts a list and its domains into a run: `open_run`, then `admit` in batches, then `seal`."""

import json
from collections.abc import Iterable, Sequence

from leadfleet.config.version import Version
from leadfleet.errors import Conflict, GiveOption, Repeat
from leadfleet.ledger import codec
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.runs.idempotency import RequestKey
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Options, Pass, Placement
from leadfleet.ledger.runs.stored_list import ListState, StoredList, Tail, pack_rows
from leadfleet.records.chunks import BATCH, batched
from leadfleet.records.row import Row


class ListChanged(Conflict):
    """Leads were added to a run's list while a revised copy of it was being made."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"The list of the run {run.name!r} has changed meanwhile.", Repeat())


def open_run(
    run: Run,
    version: Version,
    icp_id: str,
    rows: StoredList,
    options: Options,
    budget: Budget,
    listing: Placement,
    again: Pass | None = None,
    revises: ListState | None = None,
) -> None:
    """Start or restart the run with this version and list.

    `again` begins another pass over its domains. For a refresh, `budget` is for that pass alone.
    Raise `ListChanged` if rows have been added to the list that this one `revises`.
    """
    previous_list = run.at(version.id).about().get("list")
    sampled_from = options.sample.of if options.sample else 0
    icp = {"id": icp_id, "fields": icp_records.fields_for(version.icp, options.icp_path)}
    reply = run.script(
        "open",
        run.name,
        version.id,
        version.model_dump_json(),
        rows.digest,
        options.model_dump_json(),
        budget.amount,
        int(budget.given),
        listing,
        sampled_from,
        again or "",
        codec.for_lua(icp),
        *(revises or ("", "")),
    )
    _finish_replacing(run, reply, previous_list, rows)


def replace_list(run: Run, rows: StoredList, sampled_from: int, revises: ListState | None) -> None:
    """Give the run a revised list, and leave its state, its pass and its budget as they are."""
    previous_list = run.about()["list"]
    args = (run.version_id, rows.digest, sampled_from, *(revises or ("", "")))
    _finish_replacing(run, run.script("replace_list", *args), previous_list, rows)


def _finish_replacing(run: Run, reply: bytes, previous: str | None, rows: StoredList) -> None:
    """Discard the list that was replaced or, if the script refused, the new one, and raise."""
    was_refused = reply == b"changed"
    spare = rows.digest if was_refused else previous
    if spare and spare not in {known.about()["list"] for known in run.at_each_version()}:
        StoredList(run.store, run.key, spare).discard()
    if was_refused:
        raise ListChanged(run)


def admit(run: Run, digest: str, position: int, domains: Sequence[str]) -> None:
    """Add domains of the list with this digest to the run. `position` domains come before them."""
    names = " ".join(domains)
    if run.script("admit", run.version_id, digest, position, names) != b"ok":
        raise Conflict(
            f"Another command started the run {run.name!r} with other input meanwhile.",
            GiveOption(
                "Let it finish, or give this one its own {}.", "name", otherwise="Let it finish."
            ),
        )


def drop(run: Run, domains: Iterable[str]) -> None:
    """Take domains that have left the list out of the run. Their notes stay."""
    for batch in batched(domains):
        run.script("drop", run.version_id, " ".join(batch))


def seal(run: Run, digest: str) -> None:
    """Mark the list as wholly admitted, so that the run can finish."""
    run.script("seal", run.version_id, digest)


def append(
    run: Run,
    request: RequestKey,
    tail: Tail,
    header: list[str],
    rows: list[Row],
    new: list[str],
    *,
    tells_of_each: bool = False,
) -> bool:
    """Add rows after `tail` and admit the `new` domains. Return False if the tail has changed.

    With `tells_of_each`, the run's webhook gets an event for each row.
    """
    first = tail.number * BATCH + len(tail.rows)
    told = range(first, first + len(rows)) if tells_of_each else ()
    args: list[str | bytes | int] = [request.fingerprint, request.keep_s, run.version_id]
    args += (run.about()["list"], tail.state, json.dumps(header), " ".join(new))
    args.append(" ".join(map(str, told)))
    for number, chunk in enumerate(batched(tail.rows + rows), tail.number):
        domains = dict.fromkeys(row.domain for row in chunk if not row.skip)
        args += (number, pack_rows(chunk), f" {' '.join(domains)} ")
    return bool(run.store.script("append", [run.key, request.name], *args) != b"changed")


def tell_of_its_end(run: Run, is_told: bool) -> None:
    """Say whether the work that is about to be added calls for an event when the run finishes.

    Work that is underway keeps the event that it called for.
    """
    if is_told:
        run.store.command("HDEL", run.key, "ends_quietly")
    elif not run.store.command("HEXISTS", run.key, "underway"):
        run.store.command("HSET", run.key, "ends_quietly", 1)


def unfinished_pass(run: Run) -> Pass | None:
    """Return the kind of the pass that the run has begun and not finished, if any."""
    kind = run.store.command("HGET", run.key, "pass")
    return Pass(kind.decode()) if kind else None


def is_loading(run: Run) -> bool:
    """Tell whether the run's list is not yet wholly admitted."""
    return bool(run.store.command("HEXISTS", run.key, "loading"))


def has_added_rows(run: Run) -> bool:
    """Tell whether rows have been appended to the run's list."""
    return bool(run.store.command("HEXISTS", run.key, "has_added_rows"))
