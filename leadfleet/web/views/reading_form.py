"""Reads the set-up form's choices on how a list is read."""

from starlette.datastructures import FormData

from leadfleet.app.runs import uploads
from leadfleet.web.icp_form import text_in


def reading_in(form: FormData) -> uploads.Reading:
    """Return the chosen column and sheet, and the choice for rows that have only a name."""
    names = text_in(form, "names")
    return uploads.Reading(
        column=text_in(form, "column") or None,
        sheet=text_in(form, "sheet") or None,
        find_domains=names in ("find", "search"),
        search_web=names == "search",
    )
