"""The demo's made-up sites against the API that is set. It spends a few cents, and at most 50."""

import argparse
import sys
from decimal import Decimal

from benchmarks.real_model import judge_all
from leadfleet.config.icp_file import example
from leadfleet.config.settings import Settings, load_settings
from leadfleet.errors import Fault
from leadfleet.records.codes import NEEDS_REVIEW, Reason, Segment
from leadfleet.sandbox.demo_companies import sample_sites

# Those whose pages leave no room for doubt.
EXPECTED = {
    "ledgerloop.example": Segment.FIT,
    "shiftnest.example": Segment.FIT,
    "tracewell.example": Segment.FIT,
    "brightbanner.example": Segment.NOT_FIT,
    "crumbhouse.example": Segment.NOT_FIT,
}
_OUR_FAULTS = {Reason.MODEL_ERROR, Reason.CRASHED, *NEEDS_REVIEW} - {
    Reason.PARTIAL,
    Reason.UNVERIFIED,
}


def problems(settings: Settings, *, batch: bool) -> list[str]:
    judged = judge_all(settings, sample_sites(), example(), Decimal("0.50"), batch=batch)
    print(judged.usage())
    return [
        f"{domain} is {entry.segment or entry.status} ({entry.reason}). {entry.detail}"
        for domain, entry in sorted(judged.entries.items())
        if entry.reason in _OUR_FAULTS or entry.segment is not EXPECTED.get(domain, entry.segment)
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make test-live", description=__doc__)
    parser.add_argument("--batch", action="store_true", help="this may take an hour or more")
    try:
        found = problems(load_settings(), batch=parser.parse_args().batch)
    except Fault as fault:
        sys.exit(f"Error: {fault}")
    print(*found or ["Every call was accepted, and the clear cases came out right."], sep="\n")
    sys.exit(bool(found))
