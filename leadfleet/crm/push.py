"""Carries out a push that a person has agreed to."""

from leadfleet.crm.delivery import CHANGED_MEANWHILE, deliver
from leadfleet.crm.planning import PushPlan
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.crm.report import CrmChange, PushOutcome
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.pushes import PortalLock, all_pushes
from leadfleet.records.base import now
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import FAULTS, Omission, OmissionReason, Push, Values, Write


def apply_push(crm: Crm, plan: PushPlan, lock: PortalLock, outcome: PushOutcome) -> None:
    """Write the planned changes to the CRM in batches, and record each in the ledger.

    `outcome` is filled in on the way, so that a push that is cut short can still say what it did.
    """
    _record_what_planning_found(plan, lock)
    push = plan.continues
    if plan.changes:
        crm.create(plan.new_properties)
        push = push or Push(
            number=lock.next_number(),
            crm=crm.api.crm,
            portal=crm.portal,
            run=plan.run.name,
            version=plan.run.version_id,
            started_at=now(),
            prefix=plan.written.prefix,
        )
        push = _with_its_icp(push, plan)
    if push is None:
        return
    outcome.push = push
    for batch in batched(plan.changes, crm.batch_size):
        unchanged = unchanged_since_preview(crm, batch, outcome)
        writes = [write.model_copy(update={"push": push.number}) for write in unchanged]
        lock.record(push, writes)  # the earlier values are safe before anything is sent
        settled = _deliver_and_flag(crm, plan, writes, outcome)
        lock.record(push, settled)
    lock.record(push.model_copy(update={"open": plan.remaining > 0}))


def _with_its_icp(push: Push, plan: PushPlan) -> Push:
    """Return the push with what a later one needs to tell whose values it would replace."""
    icp = plan.written.icp
    names = [*push.properties, *(ours.name for ours in plan.written.properties)]
    known = {
        "icp_id": plan.run.icp_id(),
        "icp_name": icp.name,
        "icp_version": icp.version,
        "properties": tuple(dict.fromkeys(names)),
    }
    return push.model_copy(update=known)


def unchanged_since_preview(crm: Crm, batch: list[CrmChange], outcome: PushOutcome) -> list[Write]:
    """Return the writes whose companies are still as the preview showed them.

    A person agreed to that preview alone, so any other write is added to `outcome.left`.
    """
    current = crm.read(shown.id for _, shown in batch)
    writes = []
    for write, shown in batch:
        company = current.get(shown.id)
        if company and _snapshot(company) == _snapshot(shown):
            writes.append(write)
        else:
            outcome.left.append(
                Omission(
                    OmissionReason.CHANGED_SINCE, write.domain, CHANGED_MEANWHILE, write.company
                )
            )
    return writes


def _record_what_planning_found(plan: PushPlan, lock: PortalLock) -> None:
    """Update the review flags, and the states of earlier writes that were in doubt."""
    for domain in plan.flags_to_clear:
        decisions.flag(plan.run, domain, "")
    for omission in plan.left:
        if omission.why in FAULTS:
            decisions.flag(plan.run, omission.domain, omission.detail)
    pushes = {push.number: push for push in all_pushes(plan.run.store)}
    for write in plan.settled:
        lock.record(pushes[write.push], [write])


def _snapshot(company: CrmCompany) -> tuple[str, str, Values]:
    return company.id, company.domain, company.values


def _deliver_and_flag(
    crm: Crm, plan: PushPlan, writes: list[Write], outcome: PushOutcome
) -> list[Write]:
    """Deliver a batch, flag its failures for review, and return the writes as they ended."""
    receipts = deliver(crm, writes)
    flagged = decisions.flags(plan.run)
    settled = []
    for write in writes:
        state, why, trouble, read_back = receipts[write.company]
        settled.append(write.became(state, read_back))
        outcome.count(write, why, trouble)
        if why in FAULTS:
            plan.flags_to_keep.add(write.domain)
            decisions.flag(plan.run, write.domain, trouble)
        elif why is None and write.domain in flagged and write.domain not in plan.flags_to_keep:
            decisions.flag(plan.run, write.domain, "")
    return settled
