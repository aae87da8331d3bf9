"""Writes an output file atomically, and never over a file that a person has edited."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from leadfleet.errors import BadInput, Fault, GiveOption, Message, RunCommand
from leadfleet.ledger.runs.output_hashes import OutputHashes
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.lists.edited_export import read_edited
from leadfleet.results.find_edits import Edits, find_edits
from leadfleet.results.writers import Sheet, writer_for

_HASHES_KEPT = 4  # two commands may be writing the same file
_FILTERED = "filtered:"  # goes before the stored hash of a filtered export


class Saved(NamedTuple):
    """Describes a file that has been written."""

    moved_aside: Path | None  # where another file of that name went
    file_hash: str


def check_output(run: Run, options: Options, path: Path) -> str:
    """Refuse a path that cannot, or must not, be written. Return the hash of what is there."""
    writer_for(path)
    for source in (options.list_path, options.suppress):
        if isinstance(source, Path) and _is_same_file(path, source):
            raise BadInput(
                f"{path} is the run's input.", GiveOption("Choose another file with {}.", "out")
            )
    is_not_a_file = path.exists() and not path.is_file()
    if is_not_a_file or not os.access(path.parent, os.W_OK | os.X_OK):
        raise BadInput(
            f"Cannot write {path}: its folder is missing or read-only, or it is not a file.",
            GiveOption("Choose another with {}.", "out"),
        )
    current = file_hash(path)
    written = OutputHashes(run, options).hashes(path)
    is_as_written = current in written or _FILTERED + current in written
    if current and written and not is_as_written:
        found = edits_found(run, path)
        rename = "Or rename" if found else "Rename"
        raise BadInput(
            f"{path} has been edited since leadfleet wrote it, so it is left as it is.",
            *found,
            GiveOption(
                "{rename} it, or choose another file with {}.",
                "out",
                rename=rename,
                otherwise=f"{rename} it.",
            ),
            "The results are safe in the run.",
        )
    return current


def edits_found(run: Run, path: Path) -> Message:
    """Say what a person has changed in an export, and how to take it."""
    try:
        found = find_edits(run, read_edited(path, path.name)) if run.exists() else Edits()
    except BadInput:
        return ()
    changed = len(found.edits) + len(found.rejected)
    if not changed:
        return ()
    return (
        f"It has changed segments or comments ({changed:,}), which are not yet decisions.",
        RunCommand("To see and take them: {}.", "override", option="from", argument=str(path)),
    )


def save(run: Run, sheet: Sheet, path: Path, *, is_filtered: bool = False) -> Path | None:
    """Write the sheet, and return where the file that had its name was moved to, if anywhere.

    A file that the run did not write is always kept. So is its full output, if the sheet is
    filtered.
    """
    write = writer_for(path)
    return save_with(run, lambda draft: write(draft, sheet), path, is_filtered).moved_aside


def save_with(
    run: Run, write: Callable[[Path], None], path: Path, is_filtered: bool = False
) -> Saved:
    """Do as `save` does, with a function that writes the content to the path that it is given."""
    options = run.options()
    outputs = OutputHashes(run, options)
    check_output(run, options, path)
    draft = path.with_name(f".leadfleet-{uuid.uuid4().hex[:8]}.tmp")
    moved_aside = None
    try:
        write(draft)
        with draft.open("rb") as stream:
            os.fsync(stream.fileno())
        current = check_output(run, options, path)  # again, since writing took a while
        new = file_hash(draft)
        written = outputs.hashes(path)
        if path.exists():
            shutil.copymode(path, draft)
        is_foreign = not written
        is_full_output = current in written
        must_keep = is_foreign or (is_full_output and is_filtered)
        if current and current != new and must_keep:
            moved_aside = path.rename(_free_backup_path(path))
        stored = _FILTERED + new if is_filtered else new
        # Recorded first, so that a crash between the two does not make our file look edited.
        kept = [f for f in written if f != stored][-_HASHES_KEPT:]
        outputs.remember(path, [*kept, stored])
        draft.replace(path)
        return Saved(moved_aside, new)
    except OSError as error:
        raise Fault(
            f"Cannot write {path}: {error.strerror}.",
            RunCommand(
                "The results are safe: {} writes them elsewhere.",
                "export",
                option="out",
                argument="FILE",
            ),
        ) from None
    finally:
        draft.unlink(missing_ok=True)


def _is_same_file(path: Path, other: Path) -> bool:
    return path == other or (path.exists() and other.exists() and path.samefile(other))


def _free_backup_path(path: Path) -> Path:
    """Return the first of NAME.old.EXT, NAME.old2.EXT and so on that does not exist."""
    backup = path.with_stem(f"{path.stem}.old")
    number = 1
    while backup.exists():
        number += 1
        backup = path.with_stem(f"{path.stem}.old{number}")
    return backup


def file_hash(path: Path) -> str:
    """Return a hash of the file's content, or "" if the file is missing or empty."""
    if not path.exists() or not path.stat().st_size:
        return ""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
