"""Shows the list of runs and a run's overview, and handles the buttons that control a run."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from leadfleet.app.crm import pushing
from leadfleet.app.results import changes, reports
from leadfleet.app.runs import amending, budgets, deleting, renaming, run_control
from leadfleet.app.runtime.background import DisplayState
from leadfleet.records.codes import Reason
from leadfleet.web.rendering import TheBackground, ThePage, parse_dollars, redirect, render

router = APIRouter()
Text = Annotated[str, Form()]


@router.get("/")
def runs(request: Request, background: TheBackground) -> Response:
    found = [
        (about, background.display_state(about)) for about in reports.overviews(background.app)
    ]
    digest = changes.changes_so_far(background.app, changes.DEFAULT_AGE).value
    has_pushed = pushing.has_pushed(background.app)
    return render(request, "runs.html", runs=found, digest=digest, has_pushed=has_pushed)


@router.get("/runs/{run_id}")
def overview(page: ThePage, tried: bool = False) -> Response:
    """Show a run's progress and totals. `tried` adds the progress of the last retry."""
    about = page.overview
    background = page.background
    is_sampled = background.display_state(about) is DisplayState.SAMPLED
    return page.render(
        "overview.html",
        retry=background.last_retry(about).value if tried else None,
        estimate=reports.estimate_so_far(page.app, about) if is_sampled else None,
        trouble=background.errors.get(page.name),
        can_start_workers=page.app.has_workers,
        ample_budget=budgets.ample_budget(about.version, about.status),
    )


@router.post("/runs/{run_id}/pause")
def pause(page: ThePage) -> Response:
    run_control.pause(page.app, page.name)
    return page.redirect()


@router.post("/runs/{run_id}/resume")
def resume(page: ThePage, budget: Text = "") -> Response:
    dollars = parse_dollars(budget) if budget else None
    page.background.run_to_completion(run_control.unpause(page.app, page.name, dollars))
    return page.redirect()


@router.post("/runs/{run_id}/budget")
def raise_budget(page: ThePage, budget: Text) -> Response:
    run_control.raise_budget(page.app, page.name, parse_dollars(budget))
    return page.redirect()


@router.post("/runs/{run_id}/rest")
def run_the_rest(page: ThePage, budget: Text, batch: Annotated[bool, Form()] = False) -> Response:
    """Go on from a sample to the whole list."""
    work = amending.run_the_rest(page.app, page.name, parse_dollars(budget), batch=batch)
    page.background.run_to_completion(work)
    return page.redirect()


@router.post("/runs/{run_id}/reopen")
def reopen(page: ThePage, budget: Text) -> Response:
    page.background.run_to_completion(amending.reopen(page.app, page.name, parse_dollars(budget)))
    return page.redirect()


@router.post("/runs/{run_id}/requeue")
def try_again(
    page: ThePage,
    reason: Annotated[Reason | None, Form()] = None,
    domain: Text = "",
    budget: Text = "",
) -> Response:
    """Requeue one domain, or all that ended for one reason. Ask for more budget if needed."""
    reasons = [reason] if reason else []
    domains = [domain] if domain else []
    chosen = run_control.RequeueSelection(reasons, domains)
    try:
        page.background.try_again(page.name, chosen, parse_dollars(budget) if budget else None)
    except budgets.BudgetTooSmall as short:
        if budget:
            raise
        return page.render("more_budget.html", 409, least=short.least, reason=reason, domain=domain)
    if domain:
        return page.redirect(f"/domains/{domain}")
    return page.redirect(tried=1)


@router.post("/runs/{run_id}/rename")
def rename(page: ThePage, name: Text = "") -> Response:
    renaming.rename(page.app, page.name, name)
    return page.redirect()


@router.post("/runs/{run_id}/delete")
def delete(page: ThePage) -> Response:
    deleting.delete_run(page.app, page.name)
    return redirect("/")
