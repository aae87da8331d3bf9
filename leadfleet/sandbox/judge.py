"""How the stand-in answers: keyword rules over the page text that it was sent. It is no model."""

import re
from typing import Any, NamedTuple

from leadfleet.sandbox.strictness import Json, blocks


class _Rule(NamedTuple):
    asks: str  # matches the criterion's question
    yes: str
    yes_why: str
    no: str = "(?!)"
    no_why: str = ""


_RULES = (
    _Rule(
        r"software as a service|saas",
        r"\b(software|platform|saas|api|plattform)\b.*\b(teams?|business(es)?|companies|firms"
        r"|clinics|enterprises?|developers|unternehmen)\b",
        "It sells software to businesses.",
        r"\b(agency|consultancy|law firm|charity|bakery|restaurant|plumbers?|free shipping"
        r"|online shop|for families|handmade)\b",
        "It does not sell software to businesses.",
    ),
    _Rule(
        r"sign up|trial",
        r"(?<!no )\b(free trial|start free|sign up|create (your|an|a free) account"
        r"|kostenlos testen)\b(?!.*newsletter)",
        "Customers can start on their own.",
    ),
    _Rule(r"prices|pricing", r"[$€£] ?\d|\d ?€", "Prices are published."),
    _Rule(r"agency|consultancy", r"\b(agency|consultancy)\b", "It calls itself one."),
)
_WORTH_A_LOOK = re.compile(
    r"^- (?:what we do|how it works|product)\b.*: (https?://\S+)$", re.IGNORECASE | re.MULTILINE
)
_COMMON = frozenset({"company", "does", "site", "their", "with", "that", "have", "from", "offer"})


class _Page(NamedTuple):
    url: str
    lines: list[str]


def answer(request: Json) -> tuple[str, Json]:
    """The tool to call, and its input."""
    sent = [block for message in request["messages"] for block in blocks(message)]
    shown = [b["content"] for b in sent if b["type"] == "tool_result" and not b.get("is_error")]
    pages = [_page(text) for text in shown]
    system = "".join(block["text"] for block in request["system"])
    criteria = re.findall(r"^- (\w+) \([\w -]+\): (.*)$", system, re.MULTILINE)
    verdicts = [_verdict(name, question, pages) for name, question in criteria]

    asked = {block["input"].get("url") for block in sent if block["type"] == "tool_use"}
    unread = [url for url in _WORTH_A_LOOK.findall("\n".join(shown)) if url not in asked]
    may_go_on = "last turn" not in sent[-1].get("text", "")
    if unread and may_go_on and any(verdict["verdict"] == "unknown" for verdict in verdicts):
        return "fetch_page", {"url": unread[0]}

    home = shown[0] if shown else ""
    title = re.search(r"^Title: (.+?)(?: [|–-] .*)?$", home, re.MULTILINE)
    description = re.search(r"^Description: (.+)$", home, re.MULTILINE)
    found = {verdict["verdict"] for verdict in verdicts}
    action = "Skip it." if "not_met" in found else "Look at the site yourself."
    return "write_note", {
        "company": title[1] if title else "",
        "criteria": verdicts,
        "summary": description[1]
        if description
        else "The site does not say what the company does.",
        "next_action": "Reach out." if found == {"met"} else action,
    }


def _page(text: str) -> _Page:
    first, *rest = text.split("\n")
    lines = (
        re.sub(r"^(Title|Description|Data): |^- (?=.*: http)|: https?://\S+$", "", x) for x in rest
    )
    return _Page(first.removeprefix("URL: "), list(lines))


def _verdict(name: str, question: str, pages: list[_Page]) -> dict[str, Any]:
    asked = question.partition("?")[0]
    rule = next((r for r in _RULES if re.search(r.asks, asked, re.IGNORECASE)), None)
    if rule is None:
        words = set(re.findall(r"\w{4,}|\b[A-Z]{3}\b", asked)) - _COMMON - {"Does"}
        rule = _Rule(
            "", "|".join(rf"\b{word}" for word in sorted(words)) or "(?!)", "The site says so."
        )

    for verdict, pattern, why in (
        ("not_met", rule.no, rule.no_why),
        ("met", rule.yes, rule.yes_why),
    ):
        search = re.compile(pattern, re.IGNORECASE).search
        for page in pages:
            if quote := next((line for line in page.lines if search(line)), None):
                return {"id": name, "verdict": verdict, "why": why, "quote": quote, "url": page.url}
    verdict = "not_met" if "answer not_met with an empty quote" in question else "unknown"
    return {"id": name, "verdict": verdict, "why": "No sign of it.", "quote": "", "url": ""}
