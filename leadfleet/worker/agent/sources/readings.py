"""Records which pages a finding rests on, and what their lines were."""

from collections.abc import Iterable, Mapping

from leadfleet.records.base import now
from leadfleet.records.finding import Visit
from leadfleet.records.note import Reading, Source
from leadfleet.records.page import Page
from leadfleet.records.snapshot import LineHashes
from leadfleet.worker.page.line_changes import line_hashes
from leadfleet.worker.ports import Journal


def reading_of(pages: Mapping[str, Page], missed: Iterable[str], sitemap: Page | None) -> Reading:
    """Return the record of these pages, which are keyed by the URL asked for, home page first."""
    sources = (
        Source(
            url=page.url,
            fetched_at=page.fetched_at,
            sha256=page.sha256,
            asked="" if asked == page.url else asked,
            validator=page.validator,
        )
        for asked, page in pages.items()
    )
    digest = (sitemap.sha256 or "?") if sitemap else ""
    return Reading(
        at=now(),
        read_at=min(page.fetched_at for page in pages.values()),
        pages=tuple(sources),
        missed=tuple(missed),
        sitemap=digest,
    )


def lines_to_store(
    visit: Visit, earlier: Iterable[Visit], journal: Journal
) -> dict[Source, LineHashes]:
    """Hash the lines of the visit's pages. One that was not read now keeps its earlier hashes."""
    read_now = {(page.url, page.fetched_at): page for page in journal.pages.values()}
    hashes = {}
    for source in visit.sources:
        if page := read_now.get((source.url, source.fetched_at)):
            hashes[source] = line_hashes(page)

    not_read = [source for source in visit.sources if source not in hashes]
    if not not_read:
        return hashes
    known = {}
    for old_visit in sorted(earlier, key=lambda one: one.at):
        for source, lines in journal.lines_read_in(old_visit).items():
            known[source.url, source.sha256] = lines
    for source in not_read:
        if (source.url, source.sha256) in known:
            hashes[source] = known[source.url, source.sha256]
    return hashes
