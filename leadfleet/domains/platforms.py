"""Recognises hosts that many companies share, so that none is judged in a lead's place.

config/hosts.toml lists them.
"""

from leadfleet.config.word_lists import HOSTS
from leadfleet.domains.redirectors import is_a_redirector

_PLATFORM = HOSTS.compile("{platforms}")
_FRONT_PAGE = HOSTS.compile("/{front_pages}?/?")
_SEARCH = HOSTS.compile("{searches}")
_NEVER_A_COMPANY = HOSTS.compile("{never_a_company}")
_MAIL_PROVIDER = HOSTS.compile("{mail_providers}")
_NON_WORK_MAIL_HOST = HOSTS.compile("{non_work_mail_hosts}")
_NON_PERSON_MAILBOX = HOSTS.compile("{non_person_mailboxes}@")

# Each subdomain of these is another company's site.
TENANT_HOSTS = frozenset(HOSTS.words("tenant_hosts"))


def is_shared(host: str, path: str) -> bool:
    """Tell whether an address is on a shared service, and so is no company's own site."""
    if _NEVER_A_COMPANY.fullmatch(host) or _MAIL_PROVIDER.fullmatch(host):
        return True
    if _SEARCH.match(host + path) or is_a_redirector(host):
        return True
    return bool(_PLATFORM.fullmatch(host)) and not is_a_front_page(path)


def is_non_work_email(user: str, host: str) -> bool:
    """Tell whether an e-mail address is private or a placeholder. `user` ends with the @."""
    return bool(_NON_WORK_MAIL_HOST.fullmatch(host) or _NON_PERSON_MAILBOX.fullmatch(user))


def is_a_front_page(path: str) -> bool:
    """Tell whether a path leads to one of a site's own main pages, such as /, /en or /about."""
    return bool(_FRONT_PAGE.fullmatch(path or "/"))


def is_platform(host: str) -> bool:
    """Tell whether a page on this host could be another company's."""
    return is_shared(host, "/someone")
