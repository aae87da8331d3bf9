"""Upgrades what belongs to a run as a whole: its versions, its list and its undo logs."""

import json
from typing import Any

from leadfleet.config.icp import Icp
from leadfleet.ledger.icps.undo_log import Step
from leadfleet.ledger.runs.run import Run


def unset_default_bounds(run: Run, stored_format: int) -> None:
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


def number_versions(run: Run) -> None:
    """Give format 1's versions an order and a list each, and index the list's domains."""
    store = run.store
    current = run.version_id

    def sort_key(version_id: str) -> tuple[bool, int]:
        # Fencing tokens only ever grow, so they tell which version was worked on first.
        domain = min(run.at(version_id).domains(), default="")
        token = store.command("HGET", f"{run.key}:{version_id}:entry:{domain}", "token")
        return version_id == current, int(token or 0)

    digest = store.command("HGET", run.key, "list")
    seconds, _ = store.command("TIME")
    for number, version_id in enumerate(sorted(run.version_ids(), key=sort_key), 1):
        about = {"number": number, "list": digest, "opened_at": (int(seconds) - 1) * 1000 + number}
        for name, value in about.items():  # another process may be done, and have moved on
            store.command("HSETNX", f"{run.key}:{version_id}:about", name, value)

    rows = run.stored_list()
    first_chunks: dict[str, int] = {}
    for number, chunk in enumerate(rows.chunks()):
        for row in chunk:
            if not row.skip:
                first_chunks.setdefault(row.domain, number)
    rows.write_domain_index(first_chunks)


def upgrade_undo_logs(run: Run) -> None:
    """Rewrite each step, which held what it had replaced once for each run."""
    for logs in run.store.scan(f"{run.key}:undo:*"):
        for key in logs:
            for place, stored in enumerate(run.store.command("LRANGE", key, 0, -1)):
                step = json.loads(stored)
                if "before" in step:
                    upgraded = _upgraded_step(run, step)
                    run.store.command("LSET", key, place, upgraded.model_dump_json())


def _upgraded_step(run: Run, step: dict[str, Any]) -> Step:
    before = step["before"]
    made = {domain: json.loads(text) for domain, text in step["made"].items()}
    replaced = {
        domain: json.loads(text) if text else None for domain, (text, _) in before[run.name].items()
    }
    flags = {
        name: {domain: flag for domain, (_, flag) in marks.items() if flag}
        for name, marks in before.items()
    }
    return Step.model_validate(step | {"made": made, "replaced": replaced, "flags": flags})
