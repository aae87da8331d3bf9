"""Whether two ICPs are one and the same. They are never matched by how similar they look."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from leadfleet.config.icp import DEFAULT_NAME, Icp
from leadfleet.config.questions import short_hash


class KnownIcp(NamedTuple):
    id: str
    icp: Icp  # its latest version
    fingerprints: Collection[str]  # of all its versions
    files: Mapping[str, Icp]  # by `file_key`: the version that was last read from that file


def file_key(path: Path) -> str:
    return short_hash(path.as_uri())


def is_a_version_of(icp: Icp, path: Path | None, earlier: Icp, earlier_path: Path | None) -> bool:
    """Tell whether an ICP goes on from a run's, as opposed to being for another product."""
    if icp.shares_a_question_with(earlier) or (path and path == earlier_path):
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
    return icp.has_the_name_of(earlier) and icp.shares_a_question_with(earlier)
