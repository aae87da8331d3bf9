"""Matches each row of a run to a company in the CRM, by its record ID or else by its domain."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from leadfleet.crm.property_set import PropertySet
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment, needs_review
from leadfleet.records.push_records import Omission, OmissionReason, Values
from leadfleet.records.row import FIRST_ROW
from leadfleet.records.website import is_row_key
from leadfleet.results.export import results

_MIN_MISMATCHES = 2  # a single company may just have changed its domain


class Lead(NamedTuple):
    """Holds a row that has a verdict to push, and the values to write for it."""

    row: int
    cell: str  # of the list's column of IDs
    record: str | None  # the ID in it; empty if there is none, and None if it is damaged
    domain: str
    site: str  # the domain that it has moved to, if any
    segment: Segment
    values: Values
    flagged: bool
    decided_at: datetime | None  # by a person


@dataclass
class Matches:
    """Holds the leads that each match one company, and those that are left out."""

    written: PropertySet
    pairs: list[tuple[Lead, CrmCompany]] = field(default_factory=list)  # each company once
    left: list[Omission] = field(default_factory=list)
    no_verdict: int = 0  # rows
    unconfirmed: set[str] = field(default_factory=set)  # domains that may be the wrong website


def match(crm: Crm, run: Run, id_column: int | None, written: PropertySet) -> Matches:
    """Pair the run's rows with the CRM's companies. Leave out ambiguous rows, with the reason."""
    matches = Matches(written)
    leads, held_back = _leads(crm, run, id_column, matches)

    pairs_by_company = defaultdict(list)
    for lead, found in _look_up(crm, leads):
        if len(found) == 1:
            (company,) = found.values()
            pairs_by_company[company.id].append((lead, company))
        elif found:
            detail = f"row {lead.row}: companies {', '.join(found)}"
            matches.left.append(Omission(OmissionReason.SEVERAL_MATCHES, lead.domain, detail))
        else:
            matches.left.append(Omission(OmissionReason.NO_MATCH, lead.domain, _why_no_match(lead)))

    for pairs in pairs_by_company.values():
        lead, company = pairs[0]
        if conflict := _conflict(pairs, held_back):
            matches.left.append(
                Omission(OmissionReason.CONFLICT, lead.domain, conflict, company.id)
            )
        else:
            same_domain = (pair for pair in pairs if pair[0].domain == pair[1].domain)
            matches.pairs.append(next(same_domain, pairs[0]))
    return matches


def refuse_foreign_ids(matches: Matches) -> None:
    """Raise `BadInput` if most record IDs lead to companies with other domains.

    The IDs of another portal, or of contacts, can be those of unrelated companies in this one.
    """
    checkable = [(lead, c) for lead, c in matches.pairs if lead.record and c.domain]
    checkable = [(lead, c) for lead, c in checkable if not is_row_key(lead.domain)]
    mismatches = [(lead, c) for lead, c in checkable if c.domain not in (lead.domain, lead.site)]
    if len(mismatches) >= _MIN_MISMATCHES and len(mismatches) * 2 > len(checkable):
        lead, company = mismatches[0]
        raise BadInput(
            f"{len(mismatches):,} of {len(checkable):,} Record IDs lead to a company with another "
            f"domain: {lead.record} is {lead.domain} in the list, and {company.domain} in the CRM. "
            "They may be from another portal or org.",
            GiveOption("Check the settings, or match with {}.", "by_domain"),
            GiveOption("If the IDs are right, give {} with the name of their column.", "id_column"),
        )


def _look_up(crm: Crm, leads: Sequence[Lead]) -> Iterator[tuple[Lead, dict[str, CrmCompany]]]:
    """Yield each lead with the companies that it could be, by their IDs."""
    without_id = [lead for lead in leads if lead.record == ""]
    domains = (domain for lead in without_id for domain in (lead.domain, lead.site) if domain)
    ids_by_domain = crm.find(dict.fromkeys(domains))

    def candidate_ids(lead: Lead) -> list[str]:
        if lead.record == "":
            return ids_by_domain.get(lead.domain, []) + ids_by_domain.get(lead.site, [])
        return [lead.record] if lead.record else []

    companies = crm.read(id_ for lead in leads for id_ in candidate_ids(lead))
    for lead in leads:
        candidates = [companies[id_] for id_ in candidate_ids(lead) if id_ in companies]
        found = {company.id: company for company in candidates}
        if not lead.record:  # search lags behind edits, so the domain is checked again
            found = _with_domain(lead.domain, found) or _with_domain(lead.site, found)
        yield lead, found


def _with_domain(domain: str, companies: dict[str, CrmCompany]) -> dict[str, CrmCompany]:
    if not domain:
        return {}
    return {id_: company for id_, company in companies.items() if company.domain == domain}


def _conflict(pairs: Sequence[tuple[Lead, CrmCompany]], held_back: set[str]) -> str:
    """Say why the rows that match one company cannot be written. It is empty if they can."""
    _, company = pairs[0]
    if held_back & {company.id, company.domain, *company.merged}:
        return "another row of this company needs review"
    if len({lead.segment for lead, _ in pairs}) > 1:
        return ", ".join(f"row {lead.row} is {lead.segment}" for lead, _ in pairs)
    return ""


def _leads(
    crm: Crm, run: Run, id_column: int | None, matches: Matches
) -> tuple[list[Lead], set[str]]:
    """Return the rows to write, and the domains and IDs of those that need review first.

    The rows that are not returned are recorded in `matches`.
    """
    leads: dict[tuple[str | None, str], Lead] = {}
    to_review: dict[str, Omission] = {}
    held_back: set[str] = set()
    for number, result in enumerate(results(run), FIRST_ROW):
        row, entry = result.row, result.entry
        cell = "" if id_column is None else row.text(id_column)
        record = crm.id_in(cell)
        if entry is None or entry.final_segment is None:
            matches.no_verdict += 1
        elif result.has_a_doubtful_website:
            # Only this row is in doubt. Another may have the same domain for certain.
            detail = "nobody has confirmed its website"
            to_review[row.domain] = Omission(OmissionReason.NEEDS_REVIEW, row.domain, detail)
            matches.unconfirmed.add(row.domain)
            held_back.update(filter(None, [record]))
        elif needs_review(entry.reason, overridden=bool(entry.override), flagged=False):
            to_review[row.domain] = Omission(
                OmissionReason.NEEDS_REVIEW, row.domain, str(entry.reason)
            )
            held_back.add(row.domain)
            held_back.update(filter(None, (record, entry.site)))
        else:
            lead = Lead(
                row=number,
                cell=cell,
                record=record,
                domain=row.domain,
                site=entry.site,
                segment=entry.final_segment,
                values=matches.written.values_for(result, entry),
                flagged=bool(entry.flag),
                decided_at=entry.override.at if entry.override else None,
            )
            leads.setdefault((record, row.domain), lead)
    matches.left += to_review.values()
    return list(leads.values()), held_back


def _why_no_match(lead: Lead) -> str:
    if lead.record is None:
        return f"row {lead.row}: {lead.cell[:30]!r} is no Record ID; did a spreadsheet change it?"
    wanted = f"the Record ID {lead.cell}" if lead.record else "this domain"
    return f"row {lead.row}: no company has {wanted}"
