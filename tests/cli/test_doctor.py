"""Each line of `doctor` can fail, and then names the fix."""

from leadfleet.sandbox.messages import error
from tests.rig import ACME, acme


def test_a_healthy_setup_passes_every_check_for_the_stated_cost_of_one_call(command, rig):
    rig.web.sites[ACME] = acme()
    said = command("doctor", "--site", ACME)

    parts = ["Key", "Model", "Redis", "Disk", "Network", "Renderer"]
    assert [line.split()[:2] for line in said.splitlines()] == [["ok", part] for part in parts]
    assert "cost $0.000" in said
    assert (len(rig.api.calls), rig.paths) == (1, ["/robots.txt"])


def test_each_fault_has_its_fix(command, rig, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LEADFLEET_HOME", str(tmp_path / "file" / "home"))
    monkeypatch.setenv("LEADFLEET_REDIS_URL", f"unix://{tmp_path}/none")
    monkeypatch.setattr("leadfleet.worker.render.lightpanda.find_spec", lambda _: None)
    rig.api.always = error(400, "Your credit balance is too low")
    lines = command("doctor", "--site", "dead.example", code=1).splitlines()

    fixes = ["Raise it", "LEADFLEET_REDIS_URL", "LEADFLEET_HOME", "LEADFLEET_PROXY", "pip install"]
    assert all(x.startswith("FAIL") and fix in x for x, fix in zip(lines[1:], fixes, strict=True))


def test_without_a_key_the_model_is_not_tried(command, rig, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    assert "No API key" in command("doctor", "--site", "dead.example", code=1)
    assert not rig.api.calls
