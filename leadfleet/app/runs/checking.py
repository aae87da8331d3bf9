"""Judges one domain at once, in a hidden run that is deleted afterwards."""

import uuid
from typing import Any, NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, check_workers
from leadfleet.config.submission import Submission
from leadfleet.config.version import freeze
from leadfleet.ledger.runs import deletion
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options, Placement
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import screen
from leadfleet.local.fleet import log_path
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.icp_choice import choose_icp, icp_id_for
from leadfleet.producer.plan import DEFAULT_BUDGET, Plan
from leadfleet.producer.requeue import domain_of
from leadfleet.records.base import now
from leadfleet.records.entry import Entry
from leadfleet.records.money import to_dollars
from leadfleet.records.status import RunStatus
from leadfleet.results.final_domain import final_domain
from leadfleet.results.score import score_of


class Check(NamedTuple):
    """Holds the result of judging one domain."""

    status: RunStatus
    entry: Entry
    score: int | None

    def as_json(self) -> dict[str, Any]:
        """Return the note, or the failure if there is none, with any override."""
        entry = self.entry
        decided = {
            "segment": entry.final_segment,
            "machine_segment": entry.segment,
            "override": entry.override and entry.override.model_dump(mode="json"),
        }
        if entry.note:
            more = {
                "needs_review": entry.needs_review,
                "score": self.score,
                "final_domain": final_domain(entry),
            }
            return entry.note.as_json() | more | decided
        failure = {
            "domain": entry.domain,
            "status": entry.status,
            "segment": None,
            "reason": entry.reason,
            "detail": entry.detail,
            "cost_usd": float(to_dollars(entry.cost)),
        }
        return failure | decided


def check(app: App, text: str, asked: Submission) -> Check:
    """Judge the domain in `text` under the ICP of `asked`, and wait for the result.

    No stored note is reused, but a person's decision holds.
    """
    domain = domain_of(text)
    icp, icp_path, _ = choose_icp(asked, None)
    icp_id = icp_id_for(app.store, icp, icp_path)
    # Someone is waiting, so retries come soon and an outage is not waited out.
    quick = {"retry_delay_s": min(app.settings.retry_delay_s, 1), "outage_s": 10}
    version = freeze(icp, app.settings.model_copy(update=quick))
    run = Run(app.store, f"check {uuid.uuid4().hex}")
    leads = LeadList(column="", is_workbook=False, domains={domain: 0})
    try:
        check_workers(app, run, version.model_to_check)
        options = Options(fresh_since=now())
        screening = screen(leads, icp, may_lack_columns=True)
        plan = Plan(
            run, leads, version, icp_id, options, DEFAULT_BUDGET, None, Placement.HIDDEN, screening
        )
        enqueue(plan)
        status = Work(app, run).wait(keep_workers=True)
        (entry,) = run.entries([domain], notes=True)
    finally:
        app.release(run)
        deletion.delete_run(run)
    log_path(app.settings, run).unlink(missing_ok=True)
    return Check(status, entry, score_of(entry, icp))
