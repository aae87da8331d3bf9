"""Builds the web application: its routes, behind the guard, with a page for every error."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from leadfleet.app.runs import uploads
from leadfleet.app.runtime.background import Background
from leadfleet.app.runtime.settings_editor import SettingsEditor
from leadfleet.config.listening import SIGNED_IN_S, ListenAddress
from leadfleet.errors import BadInput, Conflict, Fault, NotFound
from leadfleet.web import api, guard
from leadfleet.web.rendering import compile_slow_templates, render
from leadfleet.web.starting_files import StartingFiles
from leadfleet.web.views import ROUTERS
from leadfleet.web.words import for_page

_REVIEWER_COOKIE = "leadfleet-reviewer"
_FORM_BYTES = 1_000_000  # what a form may hold beside a list


_CallNext = Callable[[Request], Awaitable[Response]]


def create_site(
    background: Background, address: ListenAddress, around: StartingFiles, editor: SettingsEditor
) -> FastAPI:
    """Build the application that serves the page, its static files and the HTTP API."""
    compile_slow_templates()
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.background = background
    app.state.usual_icp = around.usual_icp
    app.state.demo_list = around.demo_list
    app.state.settings_editor = editor
    app.mount(api.PREFIX, api.create_api(background, around.usual_icp))
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("leadfleet.web", "static")]))
    for kind in (Fault, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _error_page)

    @app.middleware("http")
    async def guarded(request: Request, call_next: _CallNext) -> Response:
        if request.scope["path"].startswith(f"{api.PREFIX}/"):
            # The API asks for its own token, which no browser sends by itself.
            response = await call_next(request)
        else:
            response = await _serve_page(address, request, call_next)
        response.headers.update(guard.HEADERS)
        return response

    return app


async def _serve_page(address: ListenAddress, request: Request, call_next: _CallNext) -> Response:
    """Pass a browser's request through the guard, and give the browser a reviewer ID."""
    early_response = (
        guard.refusal(address, request)
        or _refuse_if_too_large(request)
        or guard.sign_in_redirect(address, request)
    )
    if early_response:
        return early_response

    # The ID tells one browser's decisions from another's, and grants nothing.
    cookie = request.cookies.get(_REVIEWER_COOKIE, "")
    reviewer = cookie[:32] if cookie.isalnum() else secrets.token_hex(8)
    request.state.reviewer = reviewer
    response = await call_next(request)
    if cookie != reviewer:
        response.set_cookie(_REVIEWER_COOKIE, reviewer, SIGNED_IN_S, httponly=True)
    return response


def _refuse_if_too_large(request: Request) -> Response | None:
    """Refuse a large body before any of it is read. A browser always states its length."""
    size = int(request.headers.get("content-length", 0))
    if size > uploads.MAX_BYTES + _FORM_BYTES or "transfer-encoding" in request.headers:
        return render(request, "error.html", 413, title="That is too large", text=uploads.TOO_LARGE)
    return None


def _error_page(request: Request, error: Exception) -> Response:
    text = for_page(error.message) if isinstance(error, Fault) else str(error)
    match error:
        case HTTPException(status_code=404 | 405):
            status, title = 404, "Nothing here"
            text = "The link may be old, or mistyped."
        case HTTPException() | RequestValidationError():
            status, title = 400, "That did not work"
            text = "The link or the form was not as expected. Go back, reload, and try again."
        case NotFound():
            status, title = 404, "Nothing here"
        case Conflict():
            status, title = 409, "That did not work"
        case BadInput():
            status, title = 400, "That did not work"
        case _:
            status, title = 503, "That cannot be done just now"
    return render(request, "error.html", status, title=title, text=text)
