"""The format of what the ledger stores, and the steps up from each earlier one."""

import json

from leadfleet.config.icp import Icp
from leadfleet.errors import BadInput
from leadfleet.ledger import index, old_notes
from leadfleet.ledger.catalog import all_runs
from leadfleet.ledger.pushes import upgrade_pushes
from leadfleet.ledger.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.outcome import Status

FORMAT = 4


def open_format(store: Store) -> None:
    """Bring the ledger up to date. A step that is cut short, or run twice at once, does no harm."""
    stored = int(store.command("GET", "lf:format") or 0)
    if stored > FORMAT:
        raise BadInput(
            f"The ledger in {store.address} has format {stored}, and this leadfleet reads up to "
            f"{FORMAT}. Upgrade leadfleet."
        )
    if stored == FORMAT:
        return
    for run in all_runs(store):
        _unset_default_bounds(run, stored)
        if stored in (1, 2):
            _upgrade_to_format_3(run, stored)
    upgrade_pushes(store)
    store.command("SET", "lf:format", FORMAT)


def _upgrade_to_format_3(run: Run, stored_format: int) -> None:
    for version in run.version_ids():
        old_notes.upgrade_notes(run.at(version))
    old_notes.share_pages(run)
    _note_readers(run)
    if stored_format == 1:
        _number_and_index(run)
    for then in map(run.at, run.version_ids()):  # names are now indexed without their accents
        index.rebuild(then, then.version().icp)


def _unset_default_bounds(run: Run, stored_format: int) -> None:
    """Unset each bound that has what was then its default, so that the version keeps its id."""
    key = f"{run.key}:versions"
    for version_id, stored in run.store.fields(key).items():
        version = json.loads(stored)
        for name, default in _old_defaults(version["icp"], stored_format).items():
            if version["bounds"][name] == default:
                version["bounds"][name] = None
        run.store.command("HSET", key, version_id, json.dumps(version))


def _old_defaults(icp: object, stored_format: int) -> dict[str, int]:
    if stored_format < 3:
        return {"max_pages": 5, "page_chars": 6000, "survey_chars": 8000, "max_output_tokens": 4096}
    questions = [question for question in Icp.model_validate(icp).questions if question.on_site]
    beyond_three = max(len(questions) - 3, 0)
    return {
        "max_pages": min(5 + beyond_three, 10),
        "page_chars": 6000,
        "survey_chars": min(8000 + 1250 * beyond_three, 20_000),
    }


def _note_readers(run: Run) -> None:
    """Formats 1 and 2 did not say which moved domain's note is the one for each site."""
    for then in map(run.at, run.version_ids()):
        for entry in then.entries(then.domains()):
            if entry.site and entry.status is Status.DONE:
                key = f"{run.key}:{then.version_id}:readers"
                run.store.command("HSET", key, entry.site, entry.domain)


def _number_and_index(run: Run) -> None:
    """Format 1 kept neither the order of a run's versions, nor a list for each, nor any index."""
    store, current = run.store, run.version_id

    def age(version_id: str) -> tuple[bool, int]:
        # Fencing tokens only ever grow, so they tell which version was worked on first.
        domain = min(run.at(version_id).domains(), default="")
        token = store.command("HGET", f"{run.key}:{version_id}:entry:{domain}", "token")
        return version_id == current, int(token or 0)

    digest = store.command("HGET", run.key, "list")
    seconds, _ = store.command("TIME")
    for number, version_id in enumerate(sorted(run.version_ids(), key=age), 1):
        about = {"number": number, "list": digest, "opened_at": (int(seconds) - 1) * 1000 + number}
        for name, value in about.items():  # another process may be done, and have moved on
            store.command("HSETNX", f"{run.key}:{version_id}:about", name, value)

    rows, first_chunks = run.stored_list(), dict[str, int]()
    for number, chunk in enumerate(rows.chunks()):
        first_chunks.update(
            (r.domain, number) for r in chunk if not r.skip and r.domain not in first_chunks
        )
    rows.write_domain_index(first_chunks)
