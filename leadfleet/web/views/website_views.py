"""Takes the website that a person types for a row."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from leadfleet.web.rendering import ThePage

router = APIRouter(prefix="/runs/{run_id}")
Text = Annotated[str, Form(max_length=2000)]


@router.post("/website")
def set_website(
    page: ThePage,
    key: Text,
    own_domain: Text = "",
    website: Text = "",
    has_none: Annotated[bool, Form()] = False,
    back: Text = "",
) -> Response:
    """Give a row its website, and go to its company or `back` to the queue or the skipped rows."""
    text = None if has_none else website
    domain = page.background.set_website(page.name, key, own_domain, text)
    page.reviewer.log_website(domain)
    if back in ("/queue", "/rows"):
        return page.redirect(back)
    return page.redirect(f"/domains/{domain}" if domain else "/rows")
