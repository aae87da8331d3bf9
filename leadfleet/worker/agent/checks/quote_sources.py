"""Finds the page or the tool that a quote of the model's comes from."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from leadfleet.records.page import COMMENT, Page
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.checks import quotes
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.checks.draft import Claim, FieldClaim
from leadfleet.worker.agent.navigation import page_at
from leadfleet.worker.agent.sources.tools_used import Sighting


@dataclass(frozen=True)
class Sources:
    """Holds the pages and tools that a quote may come from, and what is still unread."""

    coverage: Coverage
    cut: Collection[str]  # the URLs of the pages that the model has not seen whole
    can_show: Callable[[Collection[str]], bool]  # whether the limits leave room for these pages
    quoted_before: Collection[str] = ()  # in earlier answers about this company

    def page_quoted(self, claim: Claim | FieldClaim) -> Page | None:
        """Return the page that has the quote, other than in a visitor's comment."""
        named = page_at(claim.url, self.coverage.pages)
        pages = sorted(self.coverage.pages.values(), key=lambda page: page is not named)
        return next((p for p in pages if quotes.is_on_page(p.without(COMMENT), claim.quote)), None)

    def tool_quoted(self, claim: Claim | FieldClaim) -> Sighting | None:
        """Return the tool that the quote names, as the model was told of it."""
        quote = claim.quote.casefold()
        for sighting in self.coverage.tools:
            is_its_name = quote == sighting.tool.name.casefold()
            if is_its_name or prompt.describe_tool(sighting.tool).casefold() in quote:
                return sighting
        return None

    def why_refused(self, quote: str) -> str:
        """Return the message that tells the model why its quote was not accepted."""
        pages = self.coverage.pages.values()
        if any(quotes.is_on_page(page, quote) for page in pages):
            return "that quote is from a visitor's comment. Quote the company's own words."
        return quotes.why_refused(pages, quote)
