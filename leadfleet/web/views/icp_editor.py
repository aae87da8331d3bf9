"""Handles the ICP editor, which is part of both the new-run form and a run's ICP tab."""

from itertools import groupby
from typing import Annotated, Any

from fastapi import Depends, Request
from starlette.datastructures import FormData, UploadFile

from leadfleet.app.icps import drafting
from leadfleet.app.runtime.context import App
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import EXAMPLES, example, parse_icp
from leadfleet.config.tools import known_tools
from leadfleet.errors import BadInput
from leadfleet.records.money import usd
from leadfleet.web.icp_form import IcpForm, text_in

_MAX_ICP_BYTES = 200_000


async def _form(request: Request) -> FormData:
    return await request.form(max_fields=5000)


TheForm = Annotated[FormData, Depends(_form)]


def starting_points(app: App, request: Request) -> dict[str, tuple[str, Icp]]:
    """Return the ICPs to start from, each with its group's label, by their key in the form."""
    examples = {f"example {name}": ("Examples", example(name)) for name in EXAMPLES}
    in_use = drafting.icps_in_use(app, request.app.state.usual_icp)
    own = {f"own {icp.digest}": (f"Yours: {where}", icp) for where, icp, _ in in_use}
    return own | examples


def origin_of(form: FormData) -> str:
    """Return the key of the starting point that was last used, and not just selected."""
    return text_in(form, "start" if text_in(form, "do") == "choose" else "origin")


def chosen_icp_id(app: App, request: Request, form: FormData) -> str:
    """Return the identity of the ICP that the form started from, if that is one in use."""
    in_use = drafting.icps_in_use(app, request.app.state.usual_icp)
    ids = {f"own {icp.digest}": icp_id for _, icp, icp_id in in_use}
    return ids.get(origin_of(form), "")


def edited(app: App, request: Request, form: FormData, header: list[str]) -> tuple[IcpForm, str]:
    """Apply the editor's button that was pressed. Return the new form, and a remark to show."""
    action = text_in(form, "do")
    match action:
        case "choose":
            chosen = starting_points(app, request).get(text_in(form, "start"))
            if chosen is None:
                return IcpForm(), ""
            _, icp = chosen
            return IcpForm.of(icp), ""
        case "describe":
            icp, _, cost = drafting.draft_for(app.settings, text_in(form, "description"), header)
            return IcpForm.of(icp), f"The model drafted this for {usd(cost)}. Read it through."
        case "open":
            return IcpForm.of(_parse_upload(form.get("icp_file"))), ""
    return IcpForm.read(form).edited(action), ""


def template_values(
    app: App, request: Request, header: list[str], examples: list[list[str]]
) -> dict[str, Any]:
    """Return what the editor's template needs, beside the form itself."""
    by_category = groupby(known_tools(), lambda tool: tool.category.replace("_", " ").capitalize())
    return {
        "starts": starting_points(app, request),
        "columns": dict(zip(header, examples or [[]] * len(header), strict=True)),
        "tools": {category: [tool.name for tool in tools] for category, tools in by_category},
    }


def _parse_upload(file: UploadFile | str | None) -> Icp:
    content = file.file.read(_MAX_ICP_BYTES + 1) if isinstance(file, UploadFile) else b""
    if not 0 < len(content) <= _MAX_ICP_BYTES:
        raise BadInput(
            "Choose an ICP file first. It is a small text file whose name ends in .toml."
        )
    try:
        return parse_icp(content.decode("utf-8-sig"), "That file")
    except UnicodeDecodeError:
        raise BadInput("That file is not UTF-8 text. Choose an ICP file.") from None
