"""Chooses the ICP that a submission is judged by, and that ICP's identity."""

from pathlib import Path
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import load_icp
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict, GiveOption
from leadfleet.findings.identity import identify, share_a_question
from leadfleet.ledger.icps.icp_records import known_icps
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import latest_first
from leadfleet.ledger.store import Store
from leadfleet.producer.run_choice import submitted_version


class ChosenIcp(NamedTuple):
    """Holds the ICP to judge by, and the file that it came from."""

    icp: Icp
    path: Path | None = None  # the file that the run follows
    file_digest: str = ""  # the file's hash if the ICP was edited on the review page, else empty


def icp_id_for(store: Store, icp: Icp, path: Path | None, chosen_id: str = "") -> str:
    """Return the identity that a new run with this ICP would have."""
    return identify(icp, path, known_icps(store), chosen_id)


def icp_id_in_run(run: Run, icp: Icp, path: Path | None, chosen_id: str = "") -> str:
    """Return the ICP id of a matching version of the run, else the id that a new run would get.

    An edit thus keeps its decisions, and a file that now holds another product's ICP does not.
    """
    versions = latest_first(run)
    # The surest sign comes first, since two products may come to share a question.
    for is_a_match in (_is_the_same_version, Icp.has_the_name_of, share_a_question):
        for known in versions:
            if is_a_match(icp, known.version.icp):
                return known.run.icp_id()
    return icp_id_for(run.store, icp, path, chosen_id)


def _is_the_same_version(icp: Icp, other: Icp) -> bool:
    return icp.version == other.version


def choose_icp(asked: Submission, run: Run | None) -> ChosenIcp:
    """Return the ICP that was given or else, for an existing run, what its file now holds.

    A new run falls back to ./icp.toml, and then to the default ICP. Raise `Conflict` if the ICP
    has been edited both on the review page and in its file.
    """
    if run is None:
        return _for_a_new_run(asked)

    options = run.options()
    version = run.version() if asked.amends else submitted_version(run)
    own = ChosenIcp(version.icp, options.icp_path, options.icp_file_digest)
    if isinstance(asked.icp, Icp):
        if asked.amends and own.path:  # it was edited on the page, and the file is still followed
            return ChosenIcp(asked.icp, own.path, own.file_digest or own.icp.digest)
        return ChosenIcp(asked.icp)

    if asked.amends:
        return own
    if asked.icp:
        return _from_file_or_page(asked.icp, own, asked, run)
    if own.path and own.path.exists():
        return _from_file_or_page(own.path, own, asked, run)
    return own


def _for_a_new_run(asked: Submission) -> ChosenIcp:
    if isinstance(asked.icp, Icp):
        return ChosenIcp(asked.icp)
    path = asked.icp
    if path is None and asked.usual_icp and asked.usual_icp.exists():
        path = asked.usual_icp
    return ChosenIcp(load_icp(path), path)


def _from_file_or_page(path: Path, own: ChosenIcp, asked: Submission, run: Run) -> ChosenIcp:
    """Return the file's ICP, unless the run's was edited on the page and the file is unchanged."""
    in_file = load_icp(path)
    was_edited_on_the_page = bool(own.file_digest) and path == own.path and in_file != own.icp
    if not was_edited_on_the_page or asked.keep_icp == "file":
        return ChosenIcp(in_file, path)
    if in_file.digest == own.file_digest or asked.keep_icp == "page":
        return ChosenIcp(own.icp, path, in_file.digest)
    raise Conflict(
        f"The ICP of {run.name!r} has been changed on the review page, and {path.name} has been "
        "changed too.",
        GiveOption('Give {} as "file" or as "page".', "keep_icp"),
        "To have both changes, download the page's ICP and merge them in the file.",
    )
