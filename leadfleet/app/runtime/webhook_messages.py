"""Writes the body of a webhook's event: data for programs, and a text for chat tools."""

import html
import json
from datetime import datetime
from typing import Any

from leadfleet.ledger.runs import doubts
from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.runs.news import unpack_items
from leadfleet.ledger.runs.watches import last_refresh
from leadfleet.ledger.runs.webhook_events import RunEvent
from leadfleet.ledger.store import Store
from leadfleet.records.codes import Segment
from leadfleet.records.money import usd
from leadfleet.records.status import RunStatus
from leadfleet.results.digest import ChangedAnswer, CompanyNews, digest_of

_NAMED_IN_TEXT = 20
_MOST_CHANGES = 200
_ANSWERS_IN_TEXT = 3  # for one company
_QUOTE_CHARS = 120


def body_of(event: RunEvent, store: Store) -> bytes:
    """Return an event's JSON body. Its news is read now, so a forgotten company is not in it."""
    news = digest_of(unpack_items(store, event.news), until=event.at)
    changes = [company.as_json() for company in news[:_MOST_CHANGES]]
    data: dict[str, Any] = {"changes": changes, "change_count": len(news)}
    status = event.status
    if status is None:
        kind, lines = "changes.found", _news_lines(news) or ["No change is left to report."]
        lines += _warnings(news)
    else:
        kind = f"run.{status.state}"
        unconfirmed = _unconfirmed_fits(event, store)
        event = event._replace(
            new_fits=[domain for domain in event.new_fits if domain not in unconfirmed],
            new_fit_count=event.new_fit_count - len(unconfirmed),
        )
        data = _run_data(event, status) | {"unconfirmed_fits": sorted(unconfirmed)} | data
        wanted = (company for company in news if company.override is not Segment.NOT_FIT)
        others = [company for company in wanted if company.domain not in event.new_fits]
        doubt = f" Fits whose website is unconfirmed: {len(unconfirmed):,}." if unconfirmed else ""
        lines = [_sentence(status) + _new_fits(event) + doubt, *_news_lines(others)]
    return message(kind, event.at, "\n".join(lines), data)


def message(kind: str, at: datetime, text: str, data: dict[str, Any]) -> bytes:
    """Return the JSON body that every kind of event has."""
    text = _escape_for_slack(text)
    payload = {"type": kind, "timestamp": at.isoformat(), "text": text, "data": data}
    return json.dumps(payload, default=str).encode()  # a row may have a date


def _unconfirmed_fits(event: RunEvent, store: Store) -> set[str]:
    """Return those of the event's new fits that may be the wrong website for their rows."""
    run = run_with_id(store, event.run_keys[0].rpartition(":")[2])
    if run is None:
        return set()
    run = run.at()
    return doubts.unconfirmed(run, run.entries(event.new_fits))


def _run_data(event: RunEvent, status: RunStatus) -> dict[str, Any]:
    data = status.as_json()
    for transient_key in ("workers", "waiting_for", "in_batches", "reserved_for_batches_usd"):
        del data[transient_key]
    return data | {"new_fits": event.new_fits, "new_fit_count": event.new_fit_count}


def _sentence(status: RunStatus) -> str:
    why = f" ({status.pause})" if status.pause else ""
    counts = ", ".join(f"{status.segments[segment]:,} {segment}" for segment in Segment)
    return (
        f"The run {status.name} is {status.state}{why}: {status.ended:,} of {status.total:,} "
        f"domains; {counts}, {status.failed:,} failed; {usd(status.spent)} spent."
    )


def _new_fits(event: RunEvent) -> str:
    named = event.new_fits[:_NAMED_IN_TEXT]
    if not named:
        return ""
    unnamed = event.new_fit_count - len(named)
    more = f" and {unnamed:,} more" if unnamed else ""
    return f" New fits: {', '.join(named)}{more}."


def _news_lines(news: list[CompanyNews]) -> list[str]:
    if not news:
        return []
    heading = "1 company has news:" if len(news) == 1 else f"{len(news):,} companies have news:"
    lines = [heading, *map(_company_line, news[:_NAMED_IN_TEXT])]
    if len(news) > _NAMED_IN_TEXT:
        lines.append(f"And {len(news) - _NAMED_IN_TEXT:,} more.")
    return lines


def _warnings(news: list[CompanyNews]) -> list[str]:
    """Return the warnings of the refreshes behind the news, as of an old list of customers."""
    runs = {run.id: run for company in news for run in company.runs}
    reports = filter(None, map(last_refresh, runs.values()))
    return list(dict.fromkeys(warning for report in reports for warning in report.warnings))


def _company_line(news: CompanyNews) -> str:
    segment = news.segment if news.before is news.segment else f"now {news.segment}"
    if news.override:
        segment = f"decided as {news.override}"
    if news.is_unconfirmed:
        segment = f"{segment}, website unconfirmed"
    answers = " ".join(map(_answer_text, news.answers[:_ANSWERS_IN_TEXT]))
    return f"- {news.domain} ({segment}, {news.icp}). {answers or news.summary}".rstrip()


def _answer_text(answer: ChangedAnswer) -> str:
    old, new = (side.stated_text for side in (answer.old, answer.new))
    quote = f' "{answer.new.quote[:_QUOTE_CHARS]}"' if answer.new.quote else ""
    label = answer.question.wording
    separator = "" if label.endswith("?") else ":"
    return f"{label}{separator} {new}, was {old}.{quote}"


def _escape_for_slack(text: str) -> str:
    """Escape text for Slack, where <!channel> pings everyone and <url|words> hides a link."""
    return html.escape(text, quote=False)
