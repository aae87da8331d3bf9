"""Tells from what a site's pages load which tools it uses."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.questions import Question
from leadfleet.config.tools import Tool
from leadfleet.records.codes import FoundBy, Reason, Verdict
from leadfleet.records.note import Answer, Evidence, FieldValue
from leadfleet.records.page import Load, Page, Via
from leadfleet.worker.fetch.scope import is_on, is_within
from leadfleet.worker.page.detect import board_links, technology
from leadfleet.worker.page.detect.obstacles import is_placeholder

_PROOFS = {
    Via.CODE: "the page loads it",
    Via.IMAGE: "the page loads it",
    Via.SNIPPET: "the page has its script",
    Via.HEADER: "the server says so",
    Via.GENERATOR: "the page was made with it",
}
_ADDRESS = re.compile(r"https?://[^\s;,]+")
_WEAK_SIGNS = {Via.CODE: "loads", Via.IMAGE: "shows the image", Via.HINT: "may load from"}


class Sighting(NamedTuple):
    """Says which load on which page proves a tool."""

    tool: Tool
    load: Load
    page: Page


class ToolsUsed:
    """Answers questions about tools from one reading of a site."""

    def __init__(
        self, domain: str, pages: Mapping[str, Page], redirects: Iterable[str] = ()
    ) -> None:
        """Take the pages, home page first, and the addresses that other pages redirected to."""
        self._domain = domain
        self._home = next(iter(pages.values()))
        self._pages = [page for url, page in pages.items() if is_on(url, domain)]
        self._redirects = [url for url in redirects if url]
        links = [link.url for page in self._pages for link in page.links]
        links += _ADDRESS.findall(
            " ".join(fact for page in self._pages for fact in page.structured)
        )
        self._links = [
            url for url in dict.fromkeys([*self._redirects, *links]) if self._is_away(url)
        ]
        self._loads = list(self._all_loads())

    def answer(self, question: Question, unread: Sequence[str] = ()) -> Answer:
        """Answer from the pages. Any sentence in `unread` says why silence is not a no."""
        if isinstance(question, FieldSpec):
            return self._list_all(question)
        tools = question.tools
        for load, page in self._loads:
            for tool in tools:
                if technology.shows(load, tool, self._domain):
                    why = f"It uses {tool.name}: {_PROOFS[load.via]}."
                    proof = {"verdict": Verdict.MET, "quote": load.text, "url": page.url}
                    return Evidence(id=question.id, source=FoundBy.TECHNOLOGY, why=why, **proof)
        return self._not_found(question, unread)

    def _not_found(self, criterion: Criterion, unread: Sequence[str]) -> Evidence:
        names = " or ".join(criterion.uses)
        silence_counts = criterion.if_absent == "not_met"
        where = " or ".join(dict.fromkeys(page.url for page in self._pages))
        why, verdict = f"No sign of {names} on {where}", Verdict.UNKNOWN
        if sign := next(self._weak_signs(criterion.tools), None):
            why = f"No proof of {names}, but the site {sign}"
        elif silence_counts and (gaps := [*self._gaps(), *unread]):
            why = f"{why}, but {gaps[0].removesuffix('.')}."
        elif silence_counts:
            verdict = Verdict.NOT_MET
        is_in_doubt = silence_counts and verdict is Verdict.UNKNOWN
        return Evidence(
            id=criterion.id,
            source=FoundBy.TECHNOLOGY,
            verdict=verdict,
            why=why,
            url=self._home.url if verdict is Verdict.NOT_MET else "",
            doubt=Reason.PARTIAL if is_in_doubt else None,
            doubt_is_slight=is_in_doubt,
        )

    def _weak_signs(self, tools: Sequence[Tool]) -> Iterator[str]:
        """Describe each address at one of the tools' vendors that the site links to or uses."""
        signs = [("links to", url) for url in self._links if not technology.is_marketing(url)]
        for load, _ in self._loads:
            is_another_tool = any(technology.tools_in(load, self._domain))
            if load.via in _WEAK_SIGNS and self._is_away(load.text) and not is_another_tool:
                signs.append((_WEAK_SIGNS[load.via], load.text))
        for verb, url in signs:
            if any(technology.hints_at(url, tool) for tool in tools):
                yield f"{verb} {url[:200]}"

    def _is_away(self, url: str) -> bool:
        return not is_within(technology.host_and_path(url)[0], self._domain)

    def _gaps(self) -> Iterator[str]:
        """Yield each reason why a tool could be in use and yet not be seen."""
        for load, _ in self._loads:
            # A hint of a tag manager is doubt enough, so it is taken as loaded.
            loaded = Load(Via.CODE, load.text) if load.via is Via.HINT else load
            tools = technology.tools_in(loaded, self._domain)
            yield from (f"{tool.name} may load it" for tool in tools if tool.is_a_tag_manager)
        if is_placeholder(self._home):
            yield "the site is only a placeholder"
        if self._home.cut or self._home.main_gap:
            yield f"{self._home.url} was not read whole"

    def _list_all(self, field: FieldSpec) -> FieldValue:
        known = sorted(self.found(), key=lambda seen: seen.tool.name.casefold())
        return FieldValue(
            id=field.id,
            source=FoundBy.TECHNOLOGY,
            value=", ".join(seen.tool.name for seen in known) or None,
            quote="; ".join(seen.load.text[:100] for seen in known),
            url=self._home.url if known else "",
        )

    def found(self) -> list[Sighting]:
        """Return each known tool that is proven, with the first page that shows it."""
        first: dict[str, Sighting] = {}
        for load, page in self._loads:
            for tool in technology.tools_in(load, self._domain):
                first.setdefault(tool.name, Sighting(tool, load, page))
        return list(first.values())

    def _all_loads(self) -> Iterator[tuple[Load, Page]]:
        for page in self._pages:
            yield from ((load, page) for load in page.loads or ())
        # Most companies link to their job board, and few embed it.
        own = [
            board.url
            for board in board_links.own_boards(self._domain, self._pages, self._redirects)
        ]
        own += (url for url in self._links if board_links.has_own_name(self._domain, url))
        yield from ((Load(Via.CODE, url), self._home) for url in own)
