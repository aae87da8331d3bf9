"""Shows the Settings page, and saves or removes what it holds. No secret is ever sent back."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from leadfleet.app.runtime.settings_editor import InvalidSetting, SettingsEditor
from leadfleet.errors import Conflict, Fault, NotFound
from leadfleet.web.icp_form import text_in
from leadfleet.web.rendering import redirect, render
from leadfleet.web.views.icp_editor import TheForm

router = APIRouter(prefix="/settings")


def _editor(request: Request) -> SettingsEditor:
    return request.app.state.settings_editor  # type: ignore[no-any-return]


TheEditor = Annotated[SettingsEditor, Depends(_editor)]


@router.get("")
def show(request: Request, saved: str = "") -> Response:
    """Show each service's settings. `saved` names the one that has just been saved."""
    return _render(request, 200, saved=saved)


@router.post("/{service}")
def save(request: Request, editor: TheEditor, service: str, form: TheForm) -> Response:
    """Check and save a service's settings, or show its form again with what went wrong."""
    entered = {name: text_in(form, name) for name in form}
    try:
        editor.save(service, entered)
    except (NotFound, Conflict):
        raise
    except Fault as fault:
        return _render(
            request,
            400,
            refused=service,
            entered=entered,
            problem=fault.message,
            invalid=fault.name if isinstance(fault, InvalidSetting) else "",
        )
    return redirect(f"/settings?saved={service}")


@router.post("/{service}/remove")
def remove(editor: TheEditor, service: str) -> Response:
    editor.remove(service)
    return redirect("/settings")


def _render(request: Request, status_code: int, **values: Any) -> Response:
    editor = _editor(request)
    page = {
        "services": editor.describe(),
        "read_only": editor.read_only,
        "saved": "",
        "refused": "",
    }
    return render(request, "settings.html", status_code, **page | values)
