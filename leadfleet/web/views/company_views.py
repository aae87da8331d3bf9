"""Shows one company or the review queue, and records and undoes people's decisions."""

from typing import Annotated, Literal, NamedTuple

from fastapi import APIRouter, Form, Response

from leadfleet.app.icps.deciding import LatestDecision
from leadfleet.app.results import company_details, search
from leadfleet.records.codes import Segment
from leadfleet.web.rendering import RunPage, ThePage

router = APIRouter(prefix="/runs/{run_id}")
Text = Annotated[str, Form()]
StepId = Annotated[str, Form(max_length=64)]


class Refused(NamedTuple):
    """Holds a decision that was not saved, and the newer one that stood in its way."""

    segment: Segment | Literal["none"]
    comment: str
    latest: LatestDecision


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
    if watch:
        return _render_review(page, "queue_empty.html", None)
    return _render_queue(page, at, place)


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
        (latest,) = page.reviewer.latest_decisions(conflicts)
        refused = Refused(segment, comment, latest)
        if following:  # the next key is meant for the next company, as after any decision
            return _render_queue(page, following, refused=refused)
        return _render_company(page, domain, refused=refused)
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
        about_the_rest = "The others are saved." if len(conflicts) < len(seen) else ""
        raise page.reviewer.conflict_over(conflicts, about_the_rest)
    return page.redirect_to_table(back)


@router.post("/undo")
def undo(page: ThePage, step: StepId, back: Text = "") -> Response:
    """Undo this browser's last decision, and go back to where it was made."""
    domains = page.reviewer.undo(step)
    if len(domains) != 1 or back.startswith("/domains"):
        return page.redirect_to_table(back)
    first = domains[0]
    if back == "/queue" and first in search.waiting_for_a_person(page.app, page.name):
        return page.redirect("/queue", at=first)
    return page.redirect(f"/domains/{first}")


def _render_queue(
    page: RunPage, at: str, place: int = 1, refused: Refused | None = None
) -> Response:
    waiting = search.waiting_for_a_person(page.app, page.name)
    if not waiting:
        return _render_review(page, "queue_empty.html", refused)
    index = waiting.index(at) if at in waiting else (place - 1) % len(waiting)
    position: dict[str, int | str] = {
        "place": index + 1,
        "length": len(waiting),
        "previous": waiting[index - 1],
        "next": waiting[(index + 1) % len(waiting)],
    }
    return _render_company(page, waiting[index], position, refused)


def _render_company(
    page: RunPage,
    domain: str,
    queue: dict[str, int | str] | None = None,
    refused: Refused | None = None,
) -> Response:
    story = company_details.details(page.app, page.name, domain)
    return _render_review(page, "domain.html", refused, story=story, queue=queue)


def _render_review(
    page: RunPage, template: str, refused: Refused | None, **values: object
) -> Response:
    """Render a view with the step that can be undone, and any decision that was just refused."""
    status_code = 409 if refused else 200
    step = page.reviewer.latest()
    return page.render(template, status_code, refused=refused, step=step, **values)
