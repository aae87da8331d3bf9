"""Recognises cookie and consent dialogs, so that they are left out of a page's text."""

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.style.styles import Attributes

_NAME = markup.filtered_pattern("consent_name")
_DIALOG_NAME = markup.pattern("dialog_name")
_SUBJECT = markup.filtered_pattern("consent_subject")
_WORDING = markup.pattern("consent_wording")
_AGREES = markup.pattern("agrees")
_PAGE_STATE = markup.case_sensitive_pattern("page_state")


def is_consent_dialog(node: LexborNode, attributes: Attributes) -> bool:
    """Tell whether the element is a cookie or consent dialog.

    Its subject is not enough, since some companies sell cookies or consent tools. It must also have
    a dialog's name or buttons.
    """
    name = f"{attributes.get('id')} {attributes.get('class')} {attributes.get('aria-label')}"
    name = _PAGE_STATE.sub("", name)
    is_dialog = "dialog" in (attributes.get("role") or "") or node.tag == "dialog"
    if not (is_dialog or _NAME.search(name)):
        return False
    if node.css_first("main") or not _SUBJECT.search(node.text()):
        return False
    is_named = _NAME.search(name) and (is_dialog or _DIALOG_NAME.search(name))
    if is_named and _WORDING.search(node.text()):
        return is_dialog or node.css_first("h1") is None
    # A dialog's buttons lead nowhere, unlike a clinic's link to "Accepted insurance plans".
    buttons = node.css('button, a:not([href]), a[href^="#"], a[href^=javascript], a[href*=ookie]')
    return any(_AGREES.search(button.text()) for button in buttons[-10:])
