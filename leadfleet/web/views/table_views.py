"""Shows the table of a run's companies, and the rows of its list that were left out."""

import math
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Response

from leadfleet.app.results import list_view, search
from leadfleet.app.results.search import Search, Show
from leadfleet.records.codes import Reason
from leadfleet.web.rendering import ThePage

router = APIRouter(prefix="/runs/{run_id}")
_ROWS_PER_PAGE = 50
QueryText = Annotated[str, Query(max_length=500)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000, alias="page")]


def _search(
    q: QueryText = "",
    show: Show = Show.ALL,
    reason: Reason | None = None,
    sort: QueryText = "",
    reverse: bool = False,
) -> Search:
    return Search(q, show, reason, sort, reverse)


TheSearch = Annotated[Search, Depends(_search)]


@router.get("/domains")
def table(page: ThePage, wanted: TheSearch, number: PageNumber = 1) -> Response:
    """Show one page of the companies that match the search."""
    listing = list_view.listing_of(page.app, page.name)

    def search_from(start: int) -> tuple[search.SearchResult, list[search.TableRow]]:
        return search.companies(page.app, page.name, wanted, start, _ROWS_PER_PAGE, listing.value)

    start = (number - 1) * _ROWS_PER_PAGE
    found, rows = search_from(start)
    if found.total and not rows:  # the page has emptied since it was linked to
        start = _last_page_start(found.total)
        found, rows = search_from(start)
    return page.render(
        "domains.html",
        found=found,
        rows=rows,
        start=start,
        page=start // _ROWS_PER_PAGE + 1,
        query={
            "q": wanted.text,
            "show": wanted.show,
            "reason": wanted.reason,
            "sort": wanted.sort,
            "reverse": wanted.reverse,
        },
        listing=listing.value,
        is_pending=listing.is_pending,
        left_out=len(listing.value.rows_left_out(wanted.text)) if listing.value else 0,
        step=page.reviewer.latest(),
    )


@router.get("/rows")
def rows_left_out(page: ThePage, q: QueryText = "", number: PageNumber = 1) -> Response:
    """Show one page of the rows that gave no company, each with the reason."""
    listing = list_view.listing_of(page.app, page.name)
    rows = listing.value.rows_left_out(q) if listing.value else []
    start = min((number - 1) * _ROWS_PER_PAGE, _last_page_start(len(rows)))
    return page.render(
        "rows.html",
        total=len(rows),
        rows=rows[start : start + _ROWS_PER_PAGE],
        start=start,
        page=start // _ROWS_PER_PAGE + 1,
        q=q,
        is_pending=listing.is_pending,
    )


@router.post("/columns")
def choose_columns(
    page: ThePage, back: Annotated[str, Form()], column: Annotated[list[str] | None, Form()] = None
) -> Response:
    """Save which of the list's own columns the table shows."""
    list_view.choose_columns(page.app, page.name, column or [])
    return page.redirect_to_table(back)


def _last_page_start(total: int) -> int:
    return max(math.ceil(total / _ROWS_PER_PAGE) - 1, 0) * _ROWS_PER_PAGE
