"""Templates, and what a route is given. Every value is escaped; none is ever marked safe."""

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
from leadfleet.domains.names import as_people_write
from leadfleet.errors import BadInput
from leadfleet.records.clean_text import duration
from leadfleet.records.money import budget_of, to_dollars, usd
from leadfleet.records.push_records import shown
from leadfleet.web import words


def link(run: RunRef, path: str = "", **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"/runs/{run.id}{path}{'?' if given else ''}{given}"


def go(url: str) -> Response:
    """An action leads on to a view, so that a reload repeats nothing."""
    return RedirectResponse(url, 303)


def dollars_in(text: str) -> Decimal:
    try:
        return budget_of(text.strip())
    except BadInput:
        raise BadInput("Give the budget in dollars, such as 25 or 0.50.") from None


def count_in(text: str, advice: str, least: int = 1, most: int = 999_999_999) -> int:
    is_whole = re.fullmatch(r"[0-9]{1,9}|[0-9]{1,3}(,[0-9]{3}){1,2}", text := text.strip())
    if not (is_whole and least <= (count := int(text.replace(",", ""))) <= most):
        raise BadInput(advice)
    return count


def _when(moment: datetime, form: str = "%d %b %Y, %H:%M") -> str:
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
    "host": as_people_write,
    "for_page": words.for_page,
    "stamp": stamp_of,
    "number": "{:,}".format,
    "when": _when,
    "web": lambda url: url if url.startswith(("https://", "http://")) else "",
}


def render(request: Request, template: str, status_code: int = 200, /, **values: Any) -> Response:
    flower, around = _background(request).app.flower, request.app.state.around
    everywhere = {"is_demo": bool(around.demo_list), "flower_url": flower.url if flower else ""}
    return HTMLResponse(_templates.get_template(template).render(everywhere | values), status_code)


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
    """What every view of one run needs."""

    def __init__(self, request: Request, run: TheRun) -> None:
        self.request, self.run, self.name = request, run, run.name
        self.background = _background(request)
        self.app = self.background.app
        self.reviewer = Reviewer(self.app, run.name, request.state.reviewer)

    @cached_property
    def overview(self) -> reports.Overview:
        return reports.overview(self.app, self.name)

    def render(self, template: str, status_code: int = 200, /, **values: Any) -> Response:
        about = self.overview._asdict() | {"standing": self.background.standing(self.overview)}
        return render(self.request, template, status_code, **about, **values)

    def go(self, path: str = "", **query: object) -> Response:
        return go(link(self.run, path, **query))

    def go_to_the_table(self, back: str) -> Response:
        """`back` is its path and query, as a form has kept them."""
        return self.go(back if back.startswith("/domains?") else "/domains")


ThePage = Annotated[RunPage, Depends()]
