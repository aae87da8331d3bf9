"""Putting a list and its domains into a run."""

import json
from collections.abc import Iterable, Sequence

from leadfleet.config.version import Version
from leadfleet.errors import Conflict, GiveOption
from leadfleet.ledger import codec
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.runs.idempotency import RequestKey
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Options, Pass, Placement
from leadfleet.ledger.runs.stored_list import StoredList, Tail, pack_rows
from leadfleet.records.chunks import batched
from leadfleet.records.row import Row


def open_run(
    run: Run,
    version: Version,
    icp_id: str,
    rows: StoredList,
    options: Options,
    budget: Budget,
    listing: Placement,
    again: Pass | None = None,
) -> None:
    """Start or restart the run. The budget of a refresh is its own."""
    replaced = run.at(version.id).about().get("list")
    stored = (version.id, version.model_dump_json(), rows.digest, options.model_dump_json())
    money = (budget.amount, int(budget.given))
    whole = options.sample.of if options.sample else 0
    icp = codec.for_lua(
        {"id": icp_id, "fields": icp_records.fields_for(version.icp, options.icp_path)}
    )
    run.script("open", run.name, *stored, *money, listing, whole, again or "", icp)
    if replaced and replaced not in {run.at(v).about()["list"] for v in run.version_ids()}:
        StoredList(run.store, run.key, replaced).discard()


def admit(run: Run, digest: str, position: int, domains: Sequence[str]) -> None:
    names = " ".join(domains)
    if run.script("admit", run.version_id, digest, position, names) != b"ok":
        raise Conflict(
            f"Another command started the run {run.name!r} with other input meanwhile.",
            GiveOption(
                "Let it finish, or give this one its own {}.", "name", otherwise="Let it finish."
            ),
        )


def drop(run: Run, domains: Iterable[str]) -> None:
    for batch in batched(domains):
        run.script("drop", run.version_id, " ".join(batch))


def seal(run: Run, digest: str) -> None:
    run.script("seal", run.version_id, digest)


def append(
    run: Run, request: RequestKey, tail: Tail, header: list[str], rows: list[Row], new: list[str]
) -> bool:
    """Add rows after `tail`, and admit the `new` domains. False if the list has changed since."""
    args: list[str | bytes | int] = [request.fingerprint, request.keep_s, run.version_id]
    args += (run.about()["list"], tail.state, json.dumps(header), " ".join(new))
    for number, chunk in enumerate(batched(tail.rows + rows), tail.number):
        domains = dict.fromkeys(row.domain for row in chunk if not row.skip)
        args += (number, pack_rows(chunk), f" {' '.join(domains)} ")
    return bool(run.store.script("append", [run.key, request.name], *args) != b"changed")


def unfinished_pass(run: Run) -> Pass | None:
    kind = run.store.command("HGET", run.key, "pass")
    return Pass(kind.decode()) if kind else None


def has_added_rows(run: Run) -> bool:
    return bool(run.store.command("HEXISTS", run.key, "has_added_rows"))
