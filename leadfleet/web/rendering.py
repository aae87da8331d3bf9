"""Renders templates, parses form values, and defines what FastAPI injects into the routes.

Templates escape every value, and none is ever marked safe.
"""

import re
import secrets
from datetime import datetime
from decimal import ROUND_UP, Decimal
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from leadfleet.app.icps.deciding import Reviewer, stamp_of
from leadfleet.app.results import reports
from leadfleet.app.results.reports import RunRef
from leadfleet.app.runtime.background import Background
from leadfleet.app.runtime.context import App
from leadfleet.domains.names import with_unicode_names
from leadfleet.errors import BadInput
from leadfleet.records.clean_text import duration
from leadfleet.records.money import budget_of, to_dollars, usd
from leadfleet.records.push_records import shown
from leadfleet.records.website import ROW_KEY
from leadfleet.web import words
from leadfleet.web.labels import labelled_cause, labelled_list


def link(run: RunRef, path: str = "", **query: object) -> str:
    """Return the URL of one of a run's pages. Empty query values are left out."""
    url = f"/runs/{run.id}{path}"
    query_string = urlencode({name: value for name, value in query.items() if value})
    return f"{url}?{query_string}" if query_string else url


def redirect(url: str) -> Response:
    """Redirect from an action to a view, so that a reload repeats nothing."""
    return RedirectResponse(url, 303)


def parse_dollars(text: str) -> Decimal:
    """Parse a budget that a person has typed, or raise `BadInput`."""
    try:
        return budget_of(text.strip())
    except BadInput:
        raise BadInput("Give the budget in dollars, such as 25 or 0.50.") from None


def parse_count(text: str, advice: str, least: int = 1, most: int = 999_999_999) -> int:
    """Parse a whole number such as 1,000, or raise `BadInput` with `advice`."""
    text = text.strip()
    if not re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2}", text):
        raise BadInput(advice)
    count = int(text.replace(",", ""))
    if not least <= count <= most:
        raise BadInput(advice)
    return count


def _local_time(moment: datetime, form: str = "%d %b %Y, %H:%M") -> str:
    return moment.astimezone().strftime(form)


_templates = Environment(
    loader=PackageLoader("leadfleet.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"link": link, "words": words, "new_id": lambda: secrets.token_hex(8)}
_templates.filters |= {
    "usd": usd,
    "cents": lambda amount: f"{to_dollars(amount).quantize(Decimal('0.01'), ROUND_UP)}",
    "companies": lambda count: f"{count:,} {'company' if count == 1 else 'companies'}",
    "duration": duration,
    "shown": shown,
    "host": lambda text: ROW_KEY.sub("(no website yet)", with_unicode_names(text)),
    "labelled": labelled_cause,
    "list_name": labelled_list,
    "for_page": words.for_page,
    "stamp": stamp_of,
    "number": "{:,}".format,
    "when": _local_time,
    "web": lambda url: url if url.startswith(("https://", "http://")) else "",
}


def compile_slow_templates() -> None:
    """Compile the views whose first request starts long background work, which would slow that."""
    for name in ("domains.html", "changes.html"):
        _templates.get_template(name)


def render(request: Request, template: str, status_code: int = 200, /, **values: Any) -> Response:
    """Render a template with `values` and with what every page's header needs."""
    flower = _background(request).app.flower
    common = {
        "is_demo": bool(request.app.state.demo_list),
        "flower_url": flower.url if flower else "",
    }
    return HTMLResponse(_templates.get_template(template).render(common | values), status_code)


def _background(request: Request) -> Background:
    return request.app.state.background  # type: ignore[no-any-return]


TheBackground = Annotated[Background, Depends(_background)]


def _app(background: TheBackground) -> App:
    return background.app


TheApp = Annotated[App, Depends(_app)]


def _run(app: TheApp, run_id: str) -> RunRef:
    return reports.with_id(app, run_id)


TheRun = Annotated[RunRef, Depends(_run)]


class RunPage:
    """Gives a view the run that its URL names, and renders or redirects within that run."""

    def __init__(self, request: Request, run: TheRun) -> None:
        self.request = request
        self.run = run
        self.name = run.name
        self.background = _background(request)
        self.app = self.background.app
        self.reviewer = Reviewer(self.app, run.name, request.state.reviewer)

    @cached_property
    def overview(self) -> reports.Overview:
        return reports.overview(self.app, self.name)

    def render(self, template: str, status_code: int = 200, /, **values: Any) -> Response:
        """Render a template with `values` and the run's overview."""
        about = self.overview._asdict() | {"standing": self.background.display_state(self.overview)}
        return render(self.request, template, status_code, **about, **values)

    def redirect(self, path: str = "", **query: object) -> Response:
        """Redirect to one of this run's pages."""
        return redirect(link(self.run, path, **query))

    def redirect_to_table(self, back: str) -> Response:
        """Redirect to the table of companies, with the filters in `back` if that is its URL."""
        return self.redirect(back if back.startswith("/domains?") else "/domains")


ThePage = Annotated[RunPage, Depends()]
