"""Names the files that the page offers as starting points."""

from pathlib import Path
from typing import NamedTuple


class StartingFiles(NamedTuple):
    """Holds an ICP file and, in the demo, a list."""

    usual_icp: Path | None = None
    demo_list: Path | None = None  # set where the sites are made up, and a stand-in is the model
