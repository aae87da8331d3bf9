"""Moves each old job's note into its company's record, and points the job to it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from leadfleet.findings.outcome import Outcome
from leadfleet.ledger import codec
from leadfleet.ledger.companies.company_records import read_company, visit_for_lua
from leadfleet.ledger.jobs.refs import outcome_for_lua, pack_refs, visit_name
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.upgrade.old_notes import Converter, OldNote, read_note
from leadfleet.records.base import now
from leadfleet.records.chunks import batched
from leadfleet.records.codes import NOTHING_TO_JUDGE, Failure, Status
from leadfleet.records.finding import Origin
from leadfleet.records.journal import Event, Reused
from leadfleet.records.price import Price, PricedModel
from leadfleet.records.recheck import Recheck


def upgrade_jobs(run: Run, *, copies_too: bool) -> Iterator[None]:
    """Upgrade a version's jobs, and yield after each. A copy is one that no worker has had."""
    fields_by_domain = _note_fields(run)
    tasks = run.store.fields(run.key_of("tasks"))
    before = {name.decode() for name in run.store.command("HKEYS", run.key_of("before"))}
    version = run.version()
    icp_id = run.icp_id()

    for domain in fields_by_domain.keys() | tasks.keys() | before:
        entry = run.store.fields(run.key_of(f"entry:{domain}"))
        if "token" not in entry and not copies_too:
            continue
        origin = Origin(run=run.name, version=run.version_id, icp_id=icp_id, domain=domain)
        second_model = "" if "price" in entry else entry.get("model", "")
        if second_model:
            run.record_second_opinions()
        converter = Converter(version, origin, entry.get("site", domain), second_model)
        if domain in before:
            _upgrade_note_before(run, converter)
        _upgrade_job(run, converter, entry, fields_by_domain[domain], tasks.get(domain))
        yield

    if copies_too:
        for batch in batched(run.domains()):
            run.script("upgrade_join", run.version_id, " ".join(batch))
            yield


def _note_fields(run: Run) -> defaultdict[str, list[str]]:
    """Return the fields that hold each domain's notes. Before format 3, each round had one."""
    names = (name.decode().split() for name in run.store.command("HKEYS", run.key_of("notes")))
    by_domain = defaultdict(list)
    for domain, *round_number in sorted(names, key=lambda parts: list(map(int, parts[1:]))):
        by_domain[domain].append(" ".join((domain, *round_number)))
    return by_domain


def _upgrade_note_before(run: Run, converter: Converter) -> None:
    domain = converter.origin.domain
    args: list[str | bytes] = ["", "", ""]  # for a domain that had failed
    if stored := run.store.command("HGET", run.key_of("before"), domain):
        old = read_note([stored])
        visit, inputs = converter.convert(old, [], None, old.note.checked_at)
        name = visit_name(domain, visit) if visit in inputs.visits else ""
        args = [pack_refs(domain, inputs), name, codec.pack(visit)]
    run.script("upgrade_before", run.version_id, domain, *args)


def _upgrade_job(
    run: Run, converter: Converter, entry: dict[str, str], note_fields: list[str], task: str | None
) -> None:
    domain = converter.origin.domain
    is_from_rounds = bool(note_fields) and note_fields != [domain]
    if is_from_rounds and entry.get("status") != Status.DONE:
        task = '{"asks_anyway": true}'  # formats 1 and 2 hid a note while it was judged again
    changes: dict[str, Any] = {
        "note_fields": note_fields,
        "recheck": _recheck(task, entry).as_stored() if task else False,
        "is_from_rounds": is_from_rounds,
    }
    blobs = [b"", b"", b""]
    if note_fields:
        stored = run.store.command("HMGET", run.key_of("notes"), *note_fields)
        old = read_note(stored, is_from_rounds=is_from_rounds)
        note_changes, blobs = _convert_note(run, converter, entry, old)
        changes |= note_changes
    run.script("upgrade_job", run.version_id, domain, codec.for_lua(changes), *blobs)


def _convert_note(
    run: Run, converter: Converter, entry: dict[str, str], old: OldNote
) -> tuple[dict[str, Any], list[bytes]]:
    """Return the changes for upgrade_job.lua, and the packed references, visit and journal."""
    domain = converter.origin.domain
    batches = run.store.command("LRANGE", run.key_of(f"journal:{domain}"), 0, -1)
    events = codec.unpack_events(batches)
    company = read_company(run, converter.site)
    at = max((event.at for event in events), default=old.note.checked_at)
    visit, inputs = converter.convert(old, company.findings, _site_error(entry), at)

    changes: dict[str, Any] = {
        "outcome": outcome_for_lua(Outcome(inputs, old.note), converter.version),
        "is_judged": bool(old.note.verdicts),
    }
    if visit in inputs.visits or visit.error:
        changes["visit"] = visit_for_lua(domain, visit, company.visits)
    elif [used.origin.version for used in inputs.visits] == [run.version_id]:
        events = _without_the_copied_part(events)
    changes["has_events"] = bool(events)
    return changes, [pack_refs(domain, inputs), codec.pack(visit), codec.pack_events(events)]


def _site_error(entry: dict[str, str]) -> Failure | None:
    """Return the job's last error if later runs need to know of it, as of a parked site."""
    if entry.get("setback") not in NOTHING_TO_JUDGE:
        return None
    fields = {"reason": entry["setback"], "detail": entry.get("detail", "")}
    return Failure.model_validate(fields | {"moved_to": entry.get("moved_to", "")})


def _without_the_copied_part(events: list[Event]) -> list[Event]:
    """Drop the events that were copied from the job's one visit, which has its own journal."""
    start = 0
    for index, event in enumerate(events):
        if isinstance(event, Reused) and not event.questions:  # it marks the end of a whole copy
            start = index + 1
    own = events[start:]
    return [event for event in own if not isinstance(event, Reused)]


def _recheck(stored_task: str, entry: dict[str, str]) -> Recheck:
    """Convert an old task, which named the questions to ask again, to a recheck policy."""
    task = json.loads(stored_task)
    since = task.get("since")
    if task.get("asks_anyway"):
        fields = {"read_since": since, "asked_since": since or now()}
    elif task.get("again", ()) not in ((), []):
        fields = {"read_since": since or now()}
    else:
        fields = {"pages_since": since}
    if "price" in entry:
        price = Price.model_validate_json(entry["price"])
        fields["second_opinion"] = PricedModel(model=entry["model"], price=price)
    return Recheck.model_validate(fields)
