"""Decodes the reply of entries.lua into entries, each of which is one domain's state in a run."""

import json
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO

from leadfleet.ledger import codec
from leadfleet.ledger.jobs.refs import unpack_milestones, unpack_refs, unpack_verdicts
from leadfleet.records.codes import Reason, Segment, Status
from leadfleet.records.entry import NO_INPUTS, Entry
from leadfleet.records.finding import NoteInputs, Visit
from leadfleet.records.note import Note
from leadfleet.records.override import Override
from leadfleet.records.recheck import Recheck


def read_entries(
    domains: Sequence[str], reply: list[bytes], derive: Callable[[str, NoteInputs], Note]
) -> Iterator[Entry]:
    """Yield an entry for each domain. `derive` makes a domain's note from its findings."""
    states = json.loads(reply[0])
    blobs = BytesIO(reply[1])  # the packed references and visits, whose sizes are in the states
    for domain, state in zip(domains, states, strict=True):
        # The order is that of entries.lua, and a missing value is False.
        status, segment, reason, last_error, detail, cost, moved_to, suppressed, *rest = state
        site, follows, revision, decided, flag, recheck, milestones, sizes, verdicts = rest
        override = Override.model_validate_json(decided) if decided else None
        inputs = _read_inputs(blobs, sizes, milestones) if sizes else NO_INPUTS
        has_a_note = segment and inputs is not NO_INPUTS
        yield Entry(
            domain=domain,
            status=Status(status or Status.QUEUED),
            segment=Segment(segment) if segment else None,
            reason=Reason(reason) if reason else None,
            last_error=Reason(last_error) if last_error else None,
            detail=detail or "",
            cost=int(cost or 0),
            note=derive(domain, inputs) if has_a_note else None,
            override=override if override and override.segment else None,
            decided_at=override.at if override else None,
            flag=flag or "",
            site=site or follows or "",
            moved_to=moved_to or "",
            suppressed=bool(suppressed),
            follows=follows or "",
            exists=bool(status),
            revision=int(revision or 0),
            inputs=inputs,
            recheck=Recheck.model_validate_json(recheck) if recheck else None,
            verdicts=unpack_verdicts(verdicts or ""),
        )


def _read_inputs(blobs: BytesIO, sizes: list[int], milestones: str | None) -> NoteInputs:
    refs, *visits = map(blobs.read, sizes)
    if not all(visits):  # they were to a site that has since been forgotten
        return NO_INPUTS
    unpacked = [codec.unpack(Visit, visit) for visit in visits]
    return unpack_refs(refs, unpacked, unpack_milestones(milestones))
