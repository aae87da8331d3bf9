"""Defines the routes of the HTTP API. Their docstrings appear in its OpenAPI document."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from datetime import timedelta
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from starlette.types import Message

from leadfleet.app.icps import refining
from leadfleet.app.results import changes, exporting, reports
from leadfleet.app.runs import inbound, watching
from leadfleet.app.runtime.background import Background
from leadfleet.config.submission import Submission
from leadfleet.errors import for_programs
from leadfleet.web.api import posted_leads, schemas
from leadfleet.web.rendering import TheApp, TheBackground

TOO_LARGE = f"A request may have {schemas.MAX_BODY_BYTES // 10**6} MB. Send fewer leads at a time."
_POLL_S = 0.05


class _SizeLimitedRoute(APIRoute):
    """Counts a body's bytes as they come, since a chunked request states no length."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def within_the_limit(request: Request) -> Response:
            size = 0

            async def receive() -> Message:
                nonlocal size
                message = await request.receive()
                size += len(message.get("body", b""))
                if size > schemas.MAX_BODY_BYTES:
                    raise HTTPException(413, TOO_LARGE)
                return message

            return await handle(Request(request.scope, receive))

        return within_the_limit


def _router(prefix: str) -> APIRouter:
    return APIRouter(
        prefix=prefix,
        route_class=_SizeLimitedRoute,
        # This is for the document. The guard checks the token.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": schemas.ErrorReply}, "5XX": {"model": schemas.ErrorReply}},
        generate_unique_id_function=lambda route: route.name,
    )


router = _router("/runs")
changes_router = _router("/changes")
IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key", max_length=255, description="Makes a retry add and pay nothing."
    ),
]


@router.post("", status_code=201)
def start_run(
    request: Request,
    response: Response,
    background: TheBackground,
    body: schemas.NewRun,
    key: IdempotencyKey = None,
) -> schemas.StartedRun:
    """Start a run, or go on with the one of that name."""
    usual_icp = request.app.state.usual_icp
    asked = Submission(body.submitted_leads(), **body.submission_fields(), usual_icp=usual_icp)
    work, warnings, rules = inbound.submit_once(background.app, asked, key)
    background.run_to_completion(work)
    response.headers["Location"] = f"{request.url.path}/{quote(work.name, safe='')}"
    state = _run_state(background, reports.overview(background.app, work.name))
    reported = [rule.as_json() for rule in rules]
    return schemas.StartedRun(**dict(state), warnings=list(warnings), rules=reported)


@router.get("")
def list_runs(background: TheBackground) -> schemas.Runs:
    """List every run, the latest first."""
    return schemas.Runs(
        runs=[_run_state(background, run) for run in reports.overviews(background.app)]
    )


@router.post(
    "/{name:path}/leads",
    responses={202: {"model": schemas.LeadResults, "description": "Some have no result yet."}},
    openapi_extra=posted_leads.OPENAPI,
)
async def add_leads(
    response: Response,
    background: TheBackground,
    name: str,
    body: posted_leads.ThePostedLeads,
    wait: Annotated[float, Query(ge=0, le=schemas.MAX_WAIT_S, description="Seconds.")] = 0,
    key: IdempotencyKey = None,
) -> schemas.LeadResults:
    """Add leads to a run that an API started, and give their results.

    One lead may also come as a flat JSON object or as a form post, and then gets a `lead.judged`
    event.
    """
    give_up_at = time.monotonic() + wait
    added = await run_in_threadpool(
        inbound.add_leads, background.app, name, body.leads, key, tells_of_each=body.is_single
    )
    background.run_to_completion(added.work)
    # No thread is held meanwhile, so any number of leads can wait.
    while time.monotonic() < give_up_at and await run_in_threadpool(added.are_being_judged):
        if background.gives_up_on(added.work.name):
            break
        await asyncio.sleep(_POLL_S)

    def answer() -> schemas.LeadResults:
        response.status_code = 200 if added.have_ended() else 202
        run = _run_state(background, reports.overview(background.app, name))
        return schemas.LeadResults(results=added.results(), run=run, warnings=added.warnings)

    return await run_in_threadpool(answer)


@router.post("/{name:path}/refresh", status_code=202)
def refresh_run(
    background: TheBackground,
    name: str,
    body: schemas.Refresh | None = None,
    key: IdempotencyKey = None,
) -> schemas.AcceptedWork:
    """Read again what is too old, and ask the model only where the text has changed."""
    asked = body or schemas.Refresh()
    age = None if asked.max_age is None else timedelta(days=asked.max_age)
    work, warnings, _ = inbound.refresh_once(background.app, name, age, asked.budget, key)
    background.run_to_completion(work)
    state = _run_state(background, reports.overview(background.app, work.name))
    return schemas.AcceptedWork(**dict(state), warnings=list(warnings))


@router.put("/{name:path}/watch")
def watch_run(
    background: TheBackground, name: str, body: schemas.Schedule | None = None
) -> schemas.RunState:
    """Refresh the run on a schedule."""
    asked = body or schemas.Schedule()
    every = None if asked.every is None else timedelta(days=asked.every)
    watching.watch(background.app, name, every, asked.budget)
    return _run_state(background, reports.overview(background.app, name))


@router.delete("/{name:path}/watch")
def stop_watching_run(background: TheBackground, name: str) -> schemas.RunState:
    """Remove the run's schedule."""
    watching.stop_watching(background.app, name)
    return _run_state(background, reports.overview(background.app, name))


@changes_router.get("")
def get_changes(
    app: TheApp, since: Annotated[float, Query(ge=0, le=36_500, description="In days.")] = 7
) -> dict[str, Any]:
    """Return what is new across all runs, as `changes --json` does."""
    return changes.changes(app, timedelta(days=since)).as_json()


@router.get("/{name:path}/diff")
def get_diff(app: TheApp, name: str, against: str | None = None) -> dict[str, Any]:
    """Return the latest change, or the change from another run, as `diff --json` does."""
    return refining.diff(app, name, None, None, against).as_json()


@router.get("/{name:path}/results")
def get_results(
    app: TheApp, name: str, query: Annotated[schemas.ResultQuery, Query()]
) -> schemas.ResultPage:
    """Return a page of the list's rows, in order, with their results so far."""
    wanted = exporting.Filter(query.segment, query.status)
    rows, next_offset = exporting.page(app, name, wanted, query.offset, query.limit)
    return schemas.ResultPage(results=rows, next_offset=next_offset)


@router.get("/{name:path}/call-sheet")
def get_call_sheet(
    app: TheApp, name: str, query: Annotated[schemas.SheetQuery, Query()]
) -> schemas.Sheet:
    """Return a row for each fit, the best first, as `export --call-sheet` does."""
    wanted = exporting.Selection(query.segment, query.min_score)
    made = exporting.prepare(app, name, wanted=wanted, call_sheet=True)
    return schemas.Sheet(results=list(made.sheet.records()))


@router.get("/{name:path}/people")
def get_people(
    app: TheApp, name: str, query: Annotated[schemas.SheetQuery, Query()]
) -> schemas.Sheet:
    """Return a row for each person that a people field found, as `export --people` does."""
    wanted = exporting.Selection(query.segment, query.min_score)
    made = exporting.prepare(app, name, wanted=wanted, people=True)
    return schemas.Sheet(results=list(made.sheet.records()))


@router.get("/{name:path}")
def get_run(background: TheBackground, name: str) -> schemas.RunState:
    """Return how far a run is, and what it has spent."""
    return _run_state(background, reports.overview(background.app, name))


def _run_state(background: Background, overview: reports.Overview) -> schemas.RunState:
    trouble = for_programs(background.trouble_with(overview.status))
    return schemas.RunState(**overview.as_json(), trouble=trouble or None)
