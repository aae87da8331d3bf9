"""The table of a run's companies, and the rows of its list that are none of them."""

import math
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response

from leadfleet.app.results import list_view, search
from leadfleet.app.results.search import Search, Show
from leadfleet.records.codes import Reason
from leadfleet.web.rendering import ThePage

router = APIRouter(prefix="/runs/{run_id}")
_ROWS_PER_PAGE = 50
Words = Annotated[str, Query(max_length=500)]
Number = Annotated[int, Query(ge=1, le=1_000_000, alias="page")]


def _search(
    q: Words = "",
    show: Show = Show.ALL,
    reason: Reason | None = None,
    sort: Words = "",
    reverse: bool = False,
) -> Search:
    return Search(q, show, reason, sort, reverse)


TheSearch = Annotated[Search, Depends(_search)]


@router.get("/domains")
def table(page: ThePage, wanted: TheSearch, number: Number = 1) -> Response:
    own = list_view.listing_of(page.app, page.name)

    def found_from(start: int) -> tuple[search.SearchResult, list[search.TableRow]]:
        return search.companies(page.app, page.name, wanted, start, _ROWS_PER_PAGE, own.value)

    found, rows = found_from(start := (number - 1) * _ROWS_PER_PAGE)
    if found.total and not rows:  # the page has emptied since it was linked to
        found, rows = found_from(start := _last_start(found.total))
    return page.render(
        "domains.html",
        found=found,
        rows=rows,
        start=start,
        page=start // _ROWS_PER_PAGE + 1,
        query={"q": wanted.text}
        | {x: getattr(wanted, x) for x in ("show", "reason", "sort", "reverse")},
        listing=own.value,
        is_pending=own.is_pending,
        left_out=len(own.value.rows_left_out(wanted.text)) if own.value else 0,
        step=page.reviewer.latest(),
    )


@router.get("/rows")
def rows_left_out(page: ThePage, q: Words = "", number: Number = 1) -> Response:
    own = list_view.listing_of(page.app, page.name)
    rows = own.value.rows_left_out(q) if own.value else []
    start = min((number - 1) * _ROWS_PER_PAGE, _last_start(len(rows)))
    return page.render(
        "rows.html",
        total=len(rows),
        rows=rows[start : start + _ROWS_PER_PAGE],
        start=start,
        page=start // _ROWS_PER_PAGE + 1,
        q=q,
        is_pending=own.is_pending,
    )


@router.post("/columns")
def choose_columns(
    page: ThePage, back: Annotated[str, Form()], column: Annotated[list[str] | None, Form()] = None
) -> Response:
    list_view.choose_columns(page.app, page.name, column or [])
    return page.go_to_the_table(back)


def _last_start(total: int) -> int:
    return max(math.ceil(total / _ROWS_PER_PAGE) - 1, 0) * _ROWS_PER_PAGE
