"""Sends one batch of writes to a CRM, each at most once, and verifies them by reading back."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from tenacity import RetryError, Retrying, retry_if_exception_type, stop_after_attempt

from leadfleet.crm.connection import Refused, WriteInDoubt
from leadfleet.crm.properties import require_ours
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.errors import Fault, Repeat
from leadfleet.records.push_records import OmissionReason, Values, Write, WriteState, shown

CHANGED_MEANWHILE = "while this was under way; trying again shows it afresh"
_TRIES = 3
_SETTLE_S = 1  # how long a read may lag behind a write


class Receipt(NamedTuple):
    """Says how one write ended. `why` is None if it was verified."""

    state: WriteState
    why: OmissionReason | None = None
    trouble: str = ""
    read_back: Values | None = None


def deliver(crm: Crm, writes: Sequence[Write]) -> dict[str, Receipt]:
    """Send the writes, and return a receipt for each by company ID.

    A write succeeds if its values are read back, whatever the CRM replied to it.
    """
    require_ours(name for write in writes for name in write.after)
    unanswered: set[str] = set()
    refused = _send(crm, writes, unanswered)
    companies = _read_back(crm, writes, refused)
    return {
        write.company: _receipt(
            crm,
            write,
            companies.get(write.company),
            refusal=refused.get(write.company, ""),
            was_unanswered=write.company in unanswered,
        )
        for write in writes
    }


def describe_mismatch(crm: Crm, written: Values, found: CrmCompany) -> str:
    """Say which of a company's values differ from those that were written."""
    differences = (
        f"{name} is {shown(found.value(name))}, not {shown(value)}"
        for name, value in written.items()
        if found.value(name) != value
    )
    return f"{crm.api.label} does not hold what was written: {'; '.join(differences)}."


def _read_back(crm: Crm, writes: Sequence[Write], refused: Container[str]) -> dict[str, CrmCompany]:
    """Read the companies. Read again, after a moment, any that does not show its write yet."""
    companies = crm.read(write.company for write in writes)
    lagging = [
        write.company
        for write in writes
        if write.company not in refused and not _holds(companies.get(write.company), write.after)
    ]
    if lagging:
        crm.api.delay(_SETTLE_S)
        companies |= crm.read(lagging)
    return companies


def _holds(company: CrmCompany | None, values: Values) -> bool:
    return company is not None and company.has(values)


def _receipt(
    crm: Crm, write: Write, company: CrmCompany | None, *, refusal: str, was_unanswered: bool
) -> Receipt:
    label = crm.api.label
    if _holds(company, write.after):
        return Receipt(WriteState.VERIFIED)
    if refusal:
        return Receipt(WriteState.REFUSED, OmissionReason.REFUSED, f"{label} refused it: {refusal}")
    if company is None:
        return Receipt(WriteState.MISMATCH, OmissionReason.MISMATCH, f"It is gone from {label}.")
    if was_unanswered and not company.differs_in_all(write.before):
        return Receipt(WriteState.PENDING, OmissionReason.CHANGED_SINCE, CHANGED_MEANWHILE)
    trouble = describe_mismatch(crm, write.after, company)
    read_back = {name: company.value(name) for name in write.after}
    return Receipt(WriteState.MISMATCH, OmissionReason.MISMATCH, trouble, read_back)


def _send(crm: Crm, writes: Sequence[Write], unanswered: set[str]) -> dict[str, str]:
    """Send the writes, and return the reason for each refusal by company ID.

    After a lost reply, only the companies that still hold their earlier values are written again.
    The others are added to `unanswered`.
    """
    unwritten = list(writes)

    def update() -> dict[str, str]:
        nonlocal unwritten
        try:
            return crm.update(unwritten) if unwritten else {}
        except WriteInDoubt:
            crm.api.delay(_SETTLE_S)
            sent = {write.company for write in unwritten}
            companies = crm.read(sent)
            unwritten = [w for w in unwritten if _holds(companies.get(w.company), w.before)]
            unanswered.update(sent - {write.company for write in unwritten})
            if unwritten:
                raise
            return {}

    retrying = Retrying(
        retry=retry_if_exception_type(WriteInDoubt), stop=stop_after_attempt(_TRIES)
    )
    try:
        return retrying(update)
    except RetryError:
        raise Fault(
            f"{crm.api.label} keeps failing to take a batch. Try later.", Repeat()
        ) from None
    except Refused as refusal:
        if refusal.status not in (400, 409, 422):
            raise
        if len(unwritten) == 1:
            return {unwritten[0].company: refusal.reason}
    # One bad record fails its whole batch, and the CRM does not say which. Bisect to find it.
    half = len(unwritten) // 2
    return _send(crm, unwritten[:half], unanswered) | _send(crm, unwritten[half:], unanswered)
