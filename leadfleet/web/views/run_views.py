"""The list of runs, a run's overview, and steering it."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from leadfleet.app.crm import pushing
from leadfleet.app.results import reports
from leadfleet.app.runs import amending, budgets, deleting, run_control
from leadfleet.app.runtime.background import DisplayState
from leadfleet.records.codes import Reason
from leadfleet.web.rendering import TheBackground, ThePage, dollars_in, go, render

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/")
def runs(request: Request, background: TheBackground) -> Response:
    found = [(about, background.standing(about)) for about in reports.overviews(background.app)]
    return render(request, "runs.html", runs=found, has_pushed=pushing.has_pushed(background.app))


@router.get("/runs/{run_id}")
def overview(page: ThePage, tried: bool = False) -> Response:
    about, background = page.overview, page.background
    is_sampled = background.standing(about) is DisplayState.SAMPLED
    return page.render(
        "overview.html",
        retry=background.last_retry(about).value if tried else None,
        estimate=reports.estimate_so_far(page.app, about) if is_sampled else None,
        trouble=background.troubles.get(page.name),
        can_start_workers=page.app.has_workers,
        least_budget=budgets.least_budget(about.version, about.status),
    )


@router.post("/runs/{run_id}/pause")
def pause(page: ThePage) -> Response:
    run_control.pause(page.app, page.name)
    return page.go()


@router.post("/runs/{run_id}/resume")
def resume(page: ThePage, budget: Text = "") -> Response:
    dollars = dollars_in(budget) if budget else None
    page.background.see_through(run_control.unpause(page.app, page.name, dollars))
    return page.go()


@router.post("/runs/{run_id}/budget")
def raise_budget(page: ThePage, budget: Text) -> Response:
    run_control.raise_budget(page.app, page.name, dollars_in(budget))
    return page.go()


@router.post("/runs/{run_id}/rest")
def run_the_rest(page: ThePage, budget: Text, batch: Annotated[bool, Form()] = False) -> Response:
    work = amending.run_the_rest(page.app, page.name, dollars_in(budget), batch=batch)
    page.background.see_through(work)
    return page.go()


@router.post("/runs/{run_id}/requeue")
def try_again(
    page: ThePage,
    reason: Annotated[Reason | None, Form()] = None,
    domain: Text = "",
    budget: Text = "",
) -> Response:
    chosen = run_control.RequeueSelection([reason] if reason else [], [domain] if domain else [])
    try:
        page.background.try_again(page.name, chosen, dollars_in(budget) if budget else None)
    except budgets.BudgetTooSmall as short:
        return page.render("more_budget.html", 409, least=short.least, reason=reason, domain=domain)
    return page.go(f"/domains/{domain}") if domain else page.go(tried=1)


@router.post("/runs/{run_id}/delete")
def delete(page: ThePage) -> Response:
    deleting.delete_run(page.app, page.name)
    return go("/")
