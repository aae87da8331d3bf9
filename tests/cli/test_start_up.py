"""What the command line loads before it answers."""

import subprocess
import sys


def test_help_does_not_import_pydantic():
    command = [sys.executable, "-X", "importtime", "-m", "leadfleet", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    assert "leadfleet.cli" in imports
    assert "pydantic" not in imports
