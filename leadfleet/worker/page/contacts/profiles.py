"""Finds the company's own profiles on social networks among its site's links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from leadfleet.config.contact_words import words
from leadfleet.config.data_files import read_table
from leadfleet.records.page import Area, Link
from leadfleet.worker.page.contacts.company_details import Detail
from leadfleet.worker.page.contacts.ownership import CompanySite, PageKind

_PROFILE_ENDS = r"(?=$|[?#&]|/(?:about/?|posts/?|videos|featured)?(?:$|[?#]))"
_NETWORKS = {
    name: re.compile(rf"https?://(?:[\w-]+\.)?{entry['profile']}{_PROFILE_ENDS}", re.IGNORECASE)
    for name, entry in read_table("social_networks.toml").items()
}
_OWN_PAGES = (PageKind.HOME, PageKind.CONTACT)


class Profile(NamedTuple):
    """Holds a profile's address, with no query or subpage, and the name that it has there."""

    network: str
    url: str
    handle: str


def profile_at(url: str) -> Profile | None:
    """Return the profile that a link leads to. A post or a button to share a page is none."""
    for network, pattern in _NETWORKS.items():
        found = pattern.match(url)
        if found and not words("not_a_profile").make_up(found["handle"]):
            return Profile(network, found[0], found["handle"])
    return None


def own_profiles(site: CompanySite) -> Detail | None:
    """Return the company's profiles, one for each network, with the first one's link as quote."""
    candidates: dict[str, dict[str, tuple[Profile, Link, str]]] = defaultdict(dict)
    for profile, link, page_url in _linked_profiles(site):
        candidates[profile.network].setdefault(profile.handle.lower(), (profile, link, page_url))

    chosen = []
    for network in _NETWORKS:
        linked = list(candidates[network].values())
        named = [one for one in linked if site.goes_by(one[0].handle)]
        # Among several with other names, there is no telling which is the company's.
        if named or len(linked) == 1:
            chosen.append((named or linked)[0])
    if not chosen:
        return None
    _, link, page_url = chosen[0]
    return Detail(", ".join(profile.url for profile, _, _ in chosen), link.url, page_url)


def _linked_profiles(site: CompanySite) -> Iterator[tuple[Profile, Link, str]]:
    """Yield each profile that has the company's name, or is linked as a company links its own."""
    for page in site.pages:
        kind = site.kind_of(page)
        for link in page.links:
            if (profile := profile_at(link.url)) is None:
                continue
            is_named = site.goes_by(profile.handle)
            if is_named or (kind in _OWN_PAGES and _is_an_own_link(profile, link, kind)):
                yield profile, link, page.url


def _is_an_own_link(profile: Profile, link: Link, kind: PageKind) -> bool:
    """Tell whether a link is an icon or a network's name, in a menu or on the contact page.

    A link to a designer or a customer has their name as its label.
    """
    if words("site_builder").make_up(profile.handle):
        return False
    is_a_plain_label = not link.label or words("profile_label").occur_in(link.label)
    return is_a_plain_label and (link.area is not Area.BODY or kind is PageKind.CONTACT)
