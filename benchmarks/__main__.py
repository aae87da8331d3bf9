"""Prints the figures for docs/performance.md. Each section can be run alone."""

import argparse
import os
import sys
import time
import traceback
from contextlib import closing
from pathlib import Path

from benchmarks.sections import SECTIONS, Bench

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("sections", nargs="*", help=f"some of: {', '.join(SECTIONS)}; by default all")
parser.add_argument("--data", type=Path, help="a folder of saved real sites, to measure on")
parser.add_argument("--crawl4ai", type=Path, help="a Python that has it, to compare on --data")
parser.add_argument("--scale", type=int, default=100_000, help="the companies in the long run")
arguments = parser.parse_args()
if unknown := set(arguments.sections) - SECTIONS.keys():
    parser.error(f"there is no section {', '.join(sorted(unknown))}")
if arguments.scale < 1000:
    parser.error("--scale must be at least 1000")

print(f"{os.cpu_count()} cores, {'saved real' if arguments.data else 'generated'} sites")
failed = []
with closing(Bench(arguments.data, arguments.crawl4ai, arguments.scale)) as bench:
    for name, section in SECTIONS.items():
        if arguments.sections and name not in arguments.sections:
            continue
        started = time.monotonic()
        try:
            section(bench)
        except Exception:
            traceback.print_exc()
            failed.append(name)
        print(f"\nThe section `{name}` took {time.monotonic() - started:.0f} s.", flush=True)
sys.exit(f"These sections failed: {', '.join(failed)}." if failed else 0)
