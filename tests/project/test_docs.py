"""The docs say what the code does."""

import re
import subprocess
import sys
from pathlib import Path

from leadfleet.config.icp_file import load_icp
from leadfleet.records.codes import Reason, Skip
from tests.docs import ROOT, doc


def test_the_page_of_commands_and_settings_is_fresh():
    written = subprocess.check_output(
        [sys.executable, ROOT / "scripts/describe_commands.py"], text=True
    )

    assert doc("commands.md") == written, "run `make docs`"


def test_every_reason_is_explained():
    assert [reason for reason in (*Reason, *Skip) if f"`{reason}`" not in doc("results.md")] == []


def test_every_test_that_a_guarantee_names_exists():
    source = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py")
    )
    named = re.findall(r"`(test_\w+)`", doc("guarantees.md"))

    assert len(named) > 20
    assert [name for name in named if f"def {name}(" not in source] == []


def test_the_example_icp_loads():
    Path("icp.toml").write_text(re.search(r"```toml\n(.*?)```", doc("icp.md"), re.DOTALL)[1])

    assert len(load_icp(Path("icp.toml")).criteria) == 4


def test_links_between_pages_lead_somewhere():
    def is_there(page, path, anchor):
        if not (target := page.parent / path if path else page).exists() or not anchor:
            return target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return anchor in (re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings)

    links = [
        (page, *link)
        for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))
        for link in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text(encoding="utf-8"))
    ]

    assert [link for link in links if not is_there(*link)] == []
