"""Keeps a domain in the review queue for as long as it may be the wrong website for a row."""

from collections.abc import Iterable

from leadfleet.domains.company_names import is_the_same_company
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.websites import Websites
from leadfleet.records.entry import Entry
from leadfleet.records.note import Note
from leadfleet.records.website import ADVICE_ON_A_DOUBT, Quote, Website


def flag_doubts(run: Run, websites: Iterable[Website]) -> None:
    """Flag the domain of each website that waits for a person, unless it has a flag already."""
    latest = {site.domain: site for site in sorted(_in_doubt(websites), key=lambda site: site.at)}
    for entry in run.entries(latest):
        website = latest[entry.domain]
        if not entry.flag and website.awaits_a_person(entry.override):
            decisions.flag(run, entry.domain, website.doubt)


def lift_flags(run: Run, domains: Iterable[str], websites: Iterable[Website]) -> None:
    """Take down the flags for doubt on these domains, unless one of the websites still has it."""
    still_doubtful = {website.domain for website in _in_doubt(websites)}
    for entry in run.entries(set(domains) - still_doubtful):
        if entry.flag.endswith(ADVICE_ON_A_DOUBT):
            decisions.flag(run, entry.domain, "")


def unconfirmed(run: Run, entries: Iterable[Entry]) -> set[str]:
    """Return the domains among these that may be the wrong website, and wait for a person."""
    stored = Websites(run.store, run.key)
    return {
        entry.domain
        for entry in entries
        if entry.flag  # each doubt has one, so the rest need no reading
        and any(site.awaits_a_person(entry.override) for site in stored.at(entry.domain).values())
    }


def confirm_links(run: Run, domain: str, note: Note) -> None:
    """End the doubt about the rows' links to a domain, where its site goes by the row's name."""
    stored = Websites(run.store, run.key)
    before = stored.at(domain)
    quote = Quote(text=note.company, url=f"https://{domain}/")
    confirmed = {}
    for key, website in before.items():
        match = website.match
        if match and website.is_a_doubtful_link and is_the_same_company(website.name, note.company):
            named = match.model_copy(update={"naming": quote})
            confirmed[key] = website.model_copy(update={"match": named})
    if confirmed:
        stored.put(confirmed)
        lift_flags(run, [domain], (before | confirmed).values())


def _in_doubt(websites: Iterable[Website]) -> list[Website]:
    return [site for site in websites if site.awaits_a_person(None) and not site.skip]
