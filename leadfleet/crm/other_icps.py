"""Keeps a push from replacing the verdicts that another ICP has written."""

from collections.abc import Sequence

from leadfleet.crm.planning import PushPlan
from leadfleet.errors import Conflict, GiveOption
from leadfleet.ledger.icps.icp_records import runs_of
from leadfleet.ledger.pushes import all_pushes
from leadfleet.ledger.runs.run import Run
from leadfleet.records.push_records import Push

_FIXES = (
    GiveOption(
        "Give this ICP properties of its own with {}, or replace those values with {}.",
        "prefix",
        "overwrite",
        otherwise="Give this ICP a prefix for properties of its own, or choose to replace them.",
    ),
)


def refuse_to_overwrite(plan: PushPlan, portal: str) -> None:
    """Raise `Conflict` if the plan, within its limit or beyond it, would overwrite another ICP."""
    pushes = [push for push in all_pushes(plan.run.store) if push.portal == portal]
    _refuse_shared_names(plan, pushes)

    # Each company says which version judged it, so this also sees pushes from another ledger.
    ours = _versions_of_its_icp(plan.run, pushes) | {""}
    version_property = plan.written.icp_version
    taken = [
        (write, company.value(version_property))
        for write, company in (*plan.changes, *plan.beyond_the_limit)
        if company.value(version_property) not in ours
    ]
    if not taken:
        return
    example, version = taken[0]
    theirs = next((push for push in pushes if push.icp_version == version), None)
    whose = f"the ICP {theirs.icp_name!r}" if theirs else f"another ICP ({version[:40]})"
    others = f" and {len(taken) - 1:,} more" if len(taken) > 1 else ""
    raise Conflict(
        f"This push would replace the segment and score that {whose} gave to "
        f"{example.domain}{others}.",
        *_FIXES,
    )


def _refuse_shared_names(plan: PushPlan, pushes: Sequence[Push]) -> None:
    """Refuse a name that two prefixes give, as "lead" with `score` and none with `lead_score`."""
    names = {ours.name for ours in plan.written.properties}
    for push in pushes:
        shared = names.intersection(push.properties)
        if shared and push.prefix != plan.written.prefix and not push.undone:
            raise Conflict(
                f"Push {push.number}, of the ICP {push.icp_name!r}, has written the property "
                f"{min(shared)} under another prefix.",
                *_FIXES,
            )


def _versions_of_its_icp(run: Run, pushes: Sequence[Push]) -> set[str]:
    """Return the version of the run's ICP, and every other that a run or a push has had."""
    icp_id = run.icp_id()
    versions = {run.version().icp.version}
    versions.update(push.icp_version for push in pushes if push.icp_id == icp_id)
    for other in runs_of(run.store, icp_id):
        its_own = (known for known in other.at_each_version() if known.icp_id() == icp_id)
        versions.update(known.version().icp.version for known in its_own)
    return versions
