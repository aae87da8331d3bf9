"""Undoes a push. It goes by what companies hold now, so it is safe to repeat and to kill."""

from dataclasses import dataclass, field

from leadfleet.crm.delivery import deliver
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.crm.push import unchanged_since_preview
from leadfleet.crm.registry import VENDORS
from leadfleet.crm.report import CrmChange, PushOutcome
from leadfleet.errors import BadInput, RunCommand
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.pushes import (
    PortalLock,
    all_pushes,
    run_of,
    standing_writes,
    took_effect,
    writes_of,
)
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import Omission, OmissionReason, Push, Write, WriteState, shown


@dataclass
class UndoPlan:
    """Holds what an undo would restore, and what it leaves alone."""

    push: Push
    writes: dict[str, Write]  # those that still stand, by company
    changes: list[CrmChange] = field(default_factory=list)  # each a write in reverse
    remaining: int = 0
    left: list[Omission] = field(default_factory=list)
    nothing_to_do: list[Write] = field(default_factory=list)


def find_push(store: Store, number: int | None) -> Push:
    """Return the push with that number or, by default, the latest that took effect.

    The latest counts even if it is undone, so that a second `undo` does not undo the one before.
    """
    pushes = all_pushes(store)
    for push in pushes:
        if push.number == number or (number is None and took_effect(store, push)):
            return push
    if number is None or not pushes:
        raise BadInput("Nothing has been pushed from this ledger, so there is nothing to undo.")
    raise BadInput(f"There is no push {number}.", RunCommand("{} lists them.", "pushes"))


def plan_undo(crm: Crm, store: Store, push: Push, limit: int) -> UndoPlan:
    """Plan to restore at most `limit` companies, leaving alone what has changed since."""
    if push.portal != crm.portal:
        vendor = VENDORS[push.crm]
        raise BadInput(
            f"Push {push.number} went to {vendor.place(push.portal)}, and the settings are for "
            f"{vendor.place(crm.portal)}. Set LEADFLEET_{push.crm.upper()}_* for the right one."
        )
    plan = UndoPlan(push, {w.company: w for w in writes_of(store, push) if w.stands})
    latest = standing_writes(store, push.portal, push.prefix, plan.writes)
    companies = crm.read(plan.writes)
    # Those refused before come last, so that they cannot use up the limit again and again.
    for write in sorted(plan.writes.values(), key=lambda write: write.undo_tries):
        company = companies.get(write.company)
        latest_push = latest.get(write.company, write).push
        if latest_push > push.number:
            detail = f"undo push {latest_push} first"
            plan.left.append(
                Omission(OmissionReason.PUSHED_SINCE, write.domain, detail, write.company)
            )
        elif company is None or company.id != write.company:
            detail = f"merged into {company.id}" if company else "deleted"
            plan.left.append(Omission(OmissionReason.GONE, write.domain, detail, write.company))
        else:
            _plan_one(plan, write, company, limit)
    return plan


def apply_undo(crm: Crm, plan: UndoPlan, lock: PortalLock, outcome: PushOutcome) -> None:
    """Restore the planned companies in batches, filling in `outcome` on the way."""
    push = plan.push.model_copy(update={"open": False})
    outcome.push = push
    lock.record(push, (write.became(WriteState.UNDONE) for write in plan.nothing_to_do))
    for batch in batched(plan.changes, crm.batch_size):
        reversals = unchanged_since_preview(crm, batch, outcome)
        writes = [plan.writes[reversal.company].tried_to_undo() for reversal in reversals]
        lock.record(push, writes)
        receipts = deliver(crm, reversals)
        settled = []
        for write in writes:
            _, why, trouble, read_back = receipts[write.company]
            outcome.count(write, why, trouble)
            # What the CRM made of an undo is ours to undo too, the next time.
            seen = (write.read_back or write.after) | (read_back or {})
            settled.append(write.became(WriteState.UNDOING if why else WriteState.UNDONE, seen))
        lock.record(push, settled)

    _mark_if_fully_undone(push, lock)


def _mark_if_fully_undone(push: Push, lock: PortalLock) -> None:
    """Once none of a push's writes stands, clear their review flags and mark it as undone."""
    writes = writes_of(lock.store, push)
    if any(write.stands for write in writes):
        return
    if run := run_of(lock.store, push):
        for domain in decisions.flags(run).keys() & {write.domain for write in writes}:
            decisions.flag(run, domain, "")
    lock.record(push.model_copy(update={"undone": True}))


def _plan_one(plan: UndoPlan, write: Write, company: CrmCompany, limit: int) -> None:
    """Add one write's reversal to the plan, for the properties that still hold our values."""
    # If it never landed, a value that looks like ours is someone's own.
    landed = write.state is not WriteState.PENDING or company.differs_in_all(write.before)
    read_back = write.read_back or write.after
    restore = {}
    edits = []
    for name, earlier in write.before.items():
        value = company.value(name)
        if value == earlier and write.state is not WriteState.VERIFIED:
            continue  # it never changed, or an undo that was cut short has restored it
        if landed and value in (write.after[name], read_back[name]):
            restore[name] = earlier
        else:
            edits.append(f"{name} is now {shown(value)}")
    if edits:
        plan.left.append(
            Omission(OmissionReason.CHANGED_SINCE, write.domain, "; ".join(edits), company.id)
        )
    if not restore:
        plan.nothing_to_do.append(write)
    elif len(plan.changes) == limit:
        plan.remaining += 1
    else:
        before = {name: company.value(name) for name in restore}
        reverse = {"key": f"undo{write.key[4:]}", "before": before, "after": restore}
        plan.changes.append(CrmChange(write.model_copy(update=reverse), company))
