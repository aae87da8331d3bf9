"""Sites on loopback, judged by whatever API the settings name, in a ledger of their own."""

import tempfile
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runs import submitting
from leadfleet.app.runtime.context import open_app
from leadfleet.config.icp import Icp
from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.errors import Fault
from leadfleet.ledger.jobs import audit
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Turn
from leadfleet.records.money import Micros, to_dollars
from leadfleet.sandbox.web import MadeUpSite, Web


class Judged(NamedTuple):
    entries: dict[str, Entry]
    turns: list[Turn]
    spent: Micros

    def usage(self) -> str:
        models = ", ".join(sorted({turn.model for turn in self.turns}))
        tokens_in = sum(turn.usage.all_input_tokens for turn in self.turns)
        cached = sum(turn.usage.cache_read_tokens for turn in self.turns)
        tokens_out = sum(turn.usage.output_tokens for turn in self.turns)
        per_thousand = self.spent / len(self.entries) / 1000
        return (
            f"{len(self.turns):,} calls to {models or 'no model'} for {len(self.entries):,} sites; "
            f"{tokens_in:,} tokens in ({cached:,} cached), {tokens_out:,} out; "
            f"${to_dollars(self.spent):.4f}, or ${per_thousand:.2f} per 1,000"
        )


def judge_all(
    settings: Settings,
    sites: Mapping[str, MadeUpSite],
    icp: Path | Icp,
    budget: Decimal,
    *,
    batch: bool,
) -> Judged:
    hosts = {host: site for name, site in sites.items() for host in (f"www.{name}", name)}
    with tempfile.TemporaryDirectory(prefix="leadfleet-") as home, Web(hosts) as web:
        own = {
            "home": home,
            "redis_url": None,
            "webhook_url": None,
            "proxy": web.url,
            "ca_bundle": web.write_ca_bundle(Path(home) / "ca.pem"),
            "host_gap_s": 0,
            "retry_delay_s": 1,
        }
        with open_app(Settings.model_validate(dict(settings) | own)) as app:
            asked = Submission(list(sites), icp, budget=budget, batch=batch)
            work = submitting.submit(app, asked).work
            if (status := work.wait()).pause:
                raise Fault(f"{status}. {status.why_paused}")
            entries = {e.domain: e for e in work.run.entries(work.run.domains(), notes=True)}
            events = [event for domain in entries for event in audit.journal(work.run, domain)]
    return Judged(entries, [e for e in events if isinstance(e, Turn) and e.model], status.spent)
