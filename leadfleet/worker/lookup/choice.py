"""Decides whether a site is a company's, and which of several sites is taken."""

from collections.abc import Sequence

from leadfleet.domains.guesses import country_of_domain
from leadfleet.domains.names import is_covered
from leadfleet.domains.swedish_names import spellings
from leadfleet.records.page import Page
from leadfleet.records.website import Match, NameQuery, Source
from leadfleet.worker.lookup.site_name import Naming, find_name
from leadfleet.worker.lookup.site_place import PART_OF_A_PLACE, PHONE, find_agreement


def match_of(query: NameQuery, domain: str, source: Source, pages: Sequence[Page]) -> Match | None:
    """Return how a site matches a row, or None if it is not the company's.

    A site that only mentions the name may be a look-alike's. It needs the row's phone number to be
    certain, and the row's place to be worth a person's time. One that is named for someone else is
    never certain, since a directory has the phone number too.
    """
    naming = _best_naming(query, domain, pages)
    if naming is None:
        return None
    agreement = find_agreement(query, domain, pages)
    in_doubt = Match(domain=domain, source=source, naming=naming.quote)
    if agreement is None:
        return in_doubt if naming.is_its_own else None
    if agreement.on == PART_OF_A_PLACE:
        return in_doubt
    if naming.may_be_anothers or not (naming.is_its_own or agreement.on == PHONE):
        return in_doubt
    return in_doubt.model_copy(update={"agrees_on": agreement.on, "agreement": agreement.quote})


def _best_naming(query: NameQuery, domain: str, pages: Sequence[Page]) -> Naming | None:
    """Return where the site gives any spelling of the name, as its own if it does so."""
    names = spellings(query.name, query.place.country or country_of_domain(domain))
    found = (find_name(query.model_copy(update={"name": name}), domain, pages) for name in names)
    return max(filter(None, found), key=lambda naming: naming.is_its_own, default=None)


def best_matches(matches: Sequence[Match]) -> list[Match]:
    """Return the certain matches or, with none, the doubtful ones. Only a single one is taken."""
    best = [match for match in matches if match.is_certain] or list(matches)
    domains = {match.domain for match in best}
    # shop.acme.com is no rival to acme.com.
    return [match for match in best if not is_covered(match.domain, domains - {match.domain})]


def is_settled(matches: Sequence[Match]) -> bool:
    """Tell whether to stop looking, since a site has been confirmed."""
    return any(match.is_certain for match in matches)


def is_worth_a_search(query: NameQuery, matches: Sequence[Match]) -> bool:
    """Tell whether a paid search could end in more than there is."""
    return not matches or (query.can_be_confirmed and not is_settled(matches))
