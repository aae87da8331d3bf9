"""Builds the HTTP API: its token check and its error replies. docs/http.md is its manual."""

import hmac
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from leadfleet.app.runtime.background import Background
from leadfleet.errors import BadInput, BadSettings, Conflict, Fault, NotFound
from leadfleet.records.clean_text import tidy
from leadfleet.web.api import routes
from leadfleet.web.api.schemas import MAX_BODY_BYTES

PREFIX = "/api/v1"
_NOT_JSON = "The body is not a JSON object. Send one, with Content-Type: application/json."
_ERROR_CODES = {
    400: "bad_input",
    401: "unauthorized",
    404: "not_found",
    405: "method_not_allowed",
    409: "conflict",
    413: "too_large",
    500: "internal_error",
    503: "unavailable",
}


def create_api(background: Background, usual_icp: Path | None) -> FastAPI:
    """Build the API as an application of its own, to be mounted at `PREFIX`."""
    api = FastAPI(
        title="leadfleet", version="1", docs_url=None, redoc_url=None, redirect_slashes=False
    )
    api.state.background = background
    api.state.usual_icp = usual_icp
    api.include_router(routes.router)
    api.include_router(routes.changes_router)
    for kind in (Fault, HTTPException, RequestValidationError, Exception):
        api.add_exception_handler(kind, _error_response)
    secret = background.app.settings.api_token
    token = secret.get_secret_value() if secret else ""

    @api.middleware("http")
    async def guarded(
        request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if refusal := _refusal(request, token):
            return refusal
        return await call_next(request)

    return api


def _refusal(request: Request, token: str) -> Response | None:
    """Return an error if the headers alone rule the request out, before its body is read."""
    if not token:
        return _error(404, "The API is off. Set LEADFLEET_API_TOKEN where the server runs.")
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    is_right_token = hmac.compare_digest(given.strip().encode(), token.encode())
    if scheme.lower() != "bearer" or not is_right_token:
        response = _error(401, "Send the header Authorization: Bearer, with LEADFLEET_API_TOKEN.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        return _error(413, routes.TOO_LARGE)
    return None


def _error_response(_: Request, error: Exception) -> Response:
    match error:
        case RequestValidationError():
            return _error(400, " ".join(map(_explain, error.errors()[:5])))
        case HTTPException(status_code=404 | 405):
            return _error(error.status_code, f"There is no such call. See {PREFIX}/openapi.json.")
        case HTTPException(status_code=400):
            return _error(400, _NOT_JSON)
        case HTTPException():
            return _error(error.status_code, error.detail)
        case NotFound():
            return _error(404, str(error))
        case Conflict():
            return _error(409, str(error))
        case BadSettings():
            return _error(503, str(error))
        case BadInput():
            return _error(400, str(error))
        case Fault():
            return _error(503, str(error))
    return _error(500, "leadfleet met an error, and the server's output has it. Try again.")


def _explain(problem: dict[str, Any]) -> str:
    """Word one of pydantic's validation errors."""
    where = ".".join(map(str, problem["loc"][1:]))
    if problem["type"] == "json_invalid" or not where:
        return _NOT_JSON
    if problem["type"] == "extra_forbidden" and problem["loc"][0] == "query":
        return f"`{where}` is not a parameter of this call. See {PREFIX}/openapi.json."
    if problem["type"] == "extra_forbidden":
        return f"`{where}` is not a key of this call. Leave it out, or put it inside a lead."
    if problem["type"] == "too_long":
        return f"`{where}` may have {problem['ctx']['max_length']:,} at most. Send the rest later."
    return f"`{where}`: {problem['msg']}."


def _error(status: int, message: str) -> Response:
    error = {"code": _ERROR_CODES.get(status, "bad_input"), "message": tidy(message)}
    return JSONResponse({"error": error}, status)
