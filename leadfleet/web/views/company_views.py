"""Shows one company or the review queue, and records and undoes people's decisions."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from leadfleet.app.results import company_details, search
from leadfleet.errors import Conflict
from leadfleet.records.codes import Segment
from leadfleet.web.rendering import RunPage, ThePage

router = APIRouter(prefix="/runs/{run_id}")
Text = Annotated[str, Form()]
StepId = Annotated[str, Form(max_length=64)]


@router.get("/domains/{domain}")
def company(page: ThePage, domain: str) -> Response:
    """Show a company's verdicts, evidence and audit trail."""
    return _render_company(page, domain)


@router.get("/queue")
def queue(page: ThePage, place: int = 1, at: str = "", watch: bool = False) -> Response:
    """Show the company `at` if it still needs review, or else the one at `place`.

    Places wrap around. The page of an empty queue polls with `watch`, so that no company appears
    just as someone presses a key.
    """
    waiting = search.waiting_for_a_person(page.app, page.name)
    if watch or not waiting:
        return page.render("queue_empty.html", step=page.reviewer.latest())
    index = waiting.index(at) if at in waiting else (place - 1) % len(waiting)
    position: dict[str, int | str] = {
        "place": index + 1,
        "length": len(waiting),
        "previous": waiting[index - 1],
        "next": waiting[(index + 1) % len(waiting)],
    }
    return _render_company(page, waiting[index], position)


@router.post("/domains/{domain}/override")
def decide(
    page: ThePage,
    domain: str,
    segment: Annotated[Segment | Literal["none"], Form()],
    step: StepId,
    seen: Text = "",
    comment: Text = "",
    following: Text = "",
) -> Response:
    """Record a decision on one company, or take it back with the segment "none".

    `seen` identifies the decision that was on screen, so that someone else's newer one is not
    overwritten. `following` is the next company, for a decision that was made in the queue.
    """
    decided = None if segment == "none" else segment
    conflicts = page.reviewer.decide(step, {domain: seen}, decided, comment if decided else "")
    if conflicts:
        return _render_company(page, domain, unsaved=comment)
    if following:
        return page.redirect("/queue", at=following)
    return page.redirect(f"/domains/{domain}")


@router.post("/decide")
def decide_many(
    page: ThePage,
    segment: Annotated[Segment, Form()],
    step: StepId,
    back: Text,
    company: Annotated[list[str] | None, Form()] = None,
    comment: Text = "",
) -> Response:
    """Record one decision on all the companies that are ticked in the table."""
    seen = {}
    for ticked in company or ():
        domain, _, stamp = ticked.partition(" ")
        seen[domain] = stamp
    if conflicts := page.reviewer.decide(step, seen, segment, comment or None):
        rest = " The others are saved." if len(conflicts) < len(seen) else ""
        raise Conflict(
            f"Someone else has decided {', '.join(conflicts)} since this page was opened, so that "
            f"stands.{rest} Reload to see it."
        )
    return page.redirect_to_table(back)


@router.post("/undo")
def undo(page: ThePage, step: StepId, back: Text = "") -> Response:
    """Undo this browser's last decision, and go back to where it was made."""
    first, *others = page.reviewer.undo(step)
    if others or back.startswith("/domains"):
        return page.redirect_to_table(back)
    if back == "/queue" and first in search.waiting_for_a_person(page.app, page.name):
        return page.redirect("/queue", at=first)
    return page.redirect(f"/domains/{first}")


def _render_company(
    page: RunPage,
    domain: str,
    queue: dict[str, int | str] | None = None,
    unsaved: str | None = None,
) -> Response:
    """Render a company. `unsaved` is the comment of a decision that lost to someone else's."""
    return page.render(
        "domain.html",
        200 if unsaved is None else 409,
        story=company_details.details(page.app, page.name, domain),
        queue=queue,
        unsaved=unsaved,
        step=page.reviewer.latest(),
    )
