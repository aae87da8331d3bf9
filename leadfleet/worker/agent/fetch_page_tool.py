"""Implements the fetch_page tool, which shows the model the pages that it or code asks for."""

from collections.abc import Collection, Iterable, Mapping

from leadfleet.records.codes import Failure
from leadfleet.records.journal import Block, ToolCall, ToolResult, Turn
from leadfleet.records.page import Link, Page
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.brief import Brief
from leadfleet.worker.agent.navigation import Navigator, Pages, page_at
from leadfleet.worker.agent.sources.tools_used import ToolsUsed
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.fetch.scope import identity, is_on, is_within, web_url
from leadfleet.worker.page.excerpt import ExcerptInput, excerpts, link_line
from leadfleet.worker.page.passages import Passage, passages_of
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Journal, Site

_MAX_LINKS = 10
_MOST_SURVEYS_OF_NEW_LINES = 2  # how many times the usual room new lines may add
_LONGEST_URL_SHOWN = 150
_PAGE_OVERHEAD = 500  # about what our own lines take, for one page

Results = Mapping[str, Page | Failure]  # by the URL that was asked for
_Shown = tuple[tuple[str, str], ...]  # each URL that was asked for, with the text given for it


class FetchPageTool:
    """Fetches pages and cuts them to excerpts, within the limits on pages and characters."""

    def __init__(self, site: Site, navigator: Navigator, brief: Brief, journal: Journal) -> None:
        self.navigator = navigator
        self._site = site
        self._version = brief.version
        self._questions = [terms_of(question) for question in brief.icp.questions]
        self._journal = journal
        self._cut_pages_cache: dict[_Shown, dict[str, int]] = {}

    def as_turn(
        self, results: Results, transcript: Transcript, new_lines: Collection[str] = ()
    ) -> list[Turn | ToolResult]:
        """Write up pages that code chose, as a turn of the model's own with its results.

        `new_lines` get room of their own, since a line that is cut now is never new again.
        """
        is_the_survey = not transcript.results
        room = self._version.survey_chars if is_the_survey else self._chars_left(transcript)
        room += min(sum(map(len, new_lines)), _MOST_SURVEYS_OF_NEW_LINES * room)
        texts = self._texts(results, transcript, room, new_lines)
        return self._as_turn(texts, results, transcript)

    def changes_as_turn(
        self, texts: Mapping[str, str], results: Results
    ) -> list[Turn | ToolResult]:
        """Write up a review's first turn, in which `texts` show what has changed on each page."""
        turn, *answers = self._as_turn(texts, results, Transcript([]))
        return [turn, *(answer.model_copy(update={"shows_changes": True}) for answer in answers)]

    def _as_turn(
        self, texts: Mapping[str, str], results: Results, transcript: Transcript
    ) -> list[Turn | ToolResult]:
        origin = "/".join(self.navigator.home.url.split("/")[:3])
        calls: list[Block] = []
        answers = []
        for number, (url, result) in enumerate(results.items(), len(transcript.results) + 1):
            path = url.removeprefix(origin) if url.startswith(f"{origin}/") else url
            call = ToolCall(id=f"page_{number}", name=prompt.FETCH_PAGE, input={"url": path})
            calls.append({"type": "tool_use", **call.model_dump()})
            answers.append(_tool_result(call, url, result, texts[url]))
        return [Turn(content=calls, stop_reason="tool_use"), *answers]

    def fetch(self, call: ToolCall, transcript: Transcript) -> ToolResult:
        """Answer one of the model's own calls."""
        asked = call.input.get("url") if isinstance(call.input, dict) else None
        url = self._resolve(asked) if isinstance(asked, str) else None
        if url is None:
            return refusal(call, f"Only web pages on {self._site.domain} can be read.")
        url = self._as_first_asked(url, transcript)
        if self._pages_left(transcript, [url]) < 0:
            return refusal(call, "The page limit is reached. Write the note from what you have.")
        if url in self.pages(transcript) and url not in self.cut_pages(transcript):
            return refusal(call, "You have been shown that page already.")
        room = min(self._chars_left(transcript), self._version.survey_chars)
        if room < 2 * _PAGE_OVERHEAD:
            return refusal(
                call, "No room is left for more text. Write the note from what you have."
            )
        results = self.load([url], transcript)
        return _tool_result(call, url, results[url], self._texts(results, transcript, room)[url])

    def load(self, urls: Iterable[str], transcript: Transcript) -> Results:
        """Return each URL's page or failure, reusing the pages that the model was shown."""
        read = self.pages(transcript)
        return {url: read.get(url) or self._site.page(url) for url in urls}

    def pages(self, transcript: Transcript) -> dict[str, Page]:
        """Return the pages that the model was shown, by the URL that was asked for."""
        home = self.navigator.home
        urls = (result.url for result in transcript.results if result.shows_page)
        return {url: home if url == home.url else self._journal.pages[url] for url in urls}

    def cut_pages(self, transcript: Transcript) -> dict[str, int]:
        """Return how many characters the model has not seen, of each page that was cut."""
        shown = _shown_in(transcript)
        if shown not in self._cut_pages_cache:
            passages = _passages_by_url(self.pages(transcript))
            self._cut_pages_cache[shown] = _cut_sizes(passages, shown)
        return self._cut_pages_cache[shown]

    def can_show(self, urls: Iterable[str], transcript: Transcript) -> bool:
        """Tell whether the limits leave room to show all that is unseen of these pages."""
        cut = self.cut_pages(transcript)
        sizes = {url: cut.get(url, 0) + _PAGE_OVERHEAD for url in urls}
        if any(url not in cut and self._was_asked_for(url, transcript) for url in sizes):
            return False
        room = self._chars_left(transcript)
        fits = max(sizes.values()) <= (self._version.bounds.page_chars or room)
        return fits and sum(sizes.values()) <= room and self._pages_left(transcript, sizes) >= 0

    def _texts(
        self, results: Results, transcript: Transcript, room: int, new_lines: Collection[str] = ()
    ) -> dict[str, str]:
        """Return the text that the model is shown for each result, in `room` characters in all."""
        new = {url: page for url, page in results.items() if isinstance(page, Page)}
        before = self.pages(transcript)
        pages = before | new
        shown_before = _shown_in(transcript)
        unshown = _unshown(_passages_by_url(pages), shown_before)
        key_pages = [self.navigator.home]
        for terms in self._questions:
            key_pages += self.navigator.pages_about(terms, pages)
        inputs = []
        for url, page in new.items():
            footer = [] if url in before else self._footer(page, pages, results, transcript)
            inputs.append(ExcerptInput(page, unshown[url], footer, page in key_pages, new_lines))

        ending = prompt.pages_left(self._pages_left(transcript, results))
        page_room = (self._version.bounds.page_chars or room) - len(ending)
        shown = excerpts(inputs, self._questions, room - len(ending), page_room)
        texts = dict(zip(new, shown, strict=True))
        for url, result in results.items():
            if isinstance(result, Failure):
                texts[url] = prompt.not_read(result)
        last_url = list(results)[-1]
        texts[last_url] += ending
        # The note will be checked against this, and the passages are at hand now.
        shown_after = (*shown_before, *((url, texts[url]) for url in results))
        self._cut_pages_cache[shown_after] = _cut_sizes(unshown, shown_after)
        self.navigator.free_memory()
        return texts

    def _footer(
        self, page: Page, pages: Pages, results: Results, transcript: Transcript
    ) -> list[str]:
        """Return the tools that code found, and the links that are most worth following."""
        is_home = page is self.navigator.home
        footer = []
        if is_home and (found := ToolsUsed(self._site.domain, pages).found()):
            footer.append(prompt.tools_found(sighting.tool for sighting in found))
        links = []
        for terms in self._questions:
            links += self.navigator.matching(page, terms.words)[:2]
        if is_home:
            by_url = {link.url: link for link in self.navigator.links(page)}
            links += [by_url[url] for url in self.navigator.main_pages(pages) if url in by_url]
        elif not transcript.results:
            return footer  # the first pages share the home page's links
        unread = {}
        for link in links:
            is_read = link.url in results or page_at(link.url, pages) is not None
            if not is_read and len(link.url) <= _LONGEST_URL_SHOWN:
                unread[link.key] = link_line(Link(link.label, link.url))
        if unread:
            footer += ["Links:", *list(unread.values())[:_MAX_LINKS]]
        return footer

    def _chars_left(self, transcript: Transcript) -> int:
        shown = sum(len(result.text) for result in transcript.results if result.shows_page)
        return self._version.max_transcript_chars - shown

    def _pages_left(self, transcript: Transcript, more: Iterable[str]) -> int:
        """Return how many more pages could be fetched after `more`. Job boards do not count."""
        urls = [*(result.url for result in transcript.results), *more]
        counted = {identity(url) for url in urls if is_on(url, self._site.domain)}
        return self._version.max_pages - len(counted)

    def _was_asked_for(self, url: str, transcript: Transcript) -> bool:
        return any(identity(result.url) == identity(url) for result in transcript.results)

    def _as_first_asked(self, url: str, transcript: Transcript) -> str:
        """Return the spelling of an address under which its page is in the transcript, if it is."""
        spellings = {identity(page.url): asked for asked, page in self.pages(transcript).items()}
        spellings |= {identity(result.url): result.url for result in transcript.results}
        return spellings.get(identity(url), url)

    def _resolve(self, asked: str) -> str | None:
        """Return the full URL that the model means, or None if it is not on the domain."""
        domain = self._site.domain
        has_no_scheme = is_within(asked.partition("/")[0], domain)  # "acme.example/pricing"
        url = web_url(f"//{asked}" if has_no_scheme else asked, self.navigator.home.url)
        return str(url) if url and url.within(domain) else None


def refusal(call: ToolCall, sentence: str) -> ToolResult:
    """Return an error result that tells the model why its call was refused."""
    return ToolResult(call_id=call.id, text=sentence, is_error=True)


def _tool_result(call: ToolCall, url: str, result: Page | Failure, text: str) -> ToolResult:
    if isinstance(result, Failure):
        return ToolResult(
            call_id=call.id, text=text, url=url, is_error=True, is_gone=result.is_gone
        )
    return ToolResult(call_id=call.id, text=text, url=url)


def _shown_in(transcript: Transcript) -> _Shown:
    """Return the texts that the transcript gave in answer to a request for a page."""
    results = (result for result in transcript.results if result.url)
    # After a review's scraps, a page is shown whole, so that no line comes without its neighbours.
    return tuple((result.url, "" if result.shows_changes else result.text) for result in results)


def _passages_by_url(pages: Pages) -> dict[str, list[Passage]]:
    return dict(zip(pages, passages_of(pages.values()), strict=True))


def _unshown(passages: Mapping[str, list[Passage]], shown: _Shown) -> dict[str, list[Passage]]:
    """Return each page's passages that are in none of the texts shown for that page."""
    unshown = {}
    for url, its_passages in passages.items():
        seen = "\n".join(text for asked, text in shown if asked == url)
        unshown[url] = [passage for passage in its_passages if passage.text.strip() not in seen]
    return unshown


def _cut_sizes(passages: Mapping[str, list[Passage]], shown: _Shown) -> dict[str, int]:
    """Return how many characters were not shown, for each page that has any."""
    unshown = _unshown(passages, shown)
    return {url: sum(len(p.text) for p in rest) for url, rest in unshown.items() if rest}
