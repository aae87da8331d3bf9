"""Keeps a domain in the review queue for as long as it may be the wrong website for a row."""

from collections.abc import Iterable, Mapping

from leadfleet.domains.company_names import is_the_same_company
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.websites import Websites
from leadfleet.records.note import Note
from leadfleet.records.website import Quote, Website


def flag_doubts(run: Run, websites: Iterable[Website]) -> None:
    """Flag the domain of each website that waits for a person, unless it has a flag already."""
    doubtful = [site for site in websites if site.awaits_a_person(None) and not site.skip]
    if not doubtful:
        return
    flagged = set(decisions.flags(run))
    decided = decisions.decisions_on(run, {website.domain for website in doubtful})
    for website in doubtful:
        if website.domain not in flagged and website.awaits_a_person(decided[website.domain]):
            decisions.flag(run, website.domain, website.doubt)
            flagged.add(website.domain)


def lift_flags(run: Run, earlier: Iterable[Website], standing: Mapping[str, Website]) -> None:
    """Take down the flags of the `earlier` websites, except where one that stands is in doubt."""
    in_doubt = {site.domain for site in standing.values() if site.awaits_a_person(None)}
    gone = [site for site in earlier if site.awaits_a_person(None) and site.domain not in in_doubt]
    flags = decisions.flags(run) if gone else {}
    for website in gone:
        if flags.get(website.domain) == website.doubt:
            decisions.flag(run, website.domain, "")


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
        lift_flags(run, before.values(), before | confirmed)
