"""Makes Flower's pages show one run at a time: its progress, and its tasks alone."""

from typing import Any
from urllib.parse import urlsplit

from flower.views.tasks import TasksDataTable
from flower.views.workers import WorkerView
from tornado.ioloop import IOLoop
from tornado.web import HTTPError, RequestHandler

from leadfleet.errors import Fault
from leadfleet.ledger.runs.catalog import all_runs, run_with_id
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.local.flower.tasks import Tasks, ended_entries, search_within
from leadfleet.records.money import usd
from leadfleet.records.status import RunStatus, State

_MAX_OTHER_RUNS = 10


def shown_run(store: Store, wanted_id: str) -> Run | None:
    """Return the run with that id or, if there is none, the latest."""
    return run_with_id(store, wanted_id) or next(iter(all_runs(store)), None)


class ProgressHandler(RequestHandler):
    """Answers the polls of follow.js with the shown run's progress, and the other runs' names."""

    def initialize(self, store: Store, review_url: str) -> None:
        self._store = store
        self._review_url = review_url

    async def get(self) -> None:
        wanted_id = self.get_query_argument("run", "")
        try:
            self.write(await IOLoop.current().run_in_executor(None, self._describe, wanted_id))
        except Fault as fault:
            self.write({"says": str(fault)})

    def _describe(self, wanted_id: str) -> dict[str, Any]:
        run = shown_run(self._store, wanted_id)
        if run is None:
            return {"says": "There are no runs yet."}
        others = [other for other in all_runs(self._store) if other.id != run.id]
        return {
            "says": _progress(run),
            "url": self._review_page(run),
            "others": [
                {"id": other.id, "says": f"{other.name} ({_state(other.status())})"}
                for other in others[:_MAX_OTHER_RUNS]
            ],
        }

    def _review_page(self, run: Run) -> str:
        if not self._review_url:
            return ""
        return urlsplit(self._review_url)._replace(path=f"/runs/{run.id}").geturl()


class RunTasksHandler(TasksDataTable):  # type: ignore[misc]
    """Fills Flower's table with the tasks of the shown run alone."""

    def initialize(self, store: Store, tasks: Tasks) -> None:
        self._store = store
        self._tasks = tasks
        self._run_id = ""

    async def prepare(self) -> None:
        loop = IOLoop.current()
        wanted_id = self.get_query_argument("run", "")
        run = await loop.run_in_executor(None, shown_run, self._store, wanted_id)
        if run is None:
            return
        self._run_id = run.id
        if not self._tasks.has_results_of(run):
            self._tasks.add_results(run, await loop.run_in_executor(None, ended_entries, run))

    def get_argument(self, name: str, *args: Any, **kwargs: Any) -> Any:
        value = super().get_argument(name, *args, **kwargs)
        return search_within(self._run_id, value) if name == "search[value]" else value


class WorkerHandler(WorkerView):  # type: ignore[misc]
    """Shows a worker, or says that it has ended, as those of one machine do with their run."""

    async def get(self, name: str) -> None:
        try:
            await super().get(name)
        except HTTPError:
            if name not in self.application.events.state.workers:
                raise
            message = "This worker has ended, or does not answer. Its results are under Tasks."
            self.render("404.html", message=message)  # Flower's page for any one message


def _progress(run: Run) -> str:
    status = run.status()
    text = (
        f"{status.name} is {_state(status)}: {status.ended:,} of {status.total:,} domains, "
        f"{usd(status.spent)} spent of {usd(status.budget)}, {status.failed:,} failed."
    )
    if status.wait:
        text += f" It is waiting for {status.waiting_for}."
    if sample := run.sample():
        text = f"A sample of {sample.size:,} from {sample.of:,} in {text}"
    return text


def _state(status: RunStatus) -> str:
    if status.state is State.RUNNING and not status.workers:
        return "starting" if status.is_starting else "stopped"
    return status.state
