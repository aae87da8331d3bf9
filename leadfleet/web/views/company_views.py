"""One company at a time, the queue of those that need a person, and deciding them."""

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
    return _story(page, domain)


@router.get("/queue")
def queue(page: ThePage, place: int = 1, at: str = "", watch: bool = False) -> Response:
    """The company `at`, if it still waits; else the one at that place. Past the last, the first.

    An empty queue asks with `watch`, so that no company appears under someone's fingers.
    """
    waiting = search.waiting_for_a_person(page.app, page.name)
    if watch or not waiting:
        return page.render("queue_empty.html", step=page.reviewer.latest())
    index = waiting.index(at) if at in waiting else (place - 1) % len(waiting)
    beside = {"previous": waiting[index - 1], "next": waiting[(index + 1) % len(waiting)]}
    return _story(page, waiting[index], {"place": index + 1, "length": len(waiting), **beside})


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
    """`following` is the next company in the queue, for a decision that was made there."""
    decided = None if segment == "none" else segment
    if page.reviewer.decide(step, {domain: seen}, decided, comment if decided else ""):
        return _story(page, domain, unsaved=comment)
    return page.go("/queue", at=following) if following else page.go(f"/domains/{domain}")


@router.post("/decide")
def decide_many(
    page: ThePage,
    segment: Annotated[Segment, Form()],
    step: StepId,
    back: Text,
    company: Annotated[list[str] | None, Form()] = None,
    comment: Text = "",
) -> Response:
    seen = dict(ticked.partition(" ")[::2] for ticked in company or ())
    if overtaken := page.reviewer.decide(step, seen, segment, comment or None):
        rest = " The others are saved." if len(overtaken) < len(seen) else ""
        raise Conflict(
            f"Someone else has decided {', '.join(overtaken)} since this page was opened, so that "
            f"stands.{rest} Reload to see it."
        )
    return page.go_to_the_table(back)


@router.post("/undo")
def undo(page: ThePage, step: StepId, back: Text = "") -> Response:
    first, *others = page.reviewer.undo(step)
    if others or back.startswith("/domains"):
        return page.go_to_the_table(back)
    if back == "/queue" and first in search.waiting_for_a_person(page.app, page.name):
        return page.go("/queue", at=first)
    return page.go(f"/domains/{first}")


def _story(
    page: RunPage,
    domain: str,
    queue: dict[str, int | str] | None = None,
    unsaved: str | None = None,
) -> Response:
    """`unsaved` is the comment of a decision that someone else's came before."""
    return page.render(
        "domain.html",
        200 if unsaved is None else 409,
        story=company_details.story(page.app, page.name, domain),
        queue=queue,
        unsaved=unsaved,
        step=page.reviewer.latest(),
    )
