"""Tells which domain a company's home page leads to."""

from leadfleet.domains.names import site_at
from leadfleet.records.entry import Entry
from leadfleet.records.website import is_row_key


def final_domain(entry: Entry) -> str:
    """Return the domain that a company's home page leads to, or "" if that is not known yet."""
    if moved_to := entry.moved_to or (entry.note and entry.note.moved_to):
        return site_at(moved_to)
    if entry.site:
        return entry.site
    is_known = (entry.ended or entry.note) and not is_row_key(entry.domain)
    return entry.domain if is_known else ""
