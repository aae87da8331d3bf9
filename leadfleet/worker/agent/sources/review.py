"""Writes out what the model is shown when it reviews its answers on a site that has changed."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from leadfleet.records.codes import Failure, Reason
from leadfleet.records.note import Reading
from leadfleet.records.page import Page
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.checks.reviewed import StandingAnswers
from leadfleet.worker.agent.navigation import Pages
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.rereading import Rereading
from leadfleet.worker.agent.sources.standing import Standing
from leadfleet.worker.page.line_changes import Hunk, changed_text, hash_line, lines_of

_GONE = Failure(reason=Reason.HTTP_ERROR, detail="The site no longer has it.")


@dataclass(frozen=True)
class Review:
    """Holds the answers that a changed site puts in doubt, and the text that has changed."""

    standing: Mapping[str, Standing]  # by the id of the question

    @property
    def rereading(self) -> Rereading:
        return next(iter(self.standing.values())).rereading

    @property
    def answers(self) -> StandingAnswers:
        """Return what the model's note is checked against."""
        standing, rereading = self.standing.items(), self.rereading
        return StandingAnswers(
            holding={name: one.finding.answer for name, one in standing if one.holds},
            unconfirmed={name for name, one in standing if one.unconfirmed},
            urls=[*rereading.pages, *rereading.failures],
        )

    @property
    def changed_lines(self) -> set[str]:
        """Return the text of each line that is new."""
        changed: set[str] = set()
        for url, hunks in self._hunks.items():
            lines = lines_of(self.rereading.pages[url])
            changed.update(line for hunk in hunks for line in lines[hunk.start : hunk.end])
        return changed

    def will_do_within(self, chars: int) -> bool:
        """Tell whether to show the changes alone, in this room, in place of the whole site."""
        standing = self.standing.values()
        if any(one.changes.is_rewritten for one in standing):
            return False
        # Where evidence has gone and nothing has come, only the rest of the site can settle it.
        if not self.changed_lines and not all(one.holds for one in standing):
            return False
        return sum(map(len, self.texts.values())) <= chars

    @cached_property
    def results(self) -> dict[str, Page | Failure]:
        """Return the home page, and each page that has changed, is quoted or has gone."""
        pages = self.rereading.pages
        quoted = [one.quoted_page for one in self.standing.values() if one.holds]
        home = self.rereading.reader.home
        results: dict[str, Page | Failure] = {home.url: home}
        results |= {url: p for url, p in pages.items() if url in self._hunks or p in quoted}
        gone = (page.address for one in self.standing.values() for page in one.changes.gone)
        return results | dict.fromkeys(gone, _GONE)

    @cached_property
    def texts(self) -> dict[str, str]:
        """Return the text that the model is shown for each of the `results`."""
        return {url: self._text_of(url, result) for url, result in self.results.items()}

    def pages_after(self, shown: Pages) -> dict[str, Page]:
        """Return all the pages that the reviewed answers rest on, given those that were `shown`.

        A page that changed after the conversation began is left out, and so is new the next time.
        """
        pages = self.rereading.pages
        seen = {url: p for url, p in pages.items() if url in shown or url not in self._hunks}
        return seen | dict(shown)

    def reading_after(self, shown: Pages, failed: Collection[str]) -> Reading:
        """Return the record of `pages_after`."""
        rereading, pages = self.rereading, self.pages_after(shown)
        if pages.keys() == rereading.pages.keys():
            return rereading.reading
        missed = dict.fromkeys([*rereading.failures, *failed])
        return reading_of(pages, missed, rereading.reader.navigator.sitemap)

    @cached_property
    def _hunks(self) -> dict[str, list[Hunk]]:
        by_url: dict[str, dict[Hunk, None]] = {}
        for one in self.standing.values():
            for url, hunks in one.hunks.items():
                by_url.setdefault(url, {}).update(dict.fromkeys(hunks))
        return {url: list(hunks) for url, hunks in by_url.items()}

    def _text_of(self, url: str, page: Page | Failure) -> str:
        if isinstance(page, Failure):
            return prompt.not_read(page)
        changed = changed_text(lines_of(page), self._hunks.get(url, ()), self._old_lines(page))
        lines = [f"URL: {page.url}", *(["Text:", changed] if changed else [])]
        for name, one in self.standing.items():
            quote = one.finding.answer.quote
            is_shown = quotes.locate(changed.split("\n"), quote)
            if one.holds and one.quoted_page is page and not is_shown:
                lines.append(prompt.quoted_for(name, quote))
        return "\n".join(lines)

    def _old_lines(self, page: Page) -> dict[int, str]:
        """Return the lines of the page's earlier copy by their hashes, if it is still stored."""
        copies = [old for old in self.rereading.journal.outdated.values() if old.url == page.url]
        return {hash_line(line): line for copy in (*copies, page) for line in lines_of(copy)}
