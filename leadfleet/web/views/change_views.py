"""Shows what has changed in one run or in all, and starts or schedules a refresh."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from leadfleet.app.icps import refining
from leadfleet.app.results import list_view
from leadfleet.app.results.changes import changes_so_far
from leadfleet.app.runs import budgets, refreshing, watching
from leadfleet.web.rendering import TheApp, ThePage, parse_count, parse_dollars, render

router = APIRouter()
_PER_PAGE = 50
PageNumber = Annotated[int, Query(ge=1, alias="page")]
Text = Annotated[str, Form()]


@router.get("/changes")
def digest(
    request: Request,
    app: TheApp,
    number: PageNumber = 1,
    days: Annotated[int, Query(ge=1, le=366)] = 7,
) -> Response:
    """Show the news of the last `days` across all runs."""
    return render(
        request,
        "digest.html",
        digest=changes_so_far(app, timedelta(days=days)),
        days=days,
        start=(number - 1) * _PER_PAGE,
        length=_PER_PAGE,
        page=number,
    )


@router.get("/runs/{run_id}/changes")
def changes(page: ThePage, number: PageNumber = 1, since: int | None = None) -> Response:
    """Show the run's latest change, or the change since the version `since`."""
    return page.render(
        "changes.html",
        diff=refining.latest_change(page.app, page.name, since),
        since=since,
        listing=list_view.listing_of(page.app, page.name).value,
        start=(number - 1) * _PER_PAGE,
        length=_PER_PAGE,
        page=number,
        trouble=page.background.errors.get(page.name),
    )


@router.post("/runs/{run_id}/refresh")
def refresh(page: ThePage, days: Text, budget: Text) -> Response:
    """Start reading again the sites that were last read more than `days` ago."""
    advice = "Give the age in whole days, such as 7. With 0, every site is read again."
    age = timedelta(days=parse_count(days, advice, least=0, most=36_500))
    dollars = parse_dollars(budget)
    budgets.require(dollars, budgets.least_budget(page.overview.version, None))
    begun = refreshing.refresh(page.app, page.name, age, dollars, will_write=False, start=False)
    page.background.run_to_completion(begun.work)
    return page.redirect("/changes")


@router.post("/runs/{run_id}/watch")
def watch(page: ThePage, every: Text, budget: Text) -> Response:
    days = parse_count(every, "Give the period in whole days, from 1 to 366.", most=366)
    watching.watch(page.app, page.name, timedelta(days=days), parse_dollars(budget))
    return page.redirect("/changes")


@router.post("/runs/{run_id}/watch/off")
def stop_watching(page: ThePage) -> Response:
    watching.stop_watching(page.app, page.name)
    return page.redirect("/changes")
