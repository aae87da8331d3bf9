"""The Python API, with real workers."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import leadfleet
from leadfleet.sandbox.loopback_server import Reply
from tests.rig import ACME, HIRING, SDR, acme, employer, eventually, firms, hold_the_model
from tests.shell import all_gone

pytestmark = pytest.mark.usefixtures("own_ledger")


def test_importing_it_loads_nothing_slow():
    code = "import leadfleet, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert sorted(name for name in loaded if name.startswith("leadfleet")) == [
        "leadfleet",
        "leadfleet.errors",
    ]
    assert not {"pydantic", "redis", "celery"} & set(loaded)


def test_qualify_runs_cleanly_inside_a_notebook(world, capfd):
    one, two = firms(world, 2)
    before = set(psutil.Process().children(recursive=True))

    async def notebook():
        with ThreadPoolExecutor() as pool:
            other = pool.submit(leadfleet.qualify, [{"email": f"sam@{two}", "id": 7}])
            return leadfleet.qualify([one, "n/a"]) + other.result()

    rows = asyncio.run(notebook())

    assert [(row["lf_segment"], row["lf_reason"]) for row in rows] == [
        ("fit", ""),
        ("", "blank"),
        ("fit", ""),
    ]
    assert (rows[2]["id"], type(rows[0]["lf_segment"])) == (7, str)
    assert capfd.readouterr() == ("", "")
    assert all_gone(set(psutil.Process().children(recursive=True)) - before)
    assert list(Path().glob("*.csv")) == []


def test_repeating_a_call_continues_its_unfinished_run(world):
    flaky = acme()
    healthy, flaky.pages["/"] = flaky.pages["/"], Reply(status=404)
    world.web.sites |= {ACME: acme(), "flaky.example": flaky}
    leads = [ACME, "flaky.example"]

    with pytest.raises(leadfleet.Unfinished, match="budget") as stopped:
        leadfleet.qualify(leads, budget=0)
    assert (stopped.value.rows[0]["lf_status"], world.api.calls) == ("queued", [])

    assert [row["lf_status"] for row in leadfleet.qualify(leads, budget=1)] == ["done", "failed"]
    flaky.pages["/"] = healthy
    assert [row["lf_segment"] for row in leadfleet.qualify(leads)] == ["fit", "fit"]
    assert len(world.api.calls) == 2


def test_a_run_that_one_client_left_unfinished_can_be_taken_up_by_another(world):
    arrived, release = hold_the_model(world)
    seen = []
    with leadfleet.Client(concurrency=1) as client:
        run = client.submit(firms(world, 3), name="q1")
        assert arrived.wait(60)
        with pytest.raises(TimeoutError):
            run.wait(timeout=0)
        run.pause()
        release.set()
    with pytest.raises(leadfleet.BadInput, match="closed"):
        run.status()

    with leadfleet.Client() as client:
        (run := client.run("q1")).resume()
        assert run.wait(on_progress=seen.append) == seen[-1]
        assert run.requeue(domains=["firm0.many.example"]) == 1
        assert (run.wait().done, len(world.api.calls)) == (3, 4)


@pytest.mark.parametrize(
    ("leads", "options", "says"),
    [
        ("acme.com", {}, "for one domain, give a list"),
        ({"website": ACME}, {}, "one dict"),
        ([{"name": "Acme"}], {}, "no column of company websites"),
        ([ACME], {"budget": -1}, "`budget`"),
        ([ACME], {"budget": float("nan")}, "`budget`"),
        ([ACME], {"max_age": "old"}, "`max_age`"),
        ([ACME], {"icp": "missing.toml"}, "Cannot read the ICP"),
        ([ACME], {"icp": 'name = "No criteria"\n'}, "needs a change"),
    ],
)
def test_bad_input_raises_a_documented_error(world, leads, options, says):
    with pytest.raises(leadfleet.BadInput, match=says):
        leadfleet.qualify(leads, **options)
    assert not world.web.visits


def test_a_client_that_is_never_closed_lets_its_calls_finish(shell, world):
    world.web.sites[ACME], world.api.delay_s = acme(), 2
    code = f"import leadfleet, time\nc = leadfleet.Client()\nr = c.submit([{ACME!r}], name='a')\n"
    waits = "while not r.status().running: time.sleep(0.05)\ntime.sleep(1)"
    shell.spawn([sys.executable, "-c", code + waits]).ends_with(0)

    assert shell.json("status")["doubtful_usd"] == 0
    assert shell.json("status")["running"] == 0


def living_workers():
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # it has ended, and may not have been reaped yet
            if "worker" in child.cmdline():
                yield child


def test_a_named_run_can_be_kept_up_to_date_from_one_client(world):
    leads, named = [ACME, "b.example"], {"name": "mine", "icp": HIRING}
    Path("skip.csv").write_text("b.example")
    with leadfleet.Client(max_attempts=1) as client:
        assert client.submit(leads, suppress="skip.csv", **named).wait().failed == 1
        world.web.sites |= {ACME: employer(), "b.example": employer()}
        run = client.submit(leads, suppress=False, **named)
        assert run.wait().done == 2

        world.web.sites[ACME] = employer(SDR)
        assert run.refresh(max_age=0) == 2
        eventually(lambda: run.status().state == "finished")
        run.status()
        assert not list(living_workers())
        assert [flip["domain"] for flip in run.diff()["flips"]] == [ACME]


@pytest.mark.parametrize("wrong", [{"suppress": ["a.example"]}, {"icp": {}}, {"name": ["a"]}])
def test_an_argument_of_the_wrong_type_is_named(wrong):
    with pytest.raises(leadfleet.BadInput, match=next(iter(wrong))):
        leadfleet.qualify([ACME], **wrong)
