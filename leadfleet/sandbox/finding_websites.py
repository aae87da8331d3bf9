"""Plays the model in a look-up: it suggests websites, and has a web search made."""

import json
from dataclasses import dataclass, field

from leadfleet.domains.company_names import name_key
from leadfleet.sandbox.messages import Say, call
from leadfleet.sandbox.strictness import Json, blocks

_RESULT_CHARS = 37_500  # about the 15,000 tokens that one search has been reported to bring


@dataclass
class WebsiteKnowledge:
    """Holds what the stand-in can say of companies, by their names as a request gives them."""

    suggestions: dict[str, list[str]] = field(default_factory=dict)  # domains
    search_results: dict[str, list[str]] = field(default_factory=dict)  # URLs

    def answer(self, request: Json) -> Say | None:
        """Return the turn for a look-up's request, or None for any other request."""
        tools = {tool.get("name") for tool in request.get("tools", ())}
        if not tools & {"suggest_websites", "web_search"}:
            return None
        companies = json.loads(blocks(request["messages"][0])[0]["text"])
        if "web_search" in tools:
            name = companies[0]["name"]
            return searched(name, self.search_results.get(name, []))
        items = [
            {"number": company["number"], "domains": self._domains_of(company["name"])}
            for company in companies
        ]
        return call("suggest_websites", companies=items)

    def _domains_of(self, name: str) -> list[str]:
        """Return what it was told of the name or, as for the demo's companies, NAME.example."""
        return self.suggestions.get(name, [f"{name_key(name)}.example"])


def searched(query: str, urls: list[str], *, error_code: str = "") -> Say:
    """Return a turn with one search. As from the API, its results' text cannot be read."""
    sealed = "x" * (_RESULT_CHARS // max(len(urls), 1))
    content: object = [
        {"type": "web_search_result", "url": url, "title": url, "encrypted_content": sealed}
        for url in urls
    ]
    if error_code:
        content = {"type": "web_search_tool_result_error", "error_code": error_code}
    result = {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": content}
    return Say(text="done", server_blocks=(_search_call(query), result))


def paused_before_searching(query: str) -> Say:
    """Return a turn that the API has paused, and that must be sent back as it is."""
    return Say(server_blocks=(_search_call(query),), stop_reason="pause_turn")


def _search_call(query: str) -> Json:
    call_id, arguments = "srvtoolu_1", {"query": query}
    return {"type": "server_tool_use", "id": call_id, "name": "web_search", "input": arguments}
