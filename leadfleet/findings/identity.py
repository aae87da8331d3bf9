"""Tells whether two ICPs are the same one, and so share decisions. Similarity never counts."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from leadfleet.config.icp import DEFAULT_NAME, Icp
from leadfleet.config.questions import short_hash, words_of
from leadfleet.records.codes import FoundBy


class KnownIcp(NamedTuple):
    """Describes an ICP that the ledger has recorded."""

    id: str
    icp: Icp  # its latest version
    fingerprints: Collection[str]  # of all its versions
    files: Mapping[str, Icp]  # by `file_key`: the version that was last read from that file


def file_key(path: Path) -> str:
    """Return the name under which an ICP's file is recorded, without storing its path."""
    return short_hash(path.absolute().as_uri())


def is_a_version_of(icp: Icp, path: Path | None, earlier: Icp, earlier_path: Path | None) -> bool:
    """Tell whether an ICP becomes a version of the run that has `earlier`, or needs a new run."""
    if share_a_question(icp, earlier) or (path and path == earlier_path):
        return True
    # Two files that were given no name have nothing in common for that.
    is_named = path is None or icp.name != DEFAULT_NAME
    return is_named and icp.has_the_name_of(earlier)


def identify(icp: Icp, path: Path | None, known: Sequence[KnownIcp], chosen: str = "") -> str:
    """Return the id of a new run's ICP, which is a new id if none of the `known` is that ICP.

    `known` has the latest used first. `chosen` is the id of the one that a person started from.
    """
    for other in known:
        if other.id == chosen and _is_an_edit_of(icp, other.icp):
            return other.id
    for other in known:
        in_file = other.files.get(file_key(path)) if path else None
        if in_file and _is_an_edit_of(icp, in_file):
            return other.id
    for other in known:
        if icp.fingerprint in other.fingerprints:
            return other.id
    # Two commands that meet a new ICP at the same moment thus give it the same id.
    return icp.fingerprint


def _is_an_edit_of(icp: Icp, earlier: Icp) -> bool:
    return icp.has_the_name_of(earlier) and bool(_wordings(icp) & _wordings(earlier))


def share_a_question(icp: Icp, other: Icp) -> bool:
    """Tell whether two ICPs of any names have a question in common.

    A team's products often share a rule on a column or a tool, such as its country. So these
    count only if one of the ICPs asks the model nothing.
    """
    ours, theirs = _wordings(icp, FoundBy.MODEL), _wordings(other, FoundBy.MODEL)
    if ours and theirs:
        return bool(ours & theirs)
    return bool(_wordings(icp) & _wordings(other))


def _wordings(icp: Icp, source: FoundBy | None = None) -> set[str]:
    """Return the wording of each question, or of each that this source answers.

    A group has only the ids of its members, which two ICPs may share by chance.
    """
    questions = (q for q in icp.questions if q not in icp.groups.in_order)
    return {words_of(q) for q in questions if source in (None, q.source)}
