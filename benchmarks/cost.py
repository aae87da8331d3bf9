"""What 1,000 whole sites cost by the stand-in's token counts, and where the tokens go.

python -m benchmarks.cost DATA_FOLDER
"""

import sys
from decimal import Decimal
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.real_model import Judged, judge_all
from benchmarks.saved import rows_of
from benchmarks.whole_sites import FOLDERS, WebRoot, web_root
from leadfleet.config.icp_file import example, load_icp
from leadfleet.config.price_lookup import list_price
from leadfleet.config.settings import Settings
from leadfleet.records.journal import Usage
from leadfleet.sandbox.messages import THINKING_TOKENS
from leadfleet.sandbox.standin import KEY, StandIn


def per_thousand(judged: Judged, model: str, *, batch: bool, cached: bool = True) -> float:
    """In a long list the prompt is read from the cache every time or, at the worst, never."""

    def steady(usage: Usage) -> Usage:
        prompt = usage.cache_read_tokens + usage.cache_write_tokens
        split = {"cache_read_tokens": prompt * cached, "cache_write_tokens": prompt * (not cached)}
        return usage.model_copy(update=split | {"in_batch": batch})

    price = list_price(model)
    return sum(price.of(steady(turn.usage)) for turn in judged.turns) / len(judged.entries) / 1000


def _sites_in(folder: Path) -> dict[str, WebRoot]:
    roots = (web_root(folder, row) for row in rows_of(folder / "sites.csv"))
    return {root.name: root for root in roots}


def print_table(data: Path) -> None:
    software, industry, local = (data / name for name in FOLDERS)
    columns = {
        "The default ICP": (software, example()),
        "Nine criteria": (software, load_icp(software / "icp.toml")),
        "Industry, eight": (industry, load_icp(industry / "icp.toml")),
        "Local, eight": (local, load_icp(local / "icp.toml")),
    }
    with StandIn() as api:
        settings = Settings.model_validate(
            {"anthropic_api_key": KEY, "anthropic_base_url": api.url}
        )
        runs = [
            judge_all(settings, _sites_in(folder), icp, Decimal(10), batch=True)
            for folder, icp in columns.values()
        ]

    def row(name: str, figure, form: str = ",.0f", unit: str = "") -> None:
        print(f"| {name} | {' | '.join(f'{unit}{figure(run):{form}}' for run in runs)} |")

    def tokens(count):
        return lambda run: fmean(count(turn.usage) for turn in run.turns)

    print(f"| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    row("Calls a site", lambda run: len(run.turns) / len(run.entries), ".2f")
    row(
        "Pages a site",
        lambda run: fmean(e.note.pages_fetched for e in run.entries.values() if e.note),
        ".1f",
    )
    row("Tokens a call: pages", tokens(lambda u: u.input_tokens))
    row("the prompt, cached", tokens(lambda u: u.cache_read_tokens + u.cache_write_tokens))
    row("thinking", tokens(lambda _: THINKING_TOKENS))
    row("the note", tokens(lambda u: u.output_tokens - THINKING_TOKENS))
    for name, model, batch, cached in (
        ("claude-haiku-5-5", "claude-haiku-5-5", False, True),
        ("with `--batch`", "claude-haiku-5-5", True, True),
        ("with `--batch`, if the cache is never hit", "claude-haiku-5-5", True, False),
        ("claude-sonnet-5-6", "claude-sonnet-5-6", False, True),
    ):
        row(name, partial(per_thousand, model=model, batch=batch, cached=cached), ".2f", "$")


if __name__ == "__main__":
    print_table(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
