"""Changing a run's ICP, refreshing it, and seeing who flipped."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response
from starlette.datastructures import FormData

from leadfleet.app.icps import refining
from leadfleet.app.results import list_view
from leadfleet.app.runs import amending, budgets, refreshing
from leadfleet.web.icp_form import IcpForm, text_in
from leadfleet.web.rendering import RunPage, ThePage, count_in, dollars_in
from leadfleet.web.views import icp_editor
from leadfleet.web.views.icp_editor import TheForm

router = APIRouter(prefix="/runs/{run_id}")
_FLIPS_PER_PAGE = 50


@router.get("/icp")
def icp(page: ThePage) -> Response:
    current = page.overview.version.icp
    return _editor(page, FormData(based_on=current.digest), IcpForm.of(current))


@router.post("/icp")
def edit_or_apply(page: ThePage, form: TheForm) -> Response:
    header, _ = list_view.columns_of(page.app, page.name)
    draft, remark = icp_editor.edited(page.app, page.request, form, header)
    action = text_in(form, "do")
    if action not in ("preview", "apply") or (new := draft.icp()) is None:
        return _editor(page, form, draft, remark)
    status, seen = page.overview.status, text_in(form, "previewed")
    as_it_is = f"{new.digest} {status.ended} {status.budget}"
    if action == "preview" or seen != as_it_is:
        remark = "The ICP or the run has changed since, so look again." * (action == "apply")
        change = amending.preview_icp(page.app, page.name, new)
        typed = text_in(form, "budget") if seen.endswith(f" {status.budget}") else ""
        return _editor(page, form, draft, remark, change=change, previewed=as_it_is, typed=typed)
    budget = dollars_in(text_in(form, "budget")) if "budget" in form else None
    based_on = text_in(form, "based_on")
    is_asked_anew = new.version != page.overview.version.icp.version
    page.background.see_through(amending.change_icp(page.app, page.name, new, based_on, budget))
    return page.go("/changes" if is_asked_anew else "/domains")


@router.get("/changes")
def changes(
    page: ThePage, number: Annotated[int, Query(ge=1, alias="page")] = 1, since: int | None = None
) -> Response:
    """`since` is an earlier version, to compare with in place of the latest change."""
    return page.render(
        "changes.html",
        diff=refining.latest_change(page.app, page.name, since),
        since=since,
        listing=list_view.listing_of(page.app, page.name).value,
        start=(number - 1) * _FLIPS_PER_PAGE,
        length=_FLIPS_PER_PAGE,
        page=number,
        trouble=page.background.troubles.get(page.name),
    )


@router.post("/refresh")
def refresh(
    page: ThePage, days: Annotated[str, Form()], budget: Annotated[str, Form()]
) -> Response:
    advice = "Give the age in whole days, such as 7. With 0, every site is read again."
    age = timedelta(days=count_in(days, advice, least=0, most=36_500))
    budgets.require(
        dollars := dollars_in(budget), budgets.least_budget(page.overview.version, None)
    )
    begun = refreshing.refresh(page.app, page.name, age, dollars, will_write=False, start=False)
    page.background.see_through(begun.work)
    return page.go("/changes")


def _editor(
    page: RunPage,
    form: FormData,
    draft: IcpForm,
    remark: str = "",
    change: amending.IcpChange | None = None,
    previewed: str = "",
    typed: str = "",
) -> Response:
    return page.render(
        "icp.html",
        400 if draft.problems else 200,
        given={name: text_in(form, name) for name in ("based_on", "start", "description")},
        draft=draft,
        remark=remark,
        change=change,
        previewed=previewed,
        typed_budget=typed,
        **icp_editor.editor(page.app, page.request, *list_view.columns_of(page.app, page.name)),
    )
