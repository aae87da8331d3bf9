"""Builds the sheets for a sales person: a row for each company to call, or for each person."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from leadfleet.domains.names import to_unicode
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.run import Run
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Segment
from leadfleet.records.edit_key import EditKey
from leadfleet.records.export_columns import Column, Holds, Result
from leadfleet.records.row import Cell
from leadfleet.results.calls import CallPlanner
from leadfleet.results.export import results
from leadfleet.results.icp_sheet import icp_sheet
from leadfleet.results.selection import Selection, rows_of
from leadfleet.results.writers import Sheet

# The last three, with the website, are what `override --from` reads.
_CALL_COLUMNS = {
    "company": Holds.WORD,
    "tier": Holds.WORD,
    "why_it_fits": Holds.PROSE,
    "why_now": Holds.PROSE,
    "person": Holds.PROSE,
    "phone": Holds.WORD,
    "email": Holds.PROSE,
    "opener": Holds.PROSE,
    "website": Holds.LINK,
    "lf_segment": Holds.WORD,
    "lf_override_comment": Holds.WORD,
    "lf_edit_key": Holds.ASIDE,
}
_PEOPLE_COLUMNS = {
    "name": Holds.WORD,
    "title": Holds.PROSE,
    "email": Holds.PROSE,
    "phone": Holds.WORD,
    "company": Holds.WORD,
    "website": Holds.LINK,
    "segment": Holds.WORD,
    "tier": Holds.WORD,
    "field": Holds.WORD,
    "rank": Holds.NUMBER,
    "quote": Holds.PROSE,
    "url": Holds.LINK,
}


def call_sheet(run: Run, wanted: Selection) -> Sheet:
    """Return a row for each company, the best first. With no segments wanted, they are the fits."""
    run = run.at()
    planner = CallPlanner(run)
    wanted = replace(wanted, segments=wanted.segments or [Segment.FIT])

    def lines() -> Iterator[list[Cell]]:
        for result in _companies(run, wanted):
            entry = result.entry
            assert entry is not None
            call = planner.call(entry, result.row)
            yield [
                *(call.company, call.tier, call.why_it_fits, call.why_now, call.person),
                *(call.phone, call.email, call.opener, _website(result)),
                entry.final_segment or "",
                entry.override.comment if entry.override else "",
                str(EditKey.of(entry)),
            ]

    return Sheet([], _columns(_CALL_COLUMNS), lines(), icp_sheet(run), wraps_text=True)


def people_sheet(run: Run, wanted: Selection) -> Sheet:
    """Return a row for each person whom a people field has found, the best companies first."""
    run = run.at()
    icp = run.version().icp
    if not icp.fields_of("people"):
        raise BadInput(
            'The ICP collects no people. Add a field with type = "people" and a question such as '
            '"Who runs sales?", and run the list again.'
        )
    planner = CallPlanner(run)
    wanted = replace(wanted, segments=wanted.segments or list(Segment))

    def lines() -> Iterator[list[Cell]]:
        for result in _companies(run, wanted):
            entry = result.entry
            assert entry is not None
            company = (planner.company_name(entry, result.row), _website(result))
            seen = set()
            for field in entry.note.fields if entry.note else ():
                for rank, person in enumerate(field.people, 1):
                    if person.name.casefold() not in seen:  # two fields may find the same person
                        seen.add(person.name.casefold())
                        yield [
                            *(*person.details, *company, result.segment or "", result.tier),
                            *(field.id, rank, person.quote, person.url),
                        ]

    return Sheet([], _columns(_PEOPLE_COLUMNS), lines(), icp_sheet(run))


def _companies(run: Run, wanted: Selection) -> Iterable[Result]:
    """Yield one result for each company. Domains that lead to one site are one company.

    Nobody is to call a namesake, so a website that is in doubt is left out.
    """
    rows = list(rows_of(run, replace(wanted, per_company=True, sure_websites_only=True)))
    listed = {row.domain for row in rows}
    seen = set()
    for result in results(run, batched(rows)):
        site = result.final_domain or result.row.domain
        has_a_row_of_its_own = site != result.row.domain and site in listed
        if result.entry and not (has_a_row_of_its_own or site in seen):
            seen.add(site)
            yield result


def _website(result: Result) -> str:
    return result.domain and f"https://{to_unicode(result.domain)}"


def _columns(kinds: dict[str, Holds]) -> list[Column]:
    """Return columns that only head the sheet, since its lines are not made cell by cell."""
    return [Column(name, lambda _: None, holds) for name, holds in kinds.items()]
