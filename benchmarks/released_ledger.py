"""Does what `ledgers.py` does, in the ledger of commit a57fd3f. Only that code can run it.

python released_ledger.py SIZE ORIGINALS, in a folder whose run `leads` has judged the first
ORIGINALS domains of leads.csv.
"""

import random
import sys
from pathlib import Path

from copies import OVERRIDDEN, QUOTE, WHY, company_name, seeded_verdicts
from leadfleet.ledger.notes import Held, Update
from leadfleet.ledger.options import Budget, Listing
from leadfleet.ledger.rows import StoredList
from leadfleet.ledger.run import Run
from leadfleet.records.batches import batched
from leadfleet.records.outcome import Segment, Verdict

from leadfleet.config.settings import load_settings
from leadfleet.ledger import decisions, health, intake, notes
from leadfleet.lists.lead_list import read_list
from leadfleet.local.redis_server import open_store
from leadfleet.records.base import now
from leadfleet.records.note import Note
from leadfleet.records.override import Override


def fill(run: Run, size: int, originals: int) -> None:
    dice = random.Random(1)
    leads = read_list(Path("leads.csv"))
    domains = list(leads.domains)
    rows = StoredList(run.store, run.key, leads.digest())
    rows.write(leads.header, leads.chunks)
    rows.write_domain_index(leads.domains)
    intake.open_run(run, run.version(), rows, run.options(), Budget(run.budget()), Listing.LATEST)

    judged = [e for e in run.entries(domains[:originals], notes=True) if e.note and e.note.verdicts]
    icp, copies = run.version().icp, domains[originals:]
    prefixes = (f"{run.key}:{run.version_id}:journal:", f"{run.key}:pages:")
    for batch in batched(copies):
        chosen = {domain: dice.choice(judged) for domain in batch}
        made = (varied(original.note, domain, dice) for domain, original in chosen.items())
        notes.put(run, icp, [Update(Held(n.domain), n, is_a_verdict=True, task=None) for n in made])
        for key in prefixes:
            run.store.commands([("COPY", key + e.domain, key + d) for d, e in chosen.items()])
        intake.admit(run, rows.digest, 0, batch, "")
    intake.seal(run, rows.digest)
    decided = Override(segment=Segment.FIT, icp_version="", at=now())
    decisions.keep(run, dict.fromkeys(dice.sample(copies, int(len(copies) * OVERRIDDEN)), decided))
    assert run.status().done == size
    health.rewrite_file(run.store)


def varied(note: Note, domain: str, dice: random.Random) -> Note:
    shown = {"quote": QUOTE, "why": WHY, "url": f"https://{domain}/"}
    evidence = [
        item.model_copy(update=shown | {"verdict": Verdict(verdict)})
        for item, verdict in zip(note.evidence, seeded_verdicts(dice), strict=False)
    ]
    musts = {item.verdict for item in evidence[:3]}
    segment = Segment.FIT if musts == {Verdict.MET} else Segment.UNKNOWN
    changes = {
        "domain": domain,
        "company": company_name(dice),
        "segment": Segment.NOT_FIT if Verdict.NOT_MET in musts else segment,
        "evidence": tuple(evidence),
    }
    return note.model_copy(update=changes)


if __name__ == "__main__":
    with open_store(load_settings()) as store:
        fill(Run(store, "leads").at(), *map(int, sys.argv[1:]))
