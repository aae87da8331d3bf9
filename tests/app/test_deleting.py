"""What goes and what stays when a run or an ICP is deleted, or a company is forgotten."""

import zlib
from pathlib import Path

import brotli
import pytest

from leadfleet.app.icps.deciding import Reviewer
from leadfleet.config.icp_file import example_text
from leadfleet.config.settings import load_settings
from leadfleet.ledger import codec
from leadfleet.ledger.companies.line_hashes import read_lines
from leadfleet.ledger.fleet import broker
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.jobs.lease import Fenced, claim
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.local.fleet import log_path
from leadfleet.records.journal import Nudge
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.page.line_changes import line_hashes
from tests.rig import ACME, AGENCY, HIRING, acme, decide, employer
from tests.shell import read_csv
from tests.stored import contents

OTHER = "other.example"


def all_text(store):
    """Every key and value in the ledger, with those that are compressed unpacked."""
    parts = []
    for key, _, values in contents(store):
        parts += [key, *values]
        for value in values:
            for unpack in (codec.decompress, brotli.decompress):
                try:
                    parts.append(unpack(value))
                except (zlib.error, brotli.error):
                    continue
    return b"\n".join(parts)


def rows(command, run):
    command("export", run, "--out", f"{run}.out.csv")
    return read_csv(Path(f"{run}.out.csv"))


def visits_of(rig, domain=ACME):
    fields = rig.store.command("HKEYS", f"lf:company:{domain}")
    return sum(field.startswith(b"visit:") for field in fields)


def test_a_decision_outlives_its_only_run(rig, command):
    rig.judge()
    decide(rig.run, ACME, "not_fit", "A rival")

    assert "Kept: 1 decision" in command("delete", "leads")
    rig.enqueue(ACME, name="next")

    assert rig.entry().override.comment == "A rival"


def test_a_company_goes_with_the_last_run_that_has_it(rig, command):
    rig.judge()
    rig.enqueue(ACME, name="week2")
    command("delete", "leads")
    assert rig.entry().note.segment == "fit"

    command("delete", "week2")

    assert b"acme" not in all_text(rig.store)


def test_a_queued_company_keeps_its_pages_when_the_run_that_read_them_goes(rig, command):
    rig.judge()
    rig.enqueue(ACME, name="other", icp=f'context = "Us."\n{example_text()}')
    fetched = len(rig.web.visits)

    command("delete", "leads")

    assert (rig.drain().segments["fit"], len(rig.web.visits)) == (1, fetched)


def test_an_older_finding_lasts_only_while_a_run_points_to_it(rig, command):
    rig.judge(employer(), icp=example_text() + HIRING)
    rig.age(None, 31)
    before = rows(command, "leads")
    rig.judge(employer(), name="week2")
    assert (rows(command, "leads"), visits_of(rig)) == (before, 2)

    command("delete", "leads")

    assert visits_of(rig) == 1


def test_refreshes_do_not_pile_up_visits(rig):
    rig.judge()
    for _ in range(3):
        rig.refresh(max_age=0)
        rig.drain()

    assert visits_of(rig) == 1


@pytest.mark.parametrize("has_etags", [False, True])
def test_the_hashes_of_a_sites_lines_outlast_its_text(rig, has_etags):
    rig.web.gives_etags = has_etags
    rig.judge()
    expected = set().union(*map(line_hashes, audit.pages(rig.run, ACME).values()))
    rig.age(None, 31)
    rig.refresh()
    rig.drain()
    rig.expire_pages()

    (visit,) = rig.entry().inputs.visits
    assert set().union(*read_lines(rig.store, visit).values()) == expected != set()


def test_an_icp_with_a_run_is_not_deleted(rig, command):
    rig.enqueue(ACME)

    assert "leads" in command("delete", "--icp", "Self-serve B2B SaaS", code=2)


def test_a_deleted_icp_leaves_nothing(rig, command):
    rig.judge(icp=example_text() + AGENCY)
    decide(rig.run, ACME, "not_fit", "A rival")
    command("delete", "leads")

    assert "1 decision" in command("delete", "--icp", "self-serve b2b saas")

    assert not any(word in all_text(rig.store) for word in (b"rival", b"agency", b"acme"))


def test_icps_of_one_name_are_told_apart_by_their_ids(rig, command):
    for name, icp in (("a", HIRING), ("b", HIRING.replace("SDRs", "bakers"))):
        rig.enqueue(ACME, name=name, icp=icp)
        decide(rig.run, ACME, "fit")
        kept = rig.run.icp_id()
        command("delete", name)
    first, second = (line.split()[0] for line in command("icps").splitlines()[1:])

    assert first in command("delete", "--icp", "My ICP", code=2)
    command("delete", "--icp", second)

    assert [line.split()[0] for line in command("icps").splitlines()[1:]] == [kept]


def test_a_forgotten_company_is_nowhere_in_the_ledger(rig, command):
    rig.web.sites |= {ACME: acme(), OTHER: MadeUpSite(acme().pages)}
    text = f"Contact,Website\nSam Smith,{ACME}\nPat,{OTHER}\nSam Jones,www.{ACME}"
    for name, icp in (("leads", example_text()), ("leads", example_text() + AGENCY), ("b", HIRING)):
        rig.enqueue(text=text, name=name, icp=icp)
        rig.drain()
        Reviewer(rig.app, name, "browser").decide(icp[-9:], {ACME: ""}, "fit", "Knows Sam")
    rig.enqueue(text=text, name="queued", icp=f'context = "Us."\n{HIRING}')
    with broker.celery_app(rig.store.url) as app:
        broker.feed(rig.store, app, rig.run.id)

    command("forget", f"https://www.{ACME}/about")

    assert not any(word in all_text(rig.store) for word in (ACME.encode(), b"Sam "))


def test_forgetting_leaves_the_other_rows_as_they_were(rig, command):
    rig.web.sites |= {ACME: acme(), OTHER: acme()}
    rig.enqueue(ACME, OTHER)
    rig.drain()
    _, other = rows(command, "leads")

    command("forget", ACME)

    forgotten, same = rows(command, "leads")
    assert (forgotten["Website"], forgotten["lf_reason"], same) == ("", "forgotten", other)
    assert (rig.run.status().state, rig.run.status().total) == ("finished", 1)


def test_a_worker_cannot_bring_a_forgotten_company_back(rig, command):
    rig.enqueue(ACME)
    lease = claim(rig.store, rig.job(), 30)

    command("forget", ACME)

    with pytest.raises(Fenced):
        lease.record(Nudge(text="late"))


def test_a_batch_goes_on_without_a_forgotten_company(rig, command):
    rig.web.sites |= {ACME: acme(), OTHER: acme()}
    rig.enqueue(ACME, OTHER, order={"batch": True})
    runner = rig.runner()
    for domain in (ACME, OTHER):
        runner.handle(rig.job(domain))
    runner.tend_batches(rig.run.id)

    command("forget", ACME)
    assert ACME.encode() not in all_text(rig.store)

    status = rig.drain()
    assert (status.done, status.batched.reserved, status.doubtful > 0) == (1, 0, True)


def judge_acme_at_its_new_site(rig, *others):
    rig.web.sites |= {ACME: MadeUpSite({"*": redirect("https://acme.test/")}), "acme.test": acme()}
    rig.enqueue(ACME, *others)
    rig.drain()


@pytest.mark.parametrize("domain", [ACME, "acme.test"])
def test_a_company_that_has_moved_is_forgotten_under_both_domains(rig, command, domain):
    judge_acme_at_its_new_site(rig)

    command("forget", domain)

    assert b"acme." not in all_text(rig.store)


def test_a_new_site_that_is_a_lead_of_its_own_is_kept(rig, command):
    judge_acme_at_its_new_site(rig, "acme.test")

    assert "Kept: acme.test" in command("forget", ACME)
    assert rig.entry("acme.test").note.company == "Acme"


def test_a_new_site_that_has_only_a_decision_left_is_kept(rig, command):
    rig.enqueue("acme.test", name="old")
    decide(rig.run, "acme.test", "fit")
    command("delete", "old")
    judge_acme_at_its_new_site(rig)

    assert "Kept: acme.test" in command("forget", ACME)


def test_forgetting_a_former_site_leaves_no_verdict_without_evidence(rig, command):
    judge_acme_at_its_new_site(rig)
    rig.age(None, 40)
    assert rig.judge(acme(), name="week2").site == ""

    command("forget", "acme.test")

    assert [row["lf_reason"] for row in rows(command, "leads")] == ["forgotten"]


def test_forgetting_keeps_the_log_lines_of_a_longer_name(rig, command):
    rig.judge()
    log = log_path(load_settings(), rig.run)
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text(f"{ACME}: fit\nwww.{ACME}.\nmy{ACME}: fit\n{ACME}.au: fit\n")

    command("forget", ACME)

    assert log.read_text() == f"my{ACME}: fit\n{ACME}.au: fit\n"


def test_a_forgotten_company_stays_suppressed(rig, command):
    Path("customers.csv").write_text(f"Website\n{ACME}")
    rig.enqueue(ACME, OTHER, order={"suppress": Path("customers.csv").resolve()})

    assert "stays on the suppression list of: leads" in command("forget", ACME)


def test_the_same_list_again_brings_a_forgotten_company_back(rig, command):
    rig.judge()
    command("forget", ACME)

    assert (rig.judge().segment, len(rig.api.calls)) == ("fit", 2)
    assert find_run(rig.store, "leads").status().total == 1


def test_forgetting_an_unknown_company_says_so(rig, command):
    rig.enqueue(ACME)

    assert "Nothing is stored" in command("forget", "typo.example", code=2)
