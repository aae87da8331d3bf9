"""Chooses the stand-in's answers by keyword rules over the page text. No model is involved."""

import json
import re
from typing import NamedTuple

from leadfleet.sandbox import judge_contacts
from leadfleet.sandbox.strictness import Json, blocks

_NEVER = "(?!)"  # a pattern that matches nothing


class _Rule(NamedTuple):
    """Answers one kind of criterion from patterns that are searched for in the pages."""

    question_pattern: str
    met_pattern: str
    met_reason: str
    not_met_pattern: str = _NEVER
    not_met_reason: str = ""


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
    _Rule(
        r"hiring.*\b(sales|sdrs?)\b",
        r"\b((sales|business) development|[SB]DR|account executive)\b",
        "It has an opening in sales.",
    ),
    _Rule(r"soc ?2", r"\bSOC ?2\b", "It says that it has a SOC 2 report."),
    _Rule(r"\d employees", r"\bteam of \d+|\d (employees|people)\b", "It gives its size."),
    _Rule(r"prices|pricing", r"[$€£] ?\d|\d ?€", "Prices are published."),
    _Rule(r"agency|consultancy", r"\b(agency|consultancy|done-for-you)\b", "It works as one."),
)
_PROMISING_LINK = re.compile(
    r"^- (?:what we do|how it works|product)\b.*: (https?://\S+)$", re.IGNORECASE | re.MULTILINE
)
_CLOSURE = r"\b(closed our doors|ceased trading|closed for good)\b"
_QUOTE_WORDS = 12
_NEGATION = r"^(but |and )?(no|not|never) "
_STOP_WORDS = frozenset(
    {"company", "does", "site", "their", "with", "that", "have", "from", "offer"}
)


class _Page(NamedTuple):
    url: str
    lines: list[str]


def answer(request: Json) -> tuple[str, Json]:
    """Return the name of the tool to call in reply to a Messages request, and its input."""
    sent = [block for message in request["messages"] for block in blocks(message)]
    if request["tools"][0]["name"] == "write_icp":
        return "write_icp", _draft_icp(sent[0]["text"])

    results = [block for block in sent if block["type"] == "tool_result"]
    page_texts = [block["content"] for block in results if not block.get("is_error")]
    pages = [_parse_page(text) for text in page_texts]
    system = "".join(block["text"] for block in blocks({"content": request["system"]}))
    if request["tools"][-1]["name"] == "write_opener":
        return "write_opener", judge_contacts.opener(system, page_texts[0])
    criteria = re.findall(r"^- (\w+) \((?:must|disq|nice)[\w -]+\): (.*)$", system, re.MULTILINE)
    verdicts = [_verdict(name, question, pages) for name, question in criteria]
    if closure := _first_match(_CLOSURE, pages):
        verdicts = [_after_closing(verdict, system, closure) for verdict in verdicts]

    unread = _unread_links(sent, page_texts)
    is_last_turn = "last turn" in sent[-1].get("text", "")
    has_unknown = any(verdict["verdict"] == "unknown" for verdict in verdicts)
    if unread and has_unknown and not is_last_turn:
        return "fetch_page", {"url": unread[0]}

    home_text = page_texts[0] if page_texts else ""
    note = _note(system, home_text, pages, verdicts)
    wanted = request["tools"][-1]["input_schema"]["properties"]
    if "company" not in wanted:  # it has seen only what has changed
        note["summary"] = "It has closed." if closure else ""
    return "write_note", {key: value for key, value in note.items() if key in wanted}


def _after_closing(verdict: Json, system: str, closure: re.Match[str]) -> Json:
    """Return the verdict on a company that says it has closed, which meets no must-have."""
    if f"- {verdict['id']} (must-have)" not in system:
        return verdict
    return {**verdict, "verdict": "not_met", "why": "It has closed.", "quote": _quote(closure)}


def _unread_links(sent: list[Json], page_texts: list[str]) -> list[str]:
    fetched = {block["input"].get("url") for block in sent if block["type"] == "tool_use"}
    links = _PROMISING_LINK.findall("\n".join(page_texts))
    return [url for url in links if url not in fetched]


def _note(system: str, home_text: str, pages: list[_Page], verdicts: list[Json]) -> Json:
    title = re.search(r"^Title: (.+?)(?: [|–-] .*)?$", home_text, re.MULTILINE)
    description = re.search(r"^Description: (.+)$", home_text, re.MULTILINE)
    fields = re.findall(r"^- (\w+) \((text|number|choice)\): (.*)$", system, re.MULTILINE)

    note: Json = {"company": title[1] if title else "", "criteria": verdicts}
    if fields:
        note["fields"] = [_field(name, kind, question, pages) for name, kind, question in fields]
    lines = [page.lines for page in pages]
    note["people"] = judge_contacts.people(system, lines)
    note["summary"] = (
        description[1] if description else "The site does not say what the company does."
    )
    note["next_action"] = _next_action(system, verdicts)
    return note


def _next_action(system: str, verdicts: list[Json]) -> str:
    def verdicts_of(kind: str) -> set[str]:
        return {item["verdict"] for item in verdicts if f"- {item['id']} ({kind})" in system}

    must_haves = verdicts_of("must-have")
    if "not_met" in must_haves or "met" in verdicts_of("disqualifier"):
        return "Skip it."
    if must_haves == {"met"}:
        return "Reach out."
    return "Look at the site yourself."


def _parse_page(text: str) -> _Page:
    """Split a fetched page into its URL and its lines, without their labels and link targets."""
    first, *rest = text.split("\n")
    markup = r"^(Title|Description|Data|Quoted for \w+): |^\[struck out: .*\]$|^- (?=.*: http)|: https?://\S+$"
    return _Page(first.removeprefix("URL: "), [re.sub(markup, "", line) for line in rest])


def _verdict(name: str, question: str, pages: list[_Page]) -> Json:
    rule = _rule_for(question.partition("?")[0])
    for verdict, pattern, why in (
        ("not_met", rule.not_met_pattern, rule.not_met_reason),
        ("met", rule.met_pattern, rule.met_reason),
    ):
        if match := _first_match(pattern, pages):
            return {"id": name, "verdict": verdict, "why": why, "quote": _quote(match)}
    verdict = "not_met" if "answer not_met with an empty quote" in question else "unknown"
    return {"id": name, "verdict": verdict}


def _rule_for(question: str) -> _Rule:
    """Return the first rule that fits the question, or one that looks for its own words."""
    for rule in _RULES:
        if re.search(rule.question_pattern, question, re.IGNORECASE):
            return rule
    words = set(re.findall(r"\w{4,}|\b[A-Z]{3}\b", question)) - _STOP_WORDS - {"Does"}
    any_word = "|".join(rf"\b{word}" for word in sorted(words))
    return _Rule("", any_word or _NEVER, "The site says so.")


def _first_match(pattern: str, pages: list[_Page]) -> re.Match[str] | None:
    search = re.compile(pattern, re.IGNORECASE).search
    for page in pages:
        for line in page.lines:
            if match := search(line):
                return match
    return None


def _quote(found: re.Match[str]) -> str:
    """Return the matching line, cut to the dozen words that the prompt allows."""
    words = found.string.split(" ")
    first = found.string.count(" ", 0, found.start())
    start = max(min(first - 2, len(words) - _QUOTE_WORDS), 0)
    return " ".join(words[start : start + _QUOTE_WORDS])


def _field(name: str, kind: str, question: str, pages: list[_Page]) -> Json:
    """Answer a field: a number is the first price, a choice the first one named, text empty."""
    choices = json.loads(question.partition(" One of: ")[2] or "[]")
    named = "|".join(rf"\b{re.escape(choice)}\b" for choice in choices) or _NEVER
    pattern = r"(?<=[$€£])\d+(\.\d+)?|\d+(?= €)" if kind == "number" else named
    if match := _first_match(pattern, pages):
        return {"id": name, "value": match[0], "quote": match.string}
    return {"id": name, "value": "", "quote": ""}


def _draft_icp(description: str) -> Json:
    """Make a criterion of each clause. A later one that starts with "no" is a disqualifier."""
    clauses = [clause.strip() for clause in re.split(r"[,.;]", description) if clause.strip()]
    criteria = [
        {
            "id": f"clause_{number}",
            "question": f"Does this describe the company: {re.sub(_NEGATION, '', clause)[:200]}?",
            "kind": "disqualifier" if number > 1 and re.search(_NEGATION, clause) else "must",
        }
        for number, clause in enumerate(clauses[:6], 1)
    ]
    return {"name": "Drafted ICP", "context": description, "criteria": criteria, "fields": []}
