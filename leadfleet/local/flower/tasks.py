"""Makes Flower's list of tasks read as a list of domains and their results."""

import time
import uuid
from itertools import islice
from typing import Any

from flower.events import EventsState
from flower.utils.search import TaskSearchEngine, Term

from leadfleet.ledger.fleet.broker import TASK, run_label
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from leadfleet.records.entry import Entry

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
        self._runs_added: set[str] = set()

    def event(self, event: dict[str, Any]) -> None:
        """Record a Celery event. An error becomes the result, to be shown and searched alike."""
        if "exception" in event:
            event = {"result": event["exception"]} | event
        super().event(event)
        has_ended = event["type"] in ("task-succeeded", "task-failed")
        if has_ended and self.tasks[event["uuid"]].kwargs is None:
            # It began before Flower did, so only the ledger can say its domain and its run.
            self._runs_added.clear()

    def has_results_of(self, run: Run) -> bool:
        return run.id in self._runs_added

    def add_results(self, run: Run, ended: list[Entry]) -> None:
        """Add the domains that ended before Flower started, since Celery keeps no events."""
        self._runs_added.add(run.id)
        search = self.search_engine
        seen = {search.documents[task].args for task in search.matching_ids(search_within(run.id))}
        for entry in ended:
            if entry.domain in seen:
                continue
            task = {"uuid": str(uuid.uuid4()), "hostname": "before this Flower", "clock": 0}
            task |= dict.fromkeys(("timestamp", "local_received"), time.time())
            labels = {"name": TASK, "args": entry.domain, "kwargs": run_label(run.id)}
            self.event(task | labels | {"type": "task-received"})
            outcome = "failed" if entry.has_failed else str(entry.segment)
            result = ": ".join(filter(None, (outcome, entry.latest_reason)))
            kind = "task-failed" if entry.has_failed else "task-succeeded"
            self.event(task | {"type": kind, "result": result})


def ended_entries(run: Run) -> list[Entry]:
    """Return as many of a run's ended domains as Flower should hold."""
    ended = (entry for entry in run.entries(run.domains()) if entry.ended)
    return list(islice(ended, TASKS_KEPT // 2))


def search_within(run_id: str, search: str = "") -> str:
    """Narrow a query in Flower's syntax to the tasks of one run."""
    of_the_run = f"kwargs:run={run_id}"
    return f"({search}) {of_the_run}" if search.strip() else of_the_run
