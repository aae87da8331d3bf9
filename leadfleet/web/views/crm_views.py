"""Pushes a run to a CRM and undoes pushes, each after a preview.

Both run as background jobs. A form names a new job, and the job's page shows its progress.
"""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from leadfleet.app.crm import pushing
from leadfleet.app.runtime.background import Background
from leadfleet.records.crm_name import CrmName
from leadfleet.web.rendering import (
    TheApp,
    TheBackground,
    ThePage,
    link,
    parse_count,
    redirect,
    render,
)

router = APIRouter(prefix="/runs/{run_id}/crm")
pushes_router = APIRouter(prefix="/pushes")  # needs no run, since a push outlives its own
JobName = Annotated[str, Form(pattern=r"^\w{1,32}$")]
_UNDO_LIMIT = 1_000_000  # the page undoes a whole push at once


@router.get("")
def start(page: ThePage) -> Response:
    """Show the form for a push, and the run's earlier pushes."""
    return page.render(
        "crm.html",
        crms=pushing.connected(page.app),
        last=pushing.remembered_options(page.app, page.name),
        other_columns=pushing.other_columns(page.app, page.name),
        pushes=pushing.summaries(page.app, page.name),
        base_url=link(page.run, "/crm"),
    )


@router.post("/push")
def preview_a_push(
    page: ThePage,
    job: JobName,
    crm: Annotated[CrmName, Form()],
    limit: Annotated[str, Form()] = "",
    properties: Annotated[list[str] | None, Form(alias="property")] = None,
    by_domain: Annotated[bool, Form()] = False,
    prefix: Annotated[str, Form(max_length=100)] = "",
    overwrite: Annotated[bool, Form()] = False,
) -> Response:
    max_changes = parse_count(limit, "Say how many companies it may change, such as 500.")
    order = pushing.PushOrder(
        crm, max_changes, properties or [], by_domain=by_domain, prefix=prefix, overwrite=overwrite
    )
    pushing.remember_order(page.app, page.name, order)
    page.background.pushes.preview(job, partial(pushing.propose_push, page.app, page.name, order))
    return page.redirect(f"/crm/{job}")


@router.post("/undo")
def preview_an_undo(page: ThePage, job: JobName, push: Annotated[int, Form()]) -> Response:
    _preview_undo(page.background, job, push)
    return page.redirect(f"/crm/{job}")


@router.get("/{job}")
def report(page: ThePage, job: str) -> Response:
    """Show a job's preview, its progress or its outcome."""
    found = page.background.pushes.report(job)
    return page.render("crm_job.html", job=job, report=found, base_url=link(page.run, "/crm"))


@router.post("/{job}/apply")
def apply(page: ThePage, job: str) -> Response:
    """Carry out what a job has previewed."""
    page.background.pushes.apply(job)
    return page.redirect(f"/crm/{job}")


@pushes_router.get("")
def list_pushes(request: Request, app: TheApp) -> Response:
    pushes = pushing.summaries(app)
    return render(request, "pushes.html", pushes=pushes, run=None, base_url="/pushes")


@pushes_router.post("/undo")
def preview_an_undo_without_a_run(
    background: TheBackground, job: JobName, push: Annotated[int, Form()]
) -> Response:
    _preview_undo(background, job, push)
    return redirect(f"/pushes/{job}")


@pushes_router.get("/{job}")
def report_without_a_run(request: Request, background: TheBackground, job: str) -> Response:
    found = background.pushes.report(job)
    return render(request, "crm_job.html", job=job, report=found, run=None, base_url="/pushes")


@pushes_router.post("/{job}/apply")
def apply_without_a_run(background: TheBackground, job: str) -> Response:
    background.pushes.apply(job)
    return redirect(f"/pushes/{job}")


def _preview_undo(background: Background, job: str, push: int) -> None:
    background.pushes.preview(job, partial(pushing.propose_undo, background.app, push, _UNDO_LIMIT))
