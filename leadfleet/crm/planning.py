"""Works out what a push would change. It writes nothing, to the CRM or to the ledger."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from leadfleet.crm.delivery import describe_mismatch
from leadfleet.crm.match_companies import Lead, Matches
from leadfleet.crm.properties import Property
from leadfleet.crm.property_set import PropertySet
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.crm.report import CrmChange
from leadfleet.ledger.pushes import last_refusals, owns, pushes_to, standing_writes
from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import now
from leadfleet.records.codes import Segment
from leadfleet.records.push_records import Omission, OmissionReason, Push, Write, WriteState, shown


@dataclass
class PushPlan:
    """Holds what a push would write, what it leaves out, and what it updates in the ledger."""

    run: Run
    written: PropertySet
    new_properties: list[Property]
    no_verdict: int
    left: list[Omission]
    changes: list[CrmChange] = field(default_factory=list)
    beyond_the_limit: list[CrmChange] = field(default_factory=list)
    up_to_date: int = 0
    warnings: list[str] = field(default_factory=list)  # what the CRM will most likely refuse
    settled: list[Write] = field(default_factory=list)  # earlier writes that were in doubt
    flags_to_clear: set[str] = field(default_factory=set)  # domains whose values are now right
    flags_to_keep: set[str] = field(default_factory=set)  # domains whose flags must stay
    continues: Push | None = None  # an unfinished push that this one resumes

    @property
    def remaining(self) -> int:
        return len(self.beyond_the_limit)


def plan_push(crm: Crm, run: Run, matches: Matches, limit: int) -> PushPlan:
    """Compare each matched company with its verdict, and plan at most `limit` writes."""
    written = matches.written
    new_properties = crm.missing(written.properties)
    plan = PushPlan(run, written, new_properties, matches.no_verdict, list(matches.left))
    plan.flags_to_keep |= matches.unconfirmed
    ids = [id_ for _, company in matches.pairs for id_ in (company.id, *company.merged)]
    earlier = standing_writes(run.store, crm.portal, written.prefix, ids)
    refused = last_refusals(run.store, crm.portal, written.prefix, ids)

    changes = []
    # The latest refused come last, so that they cannot use up the limit again and again.
    for lead, company in sorted(matches.pairs, key=lambda pair: refused.get(pair[1].id, 0)):
        if write := _plan_company(crm, plan, lead, company, _latest_write(earlier, company)):
            changes.append(CrmChange(write, company))
    plan.changes, plan.beyond_the_limit = changes[:limit], changes[limit:]
    plan.flags_to_keep.update(write.domain for write, _ in plan.beyond_the_limit)
    plan.flags_to_clear -= plan.flags_to_keep | {write.domain for write, _ in plan.changes}
    if changes:
        plan.warnings = crm.warnings_about(new_properties, [write.after for write, _ in changes])
    plan.continues = _push_to_continue(plan, crm.portal, earlier)
    return plan


def _plan_company(
    crm: Crm, plan: PushPlan, lead: Lead, company: CrmCompany, stored: Write | None
) -> Write | None:
    """Return the write that a company needs or, if it gets none, record why in the plan."""
    last = _settle(stored, company) if stored else None
    if last and last != stored:
        plan.settled.append(last)
    if last and not last.stands:
        last = None

    if company.has(lead.values):
        plan.up_to_date += 1
        if lead.flagged:
            plan.flags_to_clear.add(lead.domain)
        return None
    if last and last.state is WriteState.MISMATCH and (lead.flagged or last != stored):
        # Writing it again would end the same way, until a person has looked.
        trouble = describe_mismatch(crm, lead.values, company)
        plan.left.append(Omission(OmissionReason.MISMATCH, lead.domain, trouble, company.id))
        plan.flags_to_keep.add(lead.domain)
        return None
    return _plan_write(crm.portal, plan, lead, company, last)


def _latest_write(earlier: Mapping[str, Write], company: CrmCompany) -> Write | None:
    """Return the latest write to a company, or to any that was merged into it."""
    writes = (earlier[id_] for id_ in (company.id, *company.merged) if id_ in earlier)
    return max(writes, key=lambda write: write.push, default=None)


def _push_to_continue(plan: PushPlan, portal: str, earlier: Mapping[str, Write]) -> Push | None:
    """Return the prefix's latest push, if it is of this version of the run and is still open."""
    run = plan.run
    latest = next(iter(pushes_to(run.store, portal, plan.written.prefix)), None)
    if not (latest and latest.open and latest.version == run.version_id and owns(run, latest)):
        return None

    # A push holds one write for each company, so a second one needs a push of its own.
    for _, company in plan.changes:
        stored = _latest_write(earlier, company)
        last = _settle(stored, company) if stored else None
        if last and last.stands and last.push == latest.number:
            return None
    return latest


def _settle(last: Write, company: CrmCompany) -> Write | None:
    """Return a write in the state that the company's values show, or None if it never landed.

    A command that was killed may have left the stored state in doubt.
    """
    if company.has(last.after):
        return last.became(WriteState.VERIFIED)
    if last.state is WriteState.UNDOING:
        return last.became(WriteState.UNDONE) if company.has(last.before) else last
    if last.state is WriteState.PENDING:
        return last.became(WriteState.MISMATCH) if company.differs_in_all(last.before) else None
    return last


def _plan_write(
    portal: str, plan: PushPlan, lead: Lead, company: CrmCompany, last: Write | None
) -> Write | None:
    """Return the write that a verdict calls for, if any. Add what must stay to `plan.left`."""
    segment, left = plan.written.segment, plan.left
    current = defaultdict(str, company.values)
    after = {name: value for name, value in lead.values.items() if current[name] != value}
    if after.get(segment) == Segment.UNKNOWN and current[segment]:
        detail = f"stays {current[segment]}"
        left.append(Omission(OmissionReason.KEEPS_SEGMENT, lead.domain, detail, company.id))
        return None

    # An edit in the CRM outranks the machine, and yields to a person's later decision here.
    if last and not (lead.decided_at and lead.decided_at > last.at):
        edited = [name for name in after if _was_edited(name, current[name], last)]
        if edited:
            edits = "; ".join(f"{name} is now {shown(current[name])}" for name in edited)
            detail = f"{edits}. To replace that, override the domain here."
            left.append(Omission(OmissionReason.CHANGED_SINCE, lead.domain, detail, company.id))
        if segment in edited:
            return None
        after = {name: value for name, value in after.items() if name not in edited}
    if not after:
        return None

    operation = json.dumps([portal, company.id, lead.values], sort_keys=True)
    return Write(
        key=hashlib.sha256(operation.encode()).hexdigest()[:32],
        company=company.id,
        name=company.name,
        domain=lead.domain,
        at=now(),
        values=lead.values,
        before={name: current[name] for name in after},
        after=after,
    )


def _was_edited(name: str, value: str, last: Write) -> bool:
    """Tell whether someone has replaced the value that we last wrote. Clearing it is no edit."""
    return value != "" and name in last.values and value != last.values[name]
