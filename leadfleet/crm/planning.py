"""What a push would change. Working that out writes nothing, in the CRM or in the ledger."""

import hashlib
import json
from collections import defaultdict
from dataclasses import dataclass, field

from leadfleet.crm.delivery import mismatch
from leadfleet.crm.match_companies import Lead, Matches
from leadfleet.crm.properties import SEGMENT, Property
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.crm.report import CrmChange
from leadfleet.ledger.pushes import all_pushes, last_refusals, owns, standing_writes
from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import now
from leadfleet.records.codes import Segment
from leadfleet.records.push_records import Omission, OmissionReason, Push, Write, WriteState, shown


@dataclass
class PushPlan:
    run: Run
    new_properties: list[Property]
    no_verdict: int
    left: list[Omission]
    changes: list[CrmChange] = field(default_factory=list)
    remaining: int = 0  # changes beyond the limit
    up_to_date: int = 0
    settled: list[Write] = field(default_factory=list)  # earlier writes that were in doubt
    mended: set[str] = field(default_factory=set)  # flagged domains that are as they should be
    unmended: set[str] = field(default_factory=set)  # domains whose flags this push must leave up
    continues: Push | None = None


def plan_push(crm: Crm, run: Run, matches: Matches, limit: int) -> PushPlan:
    plan = PushPlan(run, crm.missing(matches.properties), matches.no_verdict, list(matches.left))
    ids = [known for _, company in matches.pairs for known in (company.id, *company.merged)]
    earlier = standing_writes(run.store, crm.portal, ids)
    refused, written_in = last_refusals(run.store, crm.portal, ids), set()
    # The latest refused come last, so that they cannot use up the limit again and again.
    for lead, company in sorted(matches.pairs, key=lambda pair: refused.get(pair[1].id, 0)):
        writes = (earlier[known] for known in (company.id, *company.merged) if known in earlier)
        stored = max(writes, key=lambda write: write.push, default=None)
        if (last := stored and _as_it_turned_out(stored, company)) and last != stored:
            plan.settled.append(last)
        last = last if last and last.stands else None

        if company.has(lead.values):
            plan.up_to_date += 1
            plan.mended.update([lead.domain] if lead.flagged else [])
        elif last and last.state is WriteState.MISMATCH and (lead.flagged or last != stored):
            # Writing it again would end the same way, until a person has looked.
            trouble = mismatch(crm, lead.values, company)
            plan.left.append(Omission(OmissionReason.MISMATCH, lead.domain, trouble, company.id))
            plan.unmended.add(lead.domain)
        elif write := _write(crm.portal, lead, company, last, plan.left):
            if len(plan.changes) < limit:
                plan.changes.append(CrmChange(write, company))
                written_in.add(last and last.push)
            else:
                plan.remaining += 1
                plan.unmended.add(lead.domain)
    plan.mended -= plan.unmended | {write.domain for write, _ in plan.changes}

    # A push holds one write for each company, so a second one needs a push of its own.
    latest = next((p for p in all_pushes(run.store) if p.portal == crm.portal), None)
    same = latest is not None and owns(run, latest) and latest.version == run.version_id
    if latest and same and latest.open and latest.number not in written_in:
        plan.continues = latest
    return plan


def _as_it_turned_out(last: Write, company: CrmCompany) -> Write | None:
    """What a dead command left in doubt is settled by what the company holds. None never landed."""
    if company.has(last.after):
        return last.became(WriteState.VERIFIED)
    if last.state is WriteState.UNDOING:
        return last.became(WriteState.UNDONE) if company.has(last.before) else last
    if last.state is WriteState.PENDING:
        return last.became(WriteState.MISMATCH) if company.has_left(last.before) else None
    return last


def _write(
    portal: str, lead: Lead, company: CrmCompany, last: Write | None, left: list[Omission]
) -> Write | None:
    """What may be written of a verdict. What may not is added to `left`."""
    held = defaultdict(str, company.values)
    after = {name: value for name, value in lead.values.items() if held[name] != value}
    if after.get(SEGMENT) == Segment.UNKNOWN and held[SEGMENT]:
        left.append(
            Omission(
                OmissionReason.KEEPS_SEGMENT, lead.domain, f"stays {held[SEGMENT]}", company.id
            )
        )
        return None

    # An edit in the CRM outranks the machine, and yields to a person's later decision here.
    if last and not (lead.decided_at and lead.decided_at > last.at):
        edited = [
            name for name in after if held[name] not in ("", last.values.get(name, held[name]))
        ]
        if edited:
            told = "; ".join(f"{name} is now {shown(held[name])}" for name in edited)
            detail = f"{told}. To replace that, override the domain here."
            left.append(Omission(OmissionReason.CHANGED_SINCE, lead.domain, detail, company.id))
        after = {} if SEGMENT in edited else {n: v for n, v in after.items() if n not in edited}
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
        before={name: held[name] for name in after},
        after=after,
    )
