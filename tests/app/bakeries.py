"""Made-up bakeries, and ICPs about what they bake."""

from datetime import timedelta

from leadfleet.app.results.changes import changes
from leadfleet.app.runs import refreshing
from leadfleet.ledger.runs.run import Run
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from tests.lookup.steps import drain

MILL = "mill.com"
_STORY = [f"Chapter {number} of our long story tells of the valley." for number in range(12)]


def bakery(*breads):
    lines = [f"Our {bread} is fresh each morning." for bread in breads]
    return MadeUpSite({"/": page("Mill", *_STORY, *lines, "1 Mill Lane, Leeds LS1 4AB")})


def icp(name, **kinds):
    """Return an ICP that asks after each bread, as a criterion of the given kind."""
    criteria = (
        f'[[criteria]]\nid = "{bread}"\nkind = "{kind}"\nif_absent = "not_met"\n'
        f'question = "Does it offer {bread}?"\n'
        for bread, kind in kinds.items()
    )
    return f'name = "{name}"\n{"".join(criteria)}'


def run(rig, name, icp_text, text=f"Website\n{MILL}", **order):
    rig.enqueue(text=text, name=name, icp=icp_text, order=order)
    drain(rig)


def refresh(rig, name, max_age=None, budget=None):
    rig.run = Run(rig.store, name)
    days = None if max_age is None else timedelta(days=max_age)
    begun = refreshing.refresh(rig.app, name, days, budget)
    drain(rig)
    return begun


def news(rig):
    """Return the digest as (ICP, old segment, new segment, the changed questions)."""
    return sorted(
        (company.icp, company.before, company.segment, [a.question.id for a in company.answers])
        for company in changes(rig.app).companies
    )
