"""python -m tests.chaos [--domains N] [--faults N] [--seed N]"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.chaos.trial import run_trial

parser = argparse.ArgumentParser(prog="make chaos")
parser.add_argument("--domains", type=int, default=5000)
parser.add_argument("--faults", type=int, default=24)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--no-control", action="store_true", help="skip the run with no fault")
arguments = parser.parse_args()

passed = True
for faults in (arguments.faults,) if arguments.no_control else (arguments.faults, 0):
    print(f"\n{arguments.domains:,} domains, {faults} faults, seed {arguments.seed}", flush=True)
    with tempfile.TemporaryDirectory(prefix="leadfleet-chaos-") as folder:
        checks = run_trial(Path(folder), arguments.domains, faults, arguments.seed, timed=True)
    for check in checks:
        print(f"{'ok  ' if check.passed else 'FAIL'} {check.says}")
        passed &= check.passed
sys.exit(not passed)
