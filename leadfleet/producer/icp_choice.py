"""Which ICP a run is to have. One that was changed on the page outlasts its unchanged file."""

from pathlib import Path
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import load_icp
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict, GiveOption
from leadfleet.findings.identity import identify
from leadfleet.ledger.icps.icp_records import known_icps
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.producer.run_choice import submitted_version


class Chosen(NamedTuple):
    icp: Icp
    path: Path | None = None
    file_digest: str = ""  # of the ICP in that file, if `icp` is the page's and not the file's


def icp_id_for(store: Store, icp: Icp, path: Path | None, chosen: str = "") -> str:
    """Return the identity that a new run with this ICP would have."""
    return identify(icp, path, known_icps(store), chosen)


def choose_icp(asked: Submission, run: Run | None) -> Chosen:
    """The one given, else the run's as its file now has it, else the usual file or the default."""
    if run is None:
        if isinstance(asked.icp, Icp):
            return Chosen(asked.icp)
        usual = asked.usual_icp if asked.usual_icp and asked.usual_icp.exists() else None
        return Chosen(load_icp(asked.icp or usual), asked.icp or usual)

    options = run.options()
    version = run.version() if asked.amends else submitted_version(run)
    own = Chosen(version.icp, options.icp_path, options.icp_file_digest)
    if isinstance(asked.icp, Icp):
        follows_a_file = asked.amends and own.path
        file_digest = own.file_digest or own.icp.digest
        return Chosen(asked.icp, own.path, file_digest) if follows_a_file else Chosen(asked.icp)
    path = asked.icp or own.path
    if asked.amends or path is None or not (asked.icp or path.exists()):
        return own

    in_file = load_icp(path)
    has_parted = own.file_digest and path == own.path and in_file != own.icp
    if not has_parted or asked.keep_icp == "file":
        return Chosen(in_file, path)
    if in_file.digest == own.file_digest or asked.keep_icp == "page":
        return Chosen(own.icp, path, in_file.digest)
    raise Conflict(
        f"The ICP of {run.name!r} has been changed on the review page, and {path.name} has been "
        "changed too.",
        GiveOption('Give {} as "file" or as "page".', "keep_icp"),
        "To have both changes, download the page's ICP and merge them in the file.",
    )
