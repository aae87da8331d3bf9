"""Carrying out a push that a person has agreed to."""

from leadfleet.crm.delivery import MEANWHILE, deliver
from leadfleet.crm.planning import PushPlan
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.crm.report import CrmChange, PushOutcome
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.pushes import PortalLock, all_pushes
from leadfleet.records.base import now
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import FAULTS, Omission, OmissionReason, Push, Values, Write


def apply_push(crm: Crm, plan: PushPlan, lock: PortalLock, outcome: PushOutcome) -> None:
    """Fills in `outcome` as it goes, so that a push that is cut short can still say what it did."""
    run, push = plan.run, plan.continues
    for domain in plan.mended:
        decisions.flag(run, domain, "")
    for left in plan.left:
        if left.why in FAULTS:
            decisions.flag(run, left.domain, left.detail)
    pushes = {earlier.number: earlier for earlier in all_pushes(run.store)}
    for write in plan.settled:
        lock.record(pushes[write.push], [write])

    if plan.changes:
        crm.create(plan.new_properties)
        push = push or Push(
            number=lock.next_number(),
            crm=crm.api.crm,
            portal=crm.portal,
            run=run.name,
            version=run.version_id,
            started_at=now(),
        )
    if push is None:
        return
    outcome.push = push
    for batch in batched(plan.changes, crm.batch_size):
        writes = [
            w.model_copy(update={"push": push.number}) for w in still_as_shown(crm, batch, outcome)
        ]
        lock.record(push, writes)  # the earlier values are safe before anything is sent
        lock.record(push, _delivered(crm, plan, writes, outcome))
    lock.record(push.model_copy(update={"open": plan.remaining > 0}))


def still_as_shown(crm: Crm, batch: list[CrmChange], outcome: PushOutcome) -> list[Write]:
    """Time has passed since the plan was read, and a person agreed to that plan alone."""
    current = crm.read(shown.id for _, shown in batch)
    writes = []
    for write, shown in batch:
        company = current.get(shown.id)
        if company and _looks(company) == _looks(shown):
            writes.append(write)
        else:
            outcome.left.append(
                Omission(OmissionReason.CHANGED_SINCE, write.domain, MEANWHILE, write.company)
            )
    return writes


def _looks(company: CrmCompany) -> tuple[str, str, Values]:
    return company.id, company.domain, company.values


def _delivered(crm: Crm, plan: PushPlan, writes: list[Write], outcome: PushOutcome) -> list[Write]:
    receipts = deliver(crm, writes)
    flagged, settled = decisions.flags(plan.run), []
    for write in writes:
        state, why, trouble, read_back = receipts[write.company]
        settled.append(write.became(state, read_back))
        outcome.count(write, why, trouble)
        if why in FAULTS:
            plan.unmended.add(write.domain)
            decisions.flag(plan.run, write.domain, trouble)
        elif why is None and write.domain in flagged and write.domain not in plan.unmended:
            decisions.flag(plan.run, write.domain, "")
    return settled
