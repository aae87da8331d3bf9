"""Handles the part of the new-run form that leaves out customers, from a file or a CRM."""

from typing import NamedTuple

from starlette.datastructures import FormData, UploadFile

from leadfleet.app.crm import pulling, pushing
from leadfleet.app.runs import uploads
from leadfleet.app.runtime.context import App
from leadfleet.errors import Fault, Message
from leadfleet.records.crm_list import CrmList, parse_crm_list
from leadfleet.web.icp_form import text_in
from leadfleet.web.views.reading_form import reading_in


class SuppressionForm(NamedTuple):
    """Holds the state of that part of the form."""

    token: str = ""  # of the list that has been chosen
    crm_lists: list[CrmList] | None = None  # to choose from, once they were asked for
    problem: Message = ()


def edited(app: App, form: FormData, list_token: str) -> SuppressionForm:
    """Take the list that has just been chosen, or apply the button that was pressed."""
    token = text_in(form, "suppress")
    action = text_in(form, "do")
    if action == "unsuppress":
        return SuppressionForm()
    try:
        for crm in pushing.connected(app):
            if action == f"lists {crm}":
                return SuppressionForm(token, pulling.lists_in(app.settings, crm))
        token = _receive(app, form) or token
        if token:  # it may leave out the whole list
            uploads.look_at(app, list_token, reading_in(form), token)
    except Fault as fault:
        return SuppressionForm(problem=fault.message)
    return SuppressionForm(token)


def _receive(app: App, form: FormData) -> str:
    """Store the file or the CRM's list that the form has, and return its token, or else ""."""
    file = form.get("suppress_file")
    if isinstance(file, UploadFile) and file.filename:
        return uploads.receive(app, file.filename, file.file, to_suppress=True)
    if crm_list := parse_crm_list(text_in(form, "suppress_list")):
        return uploads.receive_crm_list(app, crm_list, to_suppress=True)
    return ""
