"""What the two forms that edit an ICP have in common."""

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

_MOST_ICP_BYTES = 200_000


async def _form(request: Request) -> FormData:
    return await request.form(max_fields=5000)


TheForm = Annotated[FormData, Depends(_form)]


def starting_points(app: App, request: Request) -> dict[str, tuple[str, Icp]]:
    """ICPs to start from, by a key for the form, each with where it is from."""
    found = {f"example {name}": ("Examples", example(name)) for name in EXAMPLES}
    in_use = drafting.icps_in_use(app, request.app.state.around.usual_icp)
    return {f"own {icp.digest}": (f"Yours: {where}", icp) for where, icp, _ in in_use} | found


def chosen_icp_id(app: App, request: Request, form: FormData) -> str:
    """Return the identity of the ICP that the form started from, if that is one in use."""
    in_use = drafting.icps_in_use(app, request.app.state.around.usual_icp)
    ids = {f"own {icp.digest}": icp_id for _, icp, icp_id in in_use}
    return ids.get(text_in(form, "start"), "")


def edited(app: App, request: Request, form: FormData, header: list[str]) -> tuple[IcpForm, str]:
    """The ICP as the pressed button leaves it, and what to say of that."""
    match action := text_in(form, "do"):
        case "choose":
            _, icp = starting_points(app, request).get(text_in(form, "start"), ("", None))
            return IcpForm.of(icp) if icp else IcpForm(), ""
        case "describe":
            icp, _, cost = drafting.draft_for(app.settings, text_in(form, "description"), header)
            return IcpForm.of(icp), f"The model drafted this for {usd(cost)}. Read it through."
        case "open":
            return IcpForm.of(_in_file(form.get("icp_file"))), ""
    return IcpForm.read(form).edited(action), ""


def editor(
    app: App, request: Request, header: list[str], examples: list[list[str]]
) -> dict[str, Any]:
    """What the editor's template needs, beside the form itself."""
    by_category = groupby(known_tools(), lambda tool: tool.category.replace("_", " ").capitalize())
    return {
        "starts": starting_points(app, request),
        "columns": dict(zip(header, examples or [[]] * len(header), strict=True)),
        "tools": {category: [tool.name for tool in tools] for category, tools in by_category},
    }


def _in_file(file: UploadFile | str | None) -> Icp:
    content = file.file.read(_MOST_ICP_BYTES + 1) if isinstance(file, UploadFile) else b""
    if not 0 < len(content) <= _MOST_ICP_BYTES:
        raise BadInput(
            "Choose an ICP file first. It is a small text file whose name ends in .toml."
        )
    try:
        return parse_icp(content.decode("utf-8-sig"), "That file")
    except UnicodeDecodeError:
        raise BadInput("That file is not UTF-8 text. Choose an ICP file.") from None
