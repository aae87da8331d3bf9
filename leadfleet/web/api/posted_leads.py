"""Reads a request that adds leads: a list of them, or one as a flat JSON object or a form post."""

import json
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from leadfleet.errors import BadInput
from leadfleet.web.api.schemas import NewLeads

_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
_ONE_LEAD = {"type": "object", "description": "One lead, with any keys but `leads`."}

# FastAPI can describe only a body of one kind, so the OpenAPI document is given this.
OPENAPI = {
    "requestBody": {
        "required": True,
        "content": {
            "application/json": {"schema": {"anyOf": [NewLeads.model_json_schema(), _ONE_LEAD]}},
            **{kind: {"schema": _ONE_LEAD} for kind in _FORMS},
        },
    }
}


class PostedLeads(NamedTuple):
    """Holds the leads of one request."""

    leads: list[Any]
    is_single: bool  # it came on its own, and not in a list


async def _posted_leads(request: Request) -> PostedLeads:
    is_a_form = request.headers.get("content-type", "").lower().startswith(_FORMS)
    body = await (_form_fields(request) if is_a_form else _json_object(request))
    if not body:
        raise BadInput("The body has no lead. Send its keys, or a list under `leads`.")
    if is_a_form or "leads" not in body:
        return PostedLeads([body], is_single=True)
    try:
        return PostedLeads(NewLeads.model_validate(body).leads, is_single=False)
    except ValidationError as error:
        problems = [problem | {"loc": ("body", *problem["loc"])} for problem in error.errors()]
        raise RequestValidationError(problems) from None


async def _json_object(request: Request) -> dict[str, Any]:
    try:
        body = json.loads(await request.body())
    except (ValueError, RecursionError):
        raise HTTPException(400) from None
    if not isinstance(body, dict):
        raise HTTPException(400)
    return body


async def _form_fields(request: Request) -> dict[str, Any]:
    """Return a form's fields, without its files. Those of one name, as tick boxes, are joined."""
    values: dict[str, list[str]] = {}
    async with request.form() as form:
        for name, value in form.multi_items():
            if name.lstrip().startswith(("{", "[")):  # JSON, under curl's default type
                raise HTTPException(400)
            if isinstance(value, str):
                values.setdefault(name, []).append(value)
    return {name: "; ".join(filter(None, texts)) for name, texts in values.items()}


ThePostedLeads = Annotated[PostedLeads, Depends(_posted_leads)]
