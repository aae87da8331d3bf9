"""The real worker on one domain at a time, to see what the model is sent."""

import csv
import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runs import refreshing
from leadfleet.app.runtime.context import App
from leadfleet.config.icp import Icp
from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.ledger.keys import Job
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.local.redis_server import open_store
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from leadfleet.records.entry import Entry
from leadfleet.results.export import whole_list
from leadfleet.results.output import save
from leadfleet.sandbox.messages import Step
from leadfleet.sandbox.strictness import blocks
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World, sandbox
from leadfleet.worker.runner import JobRunner
from tests.ageing import age


class Measure(NamedTuple):
    name: str
    total: int
    misses: list[str]
    allowed: int | None  # None: reported, with no target


def print_measures(measures: Iterable[Measure]) -> bool:
    """Print each measure with its misses, and return whether every target is met."""
    met = True
    for name, total, misses, allowed in measures:
        ok = allowed is None or len(misses) <= allowed
        target = "" if allowed is None else f" (target {total - allowed}{'' if ok else ', MISSED'})"
        print(f"{name}: {total - len(misses)} of {total}{target}", *misses, sep="\n    ")
        met &= ok
    return met


class Judged(NamedTuple):
    entry: Entry
    row: dict[str, str]  # as it is exported
    shown: str  # the page text in the first model call
    request_bytes: int  # of that call

    def verdict(self, criterion: str) -> str:
        return self.row[f"lf_{criterion}"]

    def why(self, criterion: str) -> str:
        return self.row[f"lf_{criterion}_why"]


@dataclass(frozen=True)
class Judge:
    world: World
    runner: JobRunner
    settings: Settings

    def __call__(
        self,
        cell: str,
        sites: Mapping[str, MadeUpSite],
        icp: Path | Icp | None = None,
        model: Step | None = None,
    ) -> Judged:
        """Judge the list's one cell. With no `model`, the stand-in answers by its own rules."""
        world, store = self.world, self.runner.store
        world.web.sites = dict(sites)
        world.api.calls.clear()
        world.api.always = model
        store.command("FLUSHALL")
        (path := self.settings.home / "list.txt").write_text(cell)
        planned = plan(store, self.settings, Submission(path, icp=icp))
        enqueue(planned)
        return self._judge(planned.run)

    def a_week_later(self, sites: Mapping[str, MadeUpSite]) -> Judged:
        """Refresh the last list, on these sites."""
        store = self.runner.store
        self.world.web.sites = dict(sites)
        self.world.api.calls.clear()
        age(store, None, timedelta(days=7))
        refreshing.refresh(App(self.settings, store, has_workers=False), None, timedelta(days=6))
        return self._judge(find_run(store, None))

    def _judge(self, run: Run) -> Judged:
        world = self.world
        (domain,) = run.domains()
        self.runner.handle(Job(run.id, run.version_id, domain))
        (entry,) = run.entries([domain], notes=True)
        save(run, whole_list(run), out := self.settings.home / "out.csv")
        with out.open(encoding="utf-8-sig", newline="") as stream:
            (row,) = csv.DictReader(stream)
        out.unlink()
        if not world.api.calls:
            return Judged(entry, row, "", 0)
        request = world.api.calls[0].request
        size = len(json.dumps(request, ensure_ascii=False).encode())
        return Judged(entry, row, page_text(request), size)


def page_text(request: dict) -> str:
    sent = (block for message in request["messages"] for block in blocks(message))
    return "\n".join(block["content"] for block in sent if block["type"] == "tool_result")


def questions_in(request: dict, kind: str) -> list[str]:
    """Return the ids of the `criteria`, or of the `fields`, that a request asks about."""
    answers = request["tools"][-1]["input_schema"]["properties"].get(kind)
    return answers["items"]["properties"]["id"]["enum"] if answers else []


@contextmanager
def judging() -> Iterator[Judge]:
    with tempfile.TemporaryDirectory() as home, sandbox() as world:
        quick = {"home": home, "host_gap_s": 0, "max_attempts": 1, "redis_linger_s": 0}
        settings = Settings.model_validate(world.settings() | quick)
        with open_store(settings) as store:
            yield Judge(world, JobRunner(settings, store), settings)


def squeezed(text: str) -> str:
    return "".join(text.casefold().split())
