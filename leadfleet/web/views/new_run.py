"""From a dropped list to a run."""

from fastapi import APIRouter, Request, Response, UploadFile
from starlette.datastructures import FormData

from leadfleet.app.results import reports
from leadfleet.app.runs import uploads
from leadfleet.app.runtime.background import Background
from leadfleet.errors import BadInput, NotFound
from leadfleet.web.icp_form import IcpForm, text_in
from leadfleet.web.rendering import TheApp, TheBackground, count_in, dollars_in, go, link, render
from leadfleet.web.views import icp_editor
from leadfleet.web.views.icp_editor import TheForm

router = APIRouter(prefix="/new")
_SETTINGS = {
    "column": "",
    "start": "",
    "description": "",
    "sample": "",
    "budget": "10",
    "batch": "",
}


@router.get("")
def ask_for_a_list(request: Request) -> Response:
    return render(request, "new.html", max_bytes=uploads.MAX_BYTES, too_large=uploads.TOO_LARGE)


@router.post("")
def receive(app: TheApp, file: UploadFile) -> Response:
    if not file.filename:
        raise BadInput("Choose a file first.")
    return go(f"/new/{uploads.receive(app, file.filename, file.file)}")


@router.post("/demo")
def take_the_demo_list(request: Request, app: TheApp) -> Response:
    if (path := request.app.state.around.demo_list) is None:
        raise NotFound("This is not the demo.")
    with path.open("rb") as content:
        return go(f"/new/{uploads.receive(app, path.name, content)}")


@router.get("/{token}")
def set_up(request: Request, background: TheBackground, token: str) -> Response:
    start, (_, icp) = next(iter(icp_editor.starting_points(background.app, request).items()))
    return _page(
        request, background, token, FormData(_SETTINGS | {"start": start}), IcpForm.of(icp)
    )


@router.post("/{token}")
def edit_or_start(
    request: Request, background: TheBackground, token: str, form: TheForm
) -> Response:
    app, column, action = background.app, text_in(form, "column") or None, text_in(form, "do")
    upload = uploads.look_at(app, token, column)
    draft, remark = icp_editor.edited(app, request, form, upload.header)
    if action not in ("sample", "all") or (icp := draft.icp(upload.header)) is None:
        return _page(request, background, token, form, draft, remark)
    advice = "Say how many companies to try, such as 50."
    work = uploads.start(
        app,
        token,
        icp,
        icp_id=icp_editor.chosen_icp_id(app, request, form),
        name=text_in(form, "name") or uploads.free_name(app, upload.file_name),
        column=column,
        budget=dollars_in(text_in(form, "budget")),
        sample=count_in(text_in(form, "sample"), advice) if action == "sample" else None,
        batch=action == "all" and "batch" in form,
    )
    background.see_through(work)
    return go(link(reports.overview(app, work.name).run))


def _page(
    request: Request,
    background: Background,
    token: str,
    form: FormData,
    draft: IcpForm,
    remark: str = "",
) -> Response:
    given = {name: text_in(form, name) for name in _SETTINGS}
    upload = uploads.look_at(app := background.app, token, given["column"] or None)
    return render(
        request,
        "set_up.html",
        400 if draft.problems else 200,
        token=token,
        upload=upload,
        given=given | {"name": text_in(form, "name") or uploads.free_name(app, upload.file_name)},
        draft=draft,
        remark=remark,
        **icp_editor.editor(app, request, upload.header, upload.examples),
    )
