"""Derives the evidence of each group from that of its members. It is never stored."""

from collections.abc import Sequence

from leadfleet.config.groups import any_of
from leadfleet.config.icp import Icp
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.note import Evidence

_SOURCES = list(FoundBy)  # the surest and cheapest first


def with_groups(icp: Icp, evidence: Sequence[Evidence]) -> list[Evidence]:
    """Return the evidence for each criterion, with that of the groups worked out afresh."""
    by_id = {item.id: item for item in evidence}
    for group in icp.groups.in_order:
        members = [item for item in by_id.values() if item.id in group.any_of]
        by_id[group.id] = _of_a_group(group.id, members, icp)
    return list(by_id.values())


def _of_a_group(name: str, members: Sequence[Evidence], icp: Icp) -> Evidence:
    def named(*items: Evidence) -> str:
        ids = {item.id for item in items}
        return ", ".join(f"“{c.wording}”" for c in icp.criteria if c.id in ids)

    verdict = any_of(member.verdict for member in members)
    deciding = [member for member in members if member.verdict is verdict]
    if verdict is Verdict.MET:
        member = min(deciding, key=_rank_of_its_source)
        why = f"{named(member)} is met. {member.why}".rstrip()
        return member.model_copy(update={"id": name, "why": why})

    dearest = max(deciding, key=_rank_of_its_source)
    if verdict is Verdict.NOT_MET:
        lead = "None of them is met."
    else:
        lead = f"None is met, and {named(*deciding)} may be."
    doubted = [member for member in deciding if member.doubt]
    return Evidence(
        id=name,
        verdict=verdict,
        why=" ".join([lead, *(member.why for member in deciding if member.why)]),
        source=dearest.source,
        reading=dearest.reading,
        claimed_met=any(member.claimed_met for member in deciding),
        doubt=doubted[0].doubt if doubted else None,
        doubt_is_slight=bool(doubted) and all(member.doubt_is_slight for member in doubted),
    )


def _rank_of_its_source(evidence: Evidence) -> int:
    return _SOURCES.index(evidence.source)
