"""Works out how a site, as it reads now, bears on one of the model's earlier answers."""

from dataclasses import dataclass
from functools import cached_property

from leadfleet.config import markup
from leadfleet.config.questions import Question
from leadfleet.records.codes import Failure
from leadfleet.records.finding import Finding
from leadfleet.records.note import Answer, Evidence, FieldValue, Reading
from leadfleet.records.page import TARGET, Page
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.checks.people import still_named, with_people
from leadfleet.worker.agent.navigation import page_at
from leadfleet.worker.agent.sources.rereading import Changes, Rereading
from leadfleet.worker.page.line_changes import Hunk, lines_of
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.page.volatile_text import has_a_date, mask_dates_and_tokens

_DEPENDS_ON_TODAY = markup.pattern("depends_on_today")


def depends_on_today(question: Question, finding: Finding) -> bool:
    """Tell whether the passing of time alone could change the answer."""
    return finding.answer.is_dated or bool(_DEPENDS_ON_TODAY.search(question.question))


def _has_evidence(page: Page, quote: str) -> bool:
    """Tell whether the page has a stored quote, which may also be an address that shows a tool."""
    # A stored quote keeps only some of its links' targets, and so may match neither form of a line.
    if any(quotes.is_on_page(page, form) for form in {quote, TARGET.sub("", quote)}):
        return True
    loads = (mask_dates_and_tokens(load.text) for load in page.loads or ())
    return mask_dates_and_tokens(quote) in loads


@dataclass(frozen=True)
class Standing:
    """Holds an earlier answer, and tells what the model must see before it can be renewed."""

    question: Question
    finding: Finding
    rereading: Rereading

    @property
    def changes(self) -> Changes:
        return self.rereading.changes_since(self.finding)

    @property
    def needs_review(self) -> bool:
        """Tell whether the model must look at the answer again."""
        return bool(self.hunks or self.changes.gone) or not self.holds

    @cached_property
    def hunks(self) -> dict[str, list[Hunk]]:
        """Return the places that the model must be shown, by the URL that was asked for."""
        found = {}
        for url, page in self.rereading.pages.items():
            # Lines that have only moved count too, as when "Position filled" goes to another job.
            hunks = list(self.changes.hunks.get(url, ()))
            if self._has_expired:
                hunks += self._dated_lines(page)
            if hunks:
                found[url] = hunks
        return found

    @cached_property
    def holds(self) -> bool:
        """Tell whether what the answer rested on is still there, so that `unknown` keeps it."""
        answer = self.finding.answer
        if self.has_lost_people:
            return False
        if self.unconfirmed:
            return True
        if answer.quote:
            return self.quoted_page is not None and not self._has_expired
        if answer.says_something:  # a no that rests on the site's silence
            is_changed = self.hunks or self.changes.gone
            return not (is_changed and self.rereading.coverage.doubts(terms_of(self.question)))
        now_readable = (page_at(url, self.rereading.pages) for url in self.finding.reading.missed)
        return not (self.finding.is_empty and any(now_readable))

    @cached_property
    def unconfirmed(self) -> Failure | None:
        """Return why a page that the answer rests on could not be read, if one could not."""
        answer = self.finding.answer
        if not answer.says_something or self.quoted_page:
            return None
        for page, failure in self.changes.out_of_reach.items():
            if page.url == answer.url or not answer.quote:
                return failure.model_copy(update={"moved_to": ""})
        return None

    @cached_property
    def quoted_page(self) -> Page | None:
        """Return the page that has the answer's quote now, if one has."""
        answer = self.finding.answer
        if not answer.quote:
            return None
        if self.people_now:
            return page_at(self.people_now.url, self.rereading.pages)
        pages = sorted(self.rereading.pages.values(), key=lambda page: page.url != answer.url)
        exact = next((page for page in pages if _has_evidence(page, answer.quote)), None)
        return exact or next(filter(self._has_the_quote_but_for_a_date, pages[:1]), None)

    @cached_property
    def people_now(self) -> FieldValue | None:
        """Return an answer that lists people, with only those whom the site still names."""
        answer, rereading = self.finding.answer, self.rereading
        if not (isinstance(answer, FieldValue) and answer.people):
            return None
        unread = [page.url for page in self.changes.out_of_reach]
        domain = rereading.reader.site.domain
        return with_people(
            answer, still_named(answer.people, domain, rereading.pages.values(), unread)
        )

    @property
    def has_lost_people(self) -> bool:
        """Tell whether the site has dropped one of the answer's people, or a detail of theirs."""
        answer = self.finding.answer
        if not (self.people_now and isinstance(answer, FieldValue)):
            return False
        return [p.details for p in self.people_now.people] != [p.details for p in answer.people]

    def explains(self, new: Answer) -> bool:
        """Tell whether a different answer rests on a new line, or the old one's quote has gone."""
        if self.finding.answer.quote and self.quoted_page is None:
            return True
        for url, hunks in self.changes.hunks.items():
            lines = lines_of(self.rereading.pages[url])
            new_lines = [line for hunk in hunks for line in lines[hunk.start : hunk.end]]
            if new.quote and quotes.locate(new_lines, new.quote):
                return True
        return False

    def renewed(self, reading: Reading) -> Finding:
        """Return the same answer as resting on this reading. Its quote is never changed."""
        # A page that may come back keeps its place, or it would then count as new.
        kept = self.changes.out_of_reach
        if kept:
            reading = reading.model_copy(update={"pages": (*reading.pages, *kept)})
        if self.unconfirmed:
            reading = reading.model_copy(update={"read_at": self.finding.reading.read_at})
        url = self.quoted_page.url if self.quoted_page else self.finding.answer.url
        finding = Finding(self.people_now, reading) if self.people_now else self.finding
        return finding.changed(reading, url=url, unanswered_text_hash="")

    @cached_property
    def _has_expired(self) -> bool:
        """Tell whether the answer depends on dates, and today's or the site's may have changed."""
        if not depends_on_today(self.question, self.finding):
            return False
        earlier, reading = self.finding.reading, self.rereading.reading
        has_new_bytes = {p.sha256 for p in earlier.pages} != {p.sha256 for p in reading.pages}
        return has_new_bytes or earlier.at.date() < reading.at.date()

    def _has_the_quote_but_for_a_date(self, page: Page) -> bool:
        """Tell whether only a date or a token in the quote has changed, and cannot matter."""
        answer = self.finding.answer
        may_be_about_it = any(map(str.isdigit, self.question.question))
        if may_be_about_it or not isinstance(answer, Evidence):
            return False
        masked = mask_dates_and_tokens(answer.quote)
        if masked == answer.quote:
            return False
        return any(masked in mask_dates_and_tokens(line) for line in page.lines())

    def _dated_lines(self, page: Page) -> list[Hunk]:
        """Return the lines whose meaning changes with today's date, with that of the quote."""
        lines = lines_of(page)
        indexes = [index for index, line in enumerate(lines) if has_a_date(line)]
        if page is self.quoted_page:
            indexes += (span.line for span in quotes.locate(lines, self.finding.answer.quote))
        return [Hunk(index, index + 1) for index in indexes]
