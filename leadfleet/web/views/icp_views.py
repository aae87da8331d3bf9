"""Shows a run's ICP in the editor, and applies a change to it."""

from fastapi import APIRouter, Response
from starlette.datastructures import FormData

from leadfleet.app.runs import amending
from leadfleet.web.icp_form import IcpForm, text_in
from leadfleet.web.rendering import RunPage, ThePage, parse_dollars
from leadfleet.web.views import icp_editor
from leadfleet.web.views.icp_editor import TheForm

router = APIRouter(prefix="/runs/{run_id}")


@router.get("/icp")
def icp(page: ThePage) -> Response:
    """Show the run's ICP in the editor."""
    current = page.overview.version.icp
    return _render_editor(page, FormData(based_on=current.digest), IcpForm.of(current))


@router.post("/icp")
def edit_or_apply(page: ThePage, form: TheForm) -> Response:
    """Handle any button of the editor. A change is applied only after a preview of its cost."""
    header, _ = amending.columns_for_rules(page.app, page.name)
    draft, remark = icp_editor.edited(page.app, page.request, form, header)
    action = text_in(form, "do")
    new = draft.icp(header) if action in ("preview", "apply") else None
    if new is None:
        return _render_editor(page, form, draft, remark)

    # A preview holds only while the ICP, the run's progress and its budget stay the same.
    status = page.overview.status
    current = f"{new.digest} {status.ended} {status.budget}"
    previewed = text_in(form, "previewed")
    if action == "preview" or previewed != current:
        remark = "The ICP or the run has changed since, so look again." if action == "apply" else ""
        change = amending.preview_icp(page.app, page.name, new)
        has_same_budget = previewed.endswith(f" {status.budget}")
        typed = text_in(form, "budget") if has_same_budget else ""
        return _render_editor(
            page, form, draft, remark, change=change, previewed=current, typed=typed
        )
    budget = parse_dollars(text_in(form, "budget")) if "budget" in form else None
    based_on = text_in(form, "based_on")
    is_new_version = new.version != page.overview.version.icp.version
    page.background.run_to_completion(
        amending.change_icp(page.app, page.name, new, based_on, budget)
    )
    return page.redirect("/changes" if is_new_version else "/domains")


def _render_editor(
    page: RunPage,
    form: FormData,
    draft: IcpForm,
    remark: str = "",
    change: amending.IcpChange | None = None,
    previewed: str = "",
    typed: str = "",
) -> Response:
    header, examples = amending.columns_for_rules(page.app, page.name)
    draft.check_columns(header)
    return page.render(
        "icp.html",
        400 if draft.problems else 200,
        given={name: text_in(form, name) for name in ("based_on", "start", "description")},
        draft=draft,
        remark=remark,
        change=change,
        previewed=previewed,
        typed_budget=typed,
        **icp_editor.template_values(page.app, page.request, header, examples),
    )
