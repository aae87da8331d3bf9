"""The web application: its routes, behind the guard, with a page for every error."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from leadfleet.app.runs import uploads
from leadfleet.app.runtime.background import Background
from leadfleet.config.listening import SIGNED_IN_S, ListenAddress
from leadfleet.errors import BadInput, Conflict, Fault, NotFound
from leadfleet.web import api, guard
from leadfleet.web.rendering import render
from leadfleet.web.server import Surroundings
from leadfleet.web.views import ROUTERS
from leadfleet.web.words import for_page

_REVIEWER = "leadfleet-reviewer"
_FORM_BYTES = 1_000_000  # what a form may hold beside a list


def create_site(background: Background, address: ListenAddress, around: Surroundings) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.background, app.state.around = background, around
    app.mount(api.PREFIX, api.create_api(background, around.usual_icp))
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(packages=[("leadfleet.web", "static")]))
    for kind in (Fault, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _error_page)

    async def page(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if (
            instead := guard.refusal(address, request)
            or _too_large(request)
            or guard.signing_in(address, request)
        ):
            return instead
        # It tells one browser's decisions from another's, and grants nothing.
        known = request.cookies.get(_REVIEWER, "")
        request.state.reviewer = known[:32] if known.isalnum() else secrets.token_hex(8)
        response = await answer(request)
        if known != request.state.reviewer:
            response.set_cookie(_REVIEWER, request.state.reviewer, SIGNED_IN_S, httponly=True)
        return response

    @app.middleware("http")
    async def guarded(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        # The API asks for its token, which no browser sends by itself.
        is_for_the_api = request.scope["path"].startswith(f"{api.PREFIX}/")
        response = await (answer(request) if is_for_the_api else page(request, answer))
        response.headers.update(guard.HEADERS)
        return response

    return app


def _too_large(request: Request) -> Response | None:
    """Decided before any of the body is read. A browser always states its length."""
    size = int(request.headers.get("content-length", 0))
    if size > uploads.MAX_BYTES + _FORM_BYTES or "transfer-encoding" in request.headers:
        return render(request, "error.html", 413, title="That is too large", text=uploads.TOO_LARGE)
    return None


def _error_page(request: Request, error: Exception) -> Response:
    text = for_page(error.message) if isinstance(error, Fault) else str(error)
    match error:
        case HTTPException(status_code=404 | 405):
            status, title, text = 404, "Nothing here", "The link may be old, or mistyped."
        case HTTPException() | RequestValidationError():
            status, title = 400, "That did not work"
            text = "The link or the form was not as expected. Go back, reload, and try again."
        case NotFound():
            status, title = 404, "Nothing here"
        case BadInput():
            status, title = 409 if isinstance(error, Conflict) else 400, "That did not work"
        case _:
            status, title = 503, "That cannot be done just now"
    return render(request, "error.html", status, title=title, text=text)
