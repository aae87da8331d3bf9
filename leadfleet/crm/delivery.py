"""Getting one batch into a CRM, each record once, and finding out what it holds afterwards."""

from collections.abc import Sequence
from typing import NamedTuple

from tenacity import RetryError, Retrying, retry_if_exception_type, stop_after_attempt

from leadfleet.crm.connection import InDoubt, Refused
from leadfleet.crm.properties import require_ours
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.errors import Fault, Repeat
from leadfleet.records.push_records import OmissionReason, Values, Write, WriteState, shown

MEANWHILE = "while this was under way; trying again shows it afresh"
_TRIES, _SETTLE_S = 3, 1


class Receipt(NamedTuple):
    state: WriteState
    why: OmissionReason | None = None
    trouble: str = ""
    read_back: Values | None = None


def deliver(crm: Crm, writes: Sequence[Write]) -> dict[str, Receipt]:
    """By company. Only what is read back counts; the CRM's own word does not, either way."""
    require_ours(name for write in writes for name in write.after)
    label, unanswered = crm.api.label, set[str]()
    refused = _send(crm, writes, unanswered)
    now = crm.read(write.company for write in writes)
    odd = [w.company for w in writes if w.company not in now or not now[w.company].has(w.after)]
    if odd := [company for company in odd if company not in refused]:
        crm.api.rest(_SETTLE_S)  # a read may lag its write
        now |= crm.read(odd)

    def receipt(write: Write) -> Receipt:
        company = now.get(write.company)
        if company and company.has(write.after):
            return Receipt(WriteState.VERIFIED)
        if why := refused.get(write.company):
            return Receipt(WriteState.REFUSED, OmissionReason.REFUSED, f"{label} refused it: {why}")
        if company is None:
            return Receipt(
                WriteState.MISMATCH, OmissionReason.MISMATCH, f"It is gone from {label}."
            )
        if write.company in unanswered and not company.has_left(write.before):
            return Receipt(WriteState.PENDING, OmissionReason.CHANGED_SINCE, MEANWHILE)
        found = {name: company.value(name) for name in write.after}
        return Receipt(
            WriteState.MISMATCH, OmissionReason.MISMATCH, mismatch(crm, write.after, company), found
        )

    return {write.company: receipt(write) for write in writes}


def mismatch(crm: Crm, written: Values, found: CrmCompany) -> str:
    differences = (
        f"{name} is {shown(found.value(name))}, not {shown(value)}"
        for name, value in written.items()
        if found.value(name) != value
    )
    return f"{crm.api.label} does not hold what was written: {'; '.join(differences)}."


def _send(crm: Crm, writes: Sequence[Write], unanswered: set[str]) -> dict[str, str]:
    """Gives the refusals, and adds to `unanswered` the companies whose last try got no reply."""
    unwritten = list(writes)

    def update() -> dict[str, str]:
        try:
            return crm.update(unwritten) if unwritten else {}
        except InDoubt:
            crm.api.rest(_SETTLE_S)
            now = crm.read(sent := {write.company for write in unwritten})
            unwritten[:] = (
                w for w in unwritten if w.company in now and now[w.company].has(w.before)
            )
            unanswered.update(sent - {write.company for write in unwritten})
            if unwritten:
                raise
            return {}

    try:
        return Retrying(retry=retry_if_exception_type(InDoubt), stop=stop_after_attempt(_TRIES))(
            update
        )
    except RetryError:
        raise Fault(
            f"{crm.api.label} keeps failing to take a batch. Try later.", Repeat()
        ) from None
    except Refused as refusal:
        if refusal.status not in (400, 409, 422):
            raise
        if len(unwritten) == 1:
            return {unwritten[0].company: refusal.said}
    # One bad record fails its whole batch, unnamed. Halving finds it.
    half = len(unwritten) // 2
    return _send(crm, unwritten[:half], unanswered) | _send(crm, unwritten[half:], unanswered)
