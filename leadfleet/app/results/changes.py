"""Reports what is new about the companies of all runs."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import App
from leadfleet.ledger.runs import news, ranking
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.records.base import now
from leadfleet.results.digest import CompanyNews, digest_of

DEFAULT_AGE = timedelta(days=7)


class Digest(NamedTuple):
    """Holds the news since some time, with the best call first."""

    since: datetime
    companies: list[CompanyNews]

    def as_json(self) -> dict[str, Any]:
        companies = [company.as_json() for company in self.companies]
        return {"since": self.since.isoformat(), "changes": companies}


def changes(app: App, age: timedelta | None = None) -> Digest:
    """Return the news of the last `age`, with each company once for each ICP."""
    since = now() - (DEFAULT_AGE if age is None else age)
    runs = all_runs(app.store, Placement.LATEST)
    return Digest(since, digest_of(news.news_since(runs, since)))


def changes_so_far(app: App, age: timedelta) -> CachedValue[Digest]:
    """Return `changes` through the background cache, for a page that cannot wait."""
    runs = [run.at() for run in all_runs(app.store, Placement.LATEST)]
    markers = {run: marker for run in runs if (marker := news.news_marker(run))}
    # A run's groups change with each decision, and with each company that leaves its list.
    of_runs = tuple((run.name, mark, tuple(ranking.groups(run))) for run, mark in markers.items())
    hour = now().replace(minute=0, second=0, microsecond=0)
    return app.cache.get(("changes", age), (hour, of_runs), lambda: changes(app, age))
