"""Decodes the reply of entries.lua into entries, each of which is one domain's state in a run."""

import json
from collections.abc import Callable, Iterator, Sequence
from io import BytesIO
from typing import Any

from leadfleet.ledger import codec
from leadfleet.ledger.jobs.refs import unpack_milestones, unpack_refs, unpack_verdicts
from leadfleet.records.codes import Reason, Segment, Status
from leadfleet.records.entry import NO_INPUTS, Entry
from leadfleet.records.finding import NoteInputs, Visit
from leadfleet.records.note import Note
from leadfleet.records.override import Override
from leadfleet.records.recheck import Recheck

_SEGMENT, _MILESTONES, _SIZES = 1, -2, -1  # their places in a state


def read_entries(
    domains: Sequence[str], reply: list[bytes], derive: Callable[[str, NoteInputs], Note]
) -> Iterator[Entry]:
    """Yield an entry for each domain. `derive` makes a domain's note from its findings."""
    states = json.loads(reply[0])
    # Each step is done for the whole batch, which is a fifth quicker than going domain by domain.
    all_inputs = _read_inputs(BytesIO(reply[1]), states)
    notes = [
        derive(domain, inputs) if state[_SEGMENT] and inputs is not NO_INPUTS else None
        for domain, state, inputs in zip(domains, states, all_inputs, strict=True)
    ]
    for domain, state, inputs, note in zip(domains, states, all_inputs, notes, strict=True):
        # The order is that of entries.lua, and a missing value is False.
        status, segment, reason, last_error, detail, cost, moved_to, suppressed, *rest = state
        site, follows, revision, verdicts, decided, flag, recheck, _, _ = rest
        override = Override.model_validate_json(decided) if decided else None
        yield Entry(
            domain=domain,
            status=Status(status or Status.QUEUED),
            segment=Segment(segment) if segment else None,
            reason=Reason(reason) if reason else None,
            last_error=Reason(last_error) if last_error else None,
            detail=detail or "",
            cost=int(cost or 0),
            note=note,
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


def _read_inputs(blobs: BytesIO, states: Sequence[list[Any]]) -> list[NoteInputs]:
    """Return each domain's inputs. `blobs` has its packed references, and then its visits."""
    packed = [list(map(blobs.read, state[_SIZES] or ())) for state in states]
    # A visit is empty if it was to a site that has since been forgotten.
    packed = [parts if all(parts) else [] for parts in packed]
    visits = [[codec.unpack(Visit, visit) for visit in parts[1:]] for parts in packed]
    histories = [unpack_milestones(s[_MILESTONES]) if s[_SIZES] else {} for s in states]
    return [
        unpack_refs(parts[0], own_visits, history) if parts else NO_INPUTS
        for parts, own_visits, history in zip(packed, visits, histories, strict=True)
    ]
