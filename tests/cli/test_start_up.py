"""What the command line loads before it answers."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize("slow_package", ["pydantic", "rich"])
def test_help_does_not_import_a_slow_package(slow_package):
    command = [sys.executable, "-X", "importtime", "-m", "leadfleet", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "leadfleet.cli" in imports
    assert slow_package not in imports
