"""The benchmarks and opt-in checks that a change could break unseen."""

from decimal import Decimal

from benchmarks import live, sites
from benchmarks.evaluate import evaluate
from benchmarks.ledgers import long_run
from benchmarks.review import view_ms
from benchmarks.second_pass import one_more_criterion
from benchmarks.trials import Load, baseline
from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.messages import error
from leadfleet.sandbox.templates import sales_only
from tests.rig import PITCH, acme, employer


def test_the_review_benchmark_times_every_view():
    with long_run(100, sites.generated(1), with_an_earlier_version=True) as ledger:
        assert {"overview", "table, searched", "one domain", "queue"} <= view_ms(ledger).keys()


def test_the_plain_design_takes_three_calls_for_each_site():
    assert baseline(Load(sites.small(), 6, 1, model_s=0.1)).trial.per_domain("calls") == 3


def test_the_second_pass_benchmark_finds_the_one_site_that_flips():
    share, flips, by_others = one_more_criterion([employer()], domains=3)

    assert 0 < share < 1
    assert (flips, by_others) == (1, 0)


def test_the_live_check_passes_on_the_stand_in_but_for_what_goes_wrong(rig):
    rig.api.script("tracewell.example", error(400, "No such parameter"))

    assert live.problems(rig.settings, batch=False) == [
        "tracewell.example is failed (model_error). 400 No such parameter."
    ]


def test_the_evaluation_counts_agreement_and_wrong_not_fits(rig, tmp_path):
    for domain, site in {"acme.com": acme(), "big.com": sales_only("Big", PITCH)}.items():
        (tmp_path / domain).mkdir()
        for path, html in site.pages.items():
            (tmp_path / domain / f"{path.strip('/') or 'index'}.html").write_text(str(html))
    (tmp_path / "icp.toml").write_text(example_text())
    (tmp_path / "sites.csv").write_text("domain\nacme.com\nbig.com")
    (tmp_path / "labels.csv").write_text(
        "domain,criterion,verdict\nacme.com,self_serve,met\nbig.com,self_serve,met"
    )
    lines = list(evaluate(tmp_path, rig.settings, Decimal(1), batch=True))

    assert "| self_serve | 1 of 2 | 0 | 0 | 1 |" in lines
    assert lines[-3].endswith(": 1 big.test")
    assert lines[-1].startswith("2 calls to leadfleet-stand-in for 2 sites")
