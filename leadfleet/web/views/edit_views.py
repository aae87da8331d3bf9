"""Previews the edits that a person has made in an export, and records them as decisions."""

import json
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from pydantic import TypeAdapter, ValidationError

from leadfleet.app.icps import spreadsheet_edits
from leadfleet.records.clean_text import tidy
from leadfleet.web.rendering import ThePage
from leadfleet.web.views.company_views import StepId

router = APIRouter(prefix="/runs/{run_id}/edits")


@router.get("")
def ask_for_a_file(page: ThePage) -> Response:
    return page.render("edits.html", found=None)


@router.post("")
def preview(page: ThePage, file: UploadFile) -> Response:
    """Show the edits in an uploaded export. Nothing is recorded yet."""
    _, found = spreadsheet_edits.preview(
        page.app, page.name, file.file, tidy(file.filename or "The file")
    )
    return page.render("edits.html", found=found, agreed=json.dumps(found.edits))


@router.post("/apply")
def apply(page: ThePage, step: StepId, agreed: Annotated[str, Form()]) -> Response:
    """Record the edits that the preview showed, which its form sends back as JSON."""
    try:
        chosen = TypeAdapter(list[spreadsheet_edits.Edit]).validate_json(agreed)
    except ValidationError:
        raise HTTPException(400) from None
    spreadsheet_edits.apply_as_a_step(page.reviewer, step, chosen)
    return page.redirect("/domains", show="overridden")
