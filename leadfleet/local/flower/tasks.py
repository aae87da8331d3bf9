"""Makes Flower's list of tasks read as a list of domains and their results."""

import time
import uuid
from itertools import islice
from typing import Any

from flower.events import EventsState
from flower.utils.search import TaskSearchEngine, Term

from leadfleet.ledger.fleet.broker import TASK
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment

TASKS_KEPT = 20_000


class _Search(TaskSearchEngine):  # type: ignore[misc]
    """Keeps a search for "fit" from finding "not_fit", as Flower's substring search would."""

    def _term_ids(self, term: Term, candidates: Any) -> Any:
        if term.value.casefold() != Segment.FIT or term.field not in (None, "result"):
            return super()._term_ids(term, candidates)
        return {
            task for task in candidates if self.documents[task].result.strip("'").startswith("fit")
        }


class Tasks(EventsState):  # type: ignore[misc]
    """Holds the tasks that Flower shows."""

    def __init__(self) -> None:
        super().__init__(max_tasks_in_memory=TASKS_KEPT)
        self.search_engine = _Search()

    def event(self, event: dict[str, Any]) -> None:
        """Record a Celery event. An error becomes the result, to be shown and searched alike."""
        if "exception" in event:
            event = {"result": event["exception"]} | event
        super().event(event)

    def add_results_of(self, run: Run) -> None:
        """Add the domains that ended before Flower started, since Celery keeps no events."""
        ended = (entry for entry in run.entries(run.domains()) if entry.ended)
        for entry in islice(ended, TASKS_KEPT // 2):
            task = {"uuid": str(uuid.uuid4()), "hostname": "before this Flower", "clock": 0}
            task |= dict.fromkeys(("timestamp", "local_received"), time.time())
            self.event(task | {"type": "task-received", "name": TASK, "args": entry.domain})
            outcome = "failed" if entry.has_failed else str(entry.segment)
            result = ": ".join(filter(None, (outcome, entry.latest_reason)))
            kind = "task-failed" if entry.has_failed else "task-succeeded"
            self.event(task | {"type": kind, "result": result})
