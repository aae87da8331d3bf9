"""Gives a list's rows the websites that are known for them, and finds the names to look up.

It takes two steps. `with_row_keys` makes the list that is stored, in which such a row has a key in
place of a domain. That list is the same before and after the look-ups, so the same file is the same
work. `with_websites` then makes the list that is judged.
"""

from collections.abc import Collection, Container, Mapping
from dataclasses import replace
from datetime import datetime

from leadfleet.domains.suppressed_names import has_name
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.runs import doubts
from leadfleet.ledger.runs import websites as stored
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.ledger.runs.websites import Websites
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import LeadList, Lookups
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.records.base import now
from leadfleet.records.codes import NO_ADDRESS
from leadfleet.records.recheck import LONG_AGO
from leadfleet.records.row import Row
from leadfleet.records.website import Match, NameQuery, Source, Website, is_row_key


def with_row_keys(store: Store, leads: LeadList, *, find_domains: bool) -> LeadList:
    """Return a newly read list with a key for each row whose own cells do not settle its domain.

    That is a row with only a name, one that a person has corrected, or one with a doubtful link.
    """
    typed = stored.typed_websites(store)
    corrected = {website.replaces for website in typed.values()}
    has_names = find_domains and leads.named_skips
    may_be_corrected = (typed and leads.skipped) or not corrected.isdisjoint(leads.domains)
    if leads.is_the_runs_own or not (has_names or may_be_corrected or leads.doubtful):
        return leads
    columns = CompanyColumns(leads.header)
    known: dict[str, Website] = {}

    def keyed(row: Row) -> Row:
        has_no_address = row.skip in NO_ADDRESS
        is_in_doubt = row.domain in leads.doubtful or row.domain in corrected
        if not (has_no_address or (is_in_doubt and not row.skip)):
            return row
        key = columns.key(row)
        if website := _named(typed.get(key), row, columns) or _doubtful_link(
            row, columns, leads.doubtful
        ):
            known[key] = website
        elif not (has_no_address and find_domains and columns.can_be_looked_up(row)):
            return row
        return row._replace(domain=key, skip=None)

    with_keys = leads.mapped(keyed)
    left = (row for row in with_keys.each_row() if row.skip in NO_ADDRESS)
    named_skips = 0 if find_domains else sum(map(columns.can_be_looked_up, left))
    return replace(with_keys, lookups=Lookups(websites=known), named_skips=named_skips)


def with_websites(
    run: Run,
    leads: LeadList,
    options: Options | None = None,
    suppressed: Container[str] | None = None,
) -> LeadList:
    """Return the list with each key replaced by what is known of its website.

    A row with only a name is skipped, and not looked up, while the suppression list has that name.
    With `options`, other runs' websites are taken too, and old misses are looked up again.
    """
    leads = leads.as_stored
    keys = [domain for domain in leads.domains if is_row_key(domain)]
    if not keys:
        return leads
    own = Websites(run.store, run.key).get(keys)
    found = {key: website for key, website in own.items() if _is_an_outcome(website)}
    found |= _from_the_list(leads.lookups.websites, own)
    searched_for: Collection[str] = ()
    if options:
        found, searched_for = _with_other_runs(run, keys, found, options)
    skips = leads.suppressed if suppressed is None else suppressed
    found = {key: stored.marked(site, skips) for key, site in found.items()}

    columns = CompanyColumns(leads.header)
    queries: dict[str, NameQuery] = {}

    def resolved(row: Row) -> Row:
        key = row.domain
        if not is_row_key(key):
            return row
        if key not in found and key not in queries and columns.can_be_looked_up(row):
            name = columns.name(row)
            if has_name(skips, name):
                found[key] = _not_looked_up(name)
            else:
                queries[key] = columns.query(row, only_searches=key in searched_for)
        return row.resolved(found.get(key))

    return replace(leads.mapped(resolved), keyed=leads, lookups=Lookups(found, queries, own))


def _named(typed: Website | None, row: Row, columns: CompanyColumns) -> Website | None:
    """Return a typed website with the row's name, which it lacks until its own run applies it."""
    if typed is None or typed.name:
        return typed
    return typed.model_copy(update={"name": columns.name(row)})


def _doubtful_link(
    row: Row, columns: CompanyColumns, doubtful: Mapping[str, bool]
) -> Website | None:
    if row.domain not in doubtful or not columns.page_on(row, row.domain):
        return None
    # With no name, nothing but a person can end the doubt. Any decision on the domain does.
    name = "" if doubtful[row.domain] else columns.name(row)
    match = Match(domain=row.domain, source=Source.LINK)
    return Website(name=name, at=LONG_AGO, match=match, replaces=row.domain)


def _from_the_list(known: Mapping[str, Website], own: Mapping[str, Website]) -> dict[str, Website]:
    """Return what `with_row_keys` found, less the links that the run has confirmed since."""
    return {
        key: website
        for key, website in known.items()
        if website.is_typed or not (website.name and key in own)
    }


def _with_other_runs(
    run: Run, keys: list[str], found: dict[str, Website], options: Options
) -> tuple[dict[str, Website], set[str]]:
    """Return the websites that stand, and the keys for which only a search is left to try."""
    oldest = options.recheck(now()).oldest_evidence()
    # The run keeps a site that it has found, however long ago.
    found = {key: site for key, site in found.items() if site.is_final or site.at >= oldest}
    open_keys = [key for key in keys if not (key in found and found[key].is_final)]
    others = (other.key for other in all_runs(run.store) if other.key != run.key)
    for theirs in stored.with_websites(run.store, others) if open_keys else ():
        for key, website in theirs.get(open_keys).items():
            if website.at >= oldest and _rank(website) > _rank(found.get(key)):
                found[key] = website
    if not options.search_web:
        return found, set()
    misses = {key for key, site in found.items() if site.was_missed and not site.was_searched}
    return {key: site for key, site in found.items() if key not in misses}, misses


def _rank(website: Website | None) -> tuple[bool, datetime]:
    """Order the outcomes for one name: a final one before a miss, and then the later first."""
    return (website.is_final, website.at) if website else (False, LONG_AGO)


def _not_looked_up(name: str) -> Website:
    """Return what stands for the website of a suppressed name. No other run takes one so old."""
    return Website(name=name, at=LONG_AGO, is_name_suppressed=True)


def _is_an_outcome(website: Website) -> bool:
    """Tell whether a website is any other than those that `_not_looked_up` makes."""
    return website.is_final or website.at != LONG_AGO


def store_websites(run: Run, lookups: Lookups) -> None:
    """Store a list's websites and its names to look up. Call it before its domains are queued."""
    websites = Websites(run.store, run.key)
    before = lookups.stored
    websites.put({key: site for key, site in lookups.websites.items() if site != before.get(key)})
    websites.put_queries(lookups.queries)
    websites.remove(lookups.queries.keys() & before.keys())


def review_websites(run: Run, lookups: Lookups, *, is_whole_list: bool) -> None:
    """Put the doubtful websites in the review queue, unless a stored note ends the doubt."""
    if is_whole_list:
        flagged = decisions.flags(run)
        # Read after the flags, for the look-ups that have ended since the list was planned.
        standing = Websites(run.store, run.key).get([*lookups.websites, *lookups.queries])
        doubts.lift_flags(run, flagged, standing.values())
    doubts.flag_doubts(run, lookups.websites.values())
    links = {site.domain for site in lookups.websites.values() if site.is_a_doubtful_link}
    for entry in run.entries(links, notes=True):
        if entry.note:
            doubts.confirm_links(run, entry.domain, entry.note)
