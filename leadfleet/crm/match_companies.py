"""Which company each row of a run is."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from leadfleet.config.questions import Question
from leadfleet.crm.properties import FIXED, SEGMENT, Property, property_of, values_for
from leadfleet.crm.protocol import Crm, CrmCompany
from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import needs_review
from leadfleet.records.push_records import Omission, OmissionReason, Values
from leadfleet.records.row import FIRST_ROW
from leadfleet.results.export import results

_STRANGERS_TO_DOUBT = 2


class Lead(NamedTuple):
    row: int
    cell: str  # of the list's column of IDs
    record: str | None  # the ID in it; empty if there is none, and None if it is damaged
    domain: str
    site: str  # the domain that it has moved to, if any
    values: Values
    flagged: bool
    decided_at: datetime | None  # by a person


@dataclass
class Matches:
    properties: list[Property]
    pairs: list[tuple[Lead, CrmCompany]] = field(default_factory=list)  # each company once
    left: list[Omission] = field(default_factory=list)
    no_verdict: int = 0  # rows


def match(crm: Crm, run: Run, id_column: int | None, chosen: Sequence[Question] = ()) -> Matches:
    """`chosen` are the criteria and fields that get properties of their own."""
    own = [(question.id, property_of(question)) for question in chosen]
    matches = Matches([*FIXED, *(ours for _, ours in own)])
    leads, held = _leads(crm, run, id_column, own, matches)
    wanted = (domain for it in leads if it.record == "" for domain in (it.domain, it.site))
    by_domain = crm.find(dict.fromkeys(filter(None, wanted)))

    def candidates(lead: Lead) -> list[str]:
        if lead.record == "":
            return by_domain.get(lead.domain, []) + by_domain.get(lead.site, [])
        return [lead.record] if lead.record else []

    companies = crm.read(found for lead in leads for found in candidates(lead))
    claims = defaultdict(list)
    for lead in leads:
        found = {companies[i].id: companies[i] for i in candidates(lead) if i in companies}
        if not lead.record:  # search lags behind edits, so the domain is checked again
            found = _at(lead.domain, found) or _at(lead.site, found)
        if len(found) == 1:
            (company,) = found.values()
            claims[company.id].append((lead, company))
        elif found:
            detail = f"row {lead.row}: companies {', '.join(found)}"
            matches.left.append(Omission(OmissionReason.SEVERAL_MATCHES, lead.domain, detail))
        else:
            matches.left.append(Omission(OmissionReason.NO_MATCH, lead.domain, _why_no_match(lead)))

    for company_id, pairs in claims.items():
        if held & {company_id, pairs[0][1].domain, *pairs[0][1].merged}:
            detail = "another row of this company needs review"
            matches.left.append(
                Omission(OmissionReason.CONFLICT, pairs[0][0].domain, detail, company_id)
            )
        elif len({lead.values[SEGMENT] for lead, _ in pairs}) == 1:
            matches.pairs.append(max(pairs, key=lambda pair: pair[0].domain == pair[1].domain))
        else:
            told = ", ".join(f"row {lead.row} is {lead.values[SEGMENT]}" for lead, _ in pairs)
            matches.left.append(
                Omission(OmissionReason.CONFLICT, pairs[0][0].domain, told, company_id)
            )
    return matches


def refuse_foreign_ids(matches: Matches) -> None:
    """The IDs of another portal, or of contacts, can be those of unrelated companies here."""
    checkable = [(lead, c) for lead, c in matches.pairs if lead.record and c.domain]
    strangers = [(lead, c) for lead, c in checkable if c.domain not in (lead.domain, lead.site)]
    if len(strangers) >= _STRANGERS_TO_DOUBT and len(strangers) * 2 > len(checkable):
        lead, company = strangers[0]
        raise BadInput(
            f"{len(strangers):,} of {len(checkable):,} Record IDs lead to a company with another "
            f"domain: {lead.record} is {lead.domain} in the list, and {company.domain} in the CRM. "
            "They may be from another portal or org.",
            GiveOption("Check the settings, or match with {}.", "by_domain"),
            GiveOption("If the IDs are right, give {} with the name of their column.", "id_column"),
        )


def _at(domain: str, companies: dict[str, CrmCompany]) -> dict[str, CrmCompany]:
    return {id_: it for id_, it in companies.items() if domain and it.domain == domain}


def _leads(
    crm: Crm, run: Run, id_column: int | None, own: Sequence[tuple[str, Property]], matches: Matches
) -> tuple[list[Lead], set[str]]:
    """The rows to write, and the domains and IDs of those that are held back."""
    icp = run.version().icp
    leads: dict[tuple[str | None, str], Lead] = {}
    held, held_too = {}, set[str]()
    for number, (row, entry, *_) in enumerate(results(run), FIRST_ROW):
        record = crm.id_in(cell := "" if id_column is None else row.text(id_column))
        if entry is None or entry.final_segment is None:
            matches.no_verdict += 1
        elif needs_review(entry.reason, overridden=bool(entry.override), flagged=False):
            held[row.domain] = Omission(OmissionReason.NEEDS_REVIEW, row.domain, str(entry.reason))
            held_too.update(filter(None, (record, entry.site)))
        else:
            standing = (bool(entry.flag), entry.override.at if entry.override else None)
            values = values_for(entry, icp, own)
            lead = Lead(number, cell, record, row.domain, entry.site, values, *standing)
            leads.setdefault((record, row.domain), lead)
    matches.left += held.values()
    return list(leads.values()), {*held, *held_too}


def _why_no_match(lead: Lead) -> str:
    if lead.record is None:
        return f"row {lead.row}: {lead.cell[:30]!r} is no Record ID; did a spreadsheet change it?"
    wanted = f"the Record ID {lead.cell}" if lead.record else "this domain"
    return f"row {lead.row}: no company has {wanted}"
