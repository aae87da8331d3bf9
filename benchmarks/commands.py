"""How quickly the commands answer, on long and wide lists."""

import os
import tempfile
import time
from pathlib import Path

from benchmarks import sites
from benchmarks.long_list import median_s
from benchmarks.trials import MB, Load, write_list
from leadfleet.config.icp_file import example_text
from tests.shell import Shell

COLUMNS = 30
# Every row has an ID of its own, and the words have 5,000 values.
_RULES = """
[[criteria]]
id = "size"
column = "ID"
min = 500

[[criteria]]
id = "country"
kind = "disqualifier"
column = "Field 3"
one_of = ["US", "UK"]
"""


def help_s() -> float:
    """The median time of `--help`."""
    with tempfile.TemporaryDirectory() as folder, Shell(Path(folder), {}) as shell:
        return median_s(lambda: shell("--help"), times=5)


def first_fetch_s(rows: int, *, with_rules: bool = False) -> float:
    """From giving `run`, with no Redis running, to its first request to a site."""
    load, taken = Load(sites.small(), rows, slots=0), []
    for _ in range(3):
        with load.staged(shared_redis=False) as (world, shell, _):
            leads = write_list(shell.folder / "leads.csv", load.names(), COLUMNS)
            if with_rules:
                (shell.folder / "icp.toml").write_text(example_text() + _RULES)
            started, run = time.monotonic(), shell.start("run", leads)
            while not world.web.visits:
                assert run.poll() is None, run.output
                time.sleep(0.01)
            taken.append(world.web.visits[0].at - started)
            run.terminate()
            run.wait()
    return sorted(taken)[1]


def enqueue_mb(rows: int) -> tuple[float, float]:
    """The peak memory of `enqueue`, and the size of its list."""
    with Load(sites.small(), 0, slots=0).staged() as (_, shell, _):
        names = (f"firm{n}.bench.example" for n in range(rows))
        producer = shell.start("enqueue", write_list(shell.folder / "leads.csv", names, COLUMNS))
        peak_kb = 0
        while producer.poll() is None:
            status = Path(f"/proc/{producer.pid}/status").read_text().partition("VmHWM:")[2]
            peak_kb = int(status.split()[0]) if status else peak_kb
            time.sleep(0.05)
        assert producer.returncode == os.EX_OK, producer.output
        return peak_kb * 1024 / MB, (shell.folder / "leads.csv").stat().st_size / MB
