"""Taking a person's edits from a spreadsheet: first shown, and then taken."""

import json
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response, UploadFile
from pydantic import TypeAdapter, ValidationError

from leadfleet.app.icps import spreadsheet_edits
from leadfleet.errors import Conflict
from leadfleet.records.clean_text import tidy
from leadfleet.web.rendering import ThePage

router = APIRouter(prefix="/runs/{run_id}/edits")


@router.get("")
def ask_for_a_file(page: ThePage) -> Response:
    return page.render("edits.html", found=None)


@router.post("")
def preview(page: ThePage, file: UploadFile) -> Response:
    _, found = spreadsheet_edits.preview(
        page.app, page.name, file.file, tidy(file.filename or "The file")
    )
    return page.render("edits.html", found=found, agreed=json.dumps(found.edits))


@router.post("/apply")
def apply(page: ThePage, agreed: Annotated[str, Form()]) -> Response:
    try:
        chosen = TypeAdapter(list[spreadsheet_edits.Edit]).validate_json(agreed)
    except ValidationError:
        raise HTTPException(400) from None
    if overtaken := spreadsheet_edits.apply(page.app, page.name, chosen):
        raise Conflict(
            f"Someone has decided {', '.join(overtaken[:20])} since the file was read, so that "
            "stands. Any others were taken."
        )
    return page.go("/domains", show="overridden")
