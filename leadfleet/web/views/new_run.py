"""Takes an uploaded list, or one from a CRM, through the set-up form, and starts its run."""

from copy import deepcopy
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from starlette.datastructures import FormData

from leadfleet.app.crm import pulling, pushing
from leadfleet.app.results import reports
from leadfleet.app.runs import uploads
from leadfleet.app.runtime.background import Background
from leadfleet.config.icp_file import example
from leadfleet.errors import BadInput, NotFound
from leadfleet.records.crm_list import CrmList
from leadfleet.records.crm_name import CrmName
from leadfleet.web.icp_form import IcpForm, text_in
from leadfleet.web.rendering import (
    TheApp,
    TheBackground,
    link,
    parse_count,
    parse_dollars,
    redirect,
    render,
)
from leadfleet.web.views import icp_editor, suppression_form
from leadfleet.web.views.icp_editor import TheForm
from leadfleet.web.views.reading_form import reading_in
from leadfleet.web.views.suppression_form import SuppressionForm

router = APIRouter(prefix="/new")
_DEFAULTS = {
    "column": "",
    "sheet": "",
    "names": "",
    "start": "",
    "description": "",
    "sample": "",
    "budget": "10",
    "batch": "",
}


@router.get("")
def ask_for_a_list(request: Request, app: TheApp) -> Response:
    return render(
        request,
        "new.html",
        max_bytes=uploads.MAX_BYTES,
        too_large=uploads.TOO_LARGE,
        crms=pushing.connected(app),
    )


@router.get("/from/{crm}")
def offer_a_crms_lists(request: Request, app: TheApp, crm: CrmName) -> Response:
    lists = pulling.lists_in(app.settings, crm)
    return render(request, "crm_lists.html", crm=pushing.connected(app)[crm], lists=lists)


@router.post("/from/{crm}")
def take_a_crms_list(app: TheApp, crm: CrmName, name: Annotated[str, Form()]) -> Response:
    """Pull the chosen list, and redirect to its set-up form."""
    return redirect(f"/new/{uploads.receive_crm_list(app, CrmList(crm, name))}")


@router.post("")
def receive(app: TheApp, file: UploadFile) -> Response:
    """Store an uploaded list, and redirect to its set-up form."""
    if not file.filename:
        raise BadInput("Choose a file first.")
    return redirect(f"/new/{uploads.receive(app, file.filename, file.file)}")


@router.post("/demo")
def take_the_demo_list(request: Request, app: TheApp) -> Response:
    path = request.app.state.demo_list
    if path is None:
        raise NotFound("This is not the demo.")
    with path.open("rb") as content:
        return redirect(f"/new/{uploads.receive(app, path.name, content)}")


@router.get("/{token}")
def set_up(request: Request, background: TheBackground, token: str) -> Response:
    """Show the set-up form for the upload that `token` names, with the first ICP on offer."""
    starts = icp_editor.starting_points(background.app, request)
    first = next(iter(starts))
    _, icp = starts[first]
    form = FormData(_DEFAULTS | {"start": first, "origin": first})
    return _render_set_up(request, background, token, form, IcpForm.of(icp), SuppressionForm())


@router.post("/{token}")
def edit_or_start(
    request: Request, background: TheBackground, token: str, form: TheForm
) -> Response:
    """Handle any button of the set-up form. "sample" and "all" start a run if the ICP is valid."""
    app = background.app
    reading = reading_in(form)
    action = text_in(form, "do")
    suppression = suppression_form.edited(app, form, token)
    upload = uploads.look_at(app, token, reading, suppression.token)
    draft, remark = icp_editor.edited(app, request, form, upload.header)
    upload = uploads.with_columns(app, token, upload, _columns_in(draft))
    icp = draft.icp(upload.header) if action in ("sample", "all") else None
    if icp is None or suppression.problem:
        return _render_set_up(request, background, token, form, draft, suppression, remark)
    advice = "Say how many companies to try, such as 50."
    work = uploads.start(
        app,
        token,
        icp,
        icp_id=icp_editor.chosen_icp_id(app, request, form),
        name=text_in(form, "name") or uploads.free_name(app, upload.file_name),
        reading=reading,
        budget=parse_dollars(text_in(form, "budget")),
        sample=parse_count(text_in(form, "sample"), advice) if action == "sample" else None,
        batch=action == "all" and "batch" in form,
        suppress=suppression.token,
    )
    background.run_to_completion(work)
    return redirect(link(reports.overview(app, work.name).run))


def _columns_in(draft: IcpForm) -> list[str]:
    return [column for card in draft.cards if (column := card.texts.get("column"))]


def _render_set_up(
    request: Request,
    background: Background,
    token: str,
    form: FormData,
    draft: IcpForm,
    suppression: SuppressionForm,
    remark: str = "",
) -> Response:
    given = {name: text_in(form, name) for name in _DEFAULTS}
    given["origin"] = icp_editor.origin_of(form)
    app = background.app
    upload = uploads.look_at(app, token, reading_in(form), suppression.token)
    upload = uploads.with_columns(app, token, upload, _columns_in(draft))
    # The wording of the questions hardly changes the cost, so any ICP stands in for a draft.
    icp = deepcopy(draft).icp() or example()
    draft.check_columns(upload.header)
    return render(
        request,
        "set_up.html",
        400 if draft.problems else 200,
        token=token,
        upload=upload,
        given=given | {"name": text_in(form, "name") or uploads.free_name(app, upload.file_name)},
        draft=draft,
        remark=remark,
        suppression=suppression,
        suppressed=uploads.suppression(app, suppression.token) if suppression.token else None,
        crms=pushing.connected(app),
        search_cost=uploads.search_cost(app),
        cost=uploads.cost_of_judging(app, icp, upload.domains, batch=False),
        batch_cost=uploads.cost_of_judging(app, icp, upload.domains, batch=True),
        **icp_editor.template_values(app, request, upload.header, upload.examples),
    )
