"""What a second pass costs, against the first: one more criterion, and weeks of refreshes.

python -m benchmarks.second_pass [DATA_FOLDER]
"""

import sys
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks import sites
from benchmarks.trials import Load
from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World
from tests.ageing import age
from tests.rig import AGENCY, HIRING, SDR, employer
from tests.shell import Shell

_MORE = {
    "soc2": "Is it SOC 2 certified?",
    "api": "Does it offer an API?",
    "customers": "Does it name customers in case studies?",
    "office": "Does it have an office in the United States?",
    "mobile": "Does it have a mobile app?",
}
NINE = (
    example_text()
    + HIRING
    + "".join(
        f'[[criteria]]\nid = "{name}"\nkind = "nice"\nquestion = "{question}"\n'
        for name, question in _MORE.items()
    )
)


class Added(NamedTuple):
    share: float  # of the first run's tokens
    flips: int
    by_others: int  # flips that name another criterion


def one_more_criterion(pages: list[MadeUpSite], domains: int = 1000) -> Added:
    """One site in twenty is an agency, which the new criterion rules out."""
    load = Load(pages, domains, slots=0)
    with load.staged() as (world, shell, _):
        studio = employer(SDR, at_home="We are a done-for-you studio.")
        world.web.sites |= dict.fromkeys(load.names()[::20], studio)
        first = _run(world, shell, load, NINE)
        share = _run(world, shell, load, NINE + AGENCY) / first
        flips = shell.json("diff")["flips"]
    by_others = sum([cause["id"] for cause in flip["causes"]] != ["agency"] for flip in flips)
    return Added(share, len(flips), by_others)


def growth_in_ten_weeks(domains: int = 500) -> float:
    """Of the memory that the ledger's keys take, with pages so small that little else counts."""
    load = Load([_in_week(0)], domains, slots=0)
    with load.staged() as (world, shell, store):

        def used() -> int:
            keys = store.command("KEYS", "lf:*")
            return sum(store.command("MEMORY", "USAGE", key, "SAMPLES", 0) or 0 for key in keys)

        _run(world, shell, load, example_text() + HIRING)
        first = used()
        _start_fleet(shell)
        for week in range(1, 11):
            age(store, None, timedelta(days=7))
            world.web.sites |= dict.fromkeys(load.names(), _in_week(week))
            shell("refresh", "--max-age", 6, timeout=600)
        assert not world.api.calls
        return used() / first - 1


def _in_week(number: int) -> MadeUpSite:
    return employer(at_home=f"Updated on {number + 1} March.")


def _run(world: World, shell: Shell, load: Load, icp: str) -> int:
    """Returns its tokens."""
    (shell.folder / "icp.toml").write_text(icp)
    shell("run", shell.write_list(load.names()), "--budget", 1000, timeout=3600)
    counts = (count for call in world.api.calls for count in call.usage.items())
    tokens = sum(count for name, count in counts if name.endswith("_tokens"))
    world.api.calls.clear()
    world.web.visits.clear()
    return tokens


def _start_fleet(shell: Shell) -> None:
    for _ in range(2):
        shell.start("worker", "--concurrency", 50)


if __name__ == "__main__":
    real = sites.whole(Path(sys.argv[1])) if sys.argv[1:] else sites.generated()
    print(one_more_criterion(real), one_more_criterion([employer()]), sep="\n", flush=True)
    print(f"{growth_in_ten_weeks():.1%}")
