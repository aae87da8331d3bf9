"""Stores the lists that people upload on the page, until a run has its own copy or for a day."""

import secrets
import shutil
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from leadfleet.app.runs import budgets, submitting
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.config.icp import Icp
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict, Fault, NotFound
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.columns.website_column import UnclearColumn
from leadfleet.lists.lead_list import read_list
from leadfleet.producer.run_choice import numbered
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip
from leadfleet.records.row import examples_of

MAX_BYTES = 100_000_000
TOO_LARGE = f"A list may have {MAX_BYTES // 10**6} MB here. Split it, or leave out some columns."
_MAX_AGE_S = 86_400


@dataclass(frozen=True)
class Upload:
    """Summarizes how an uploaded list would be read."""

    file_name: str
    header: list[str]
    problem: str = ""  # why a person has to choose the column
    column: str = ""
    examples: list[list[str]] = field(default_factory=list)  # some values of each column
    rows: int = 0
    domains: int = 0
    duplicates: int = 0
    skipped: Counter[Skip] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)


def receive(app: App, file_name: str, content: BinaryIO) -> str:
    """Store an upload, and return its token. A file that is not a list is refused, and not kept."""
    token = secrets.token_hex(16)
    folder = app.settings.home / "uploads" / token
    path = folder / _safe_file_name(file_name)
    try:
        forget_old(app)
        folder.mkdir(mode=0o700, parents=True)
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        look_at(app, token, None)
    except (OSError, Fault) as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, Fault):
            raise
        raise Fault(f"Cannot keep the list: {error.strerror}. Free some disk space.") from None
    return token


def look_at(app: App, token: str, column: str | None) -> Upload:
    """Summarize an upload, reading websites from `column` or else from the one detected."""
    return _read(_path(app, token), column)


def free_name(app: App, file_name: str) -> str:
    """Return a run name that is based on the file's and is not in use."""
    names = numbered(Path(file_name).stem[:100])
    return next(name for name in names if not Run(app.store, name).exists())


def start(
    app: App,
    token: str,
    icp: Icp,
    *,
    icp_id: str,
    name: str,
    column: str | None,
    budget: Decimal,
    sample: int | None,
    batch: bool,
) -> Work:
    """Create a run from an upload and delete the upload. Return the work, not yet started."""
    name = tidy(name)
    with app.list_lock(name):
        path = _path(app, token)
        if Run(app.store, name).exists():
            raise Conflict(f"There is a run named {name} already. Choose another name.")
        asked = Submission(
            path,
            icp,
            columns=[column] if column else [],
            name=name,
            budget=budget,
            sample=sample,
            batch=batch,
            is_upload=True,
            icp_id=icp_id,
        )
        ready = submitting.prepare(app, asked)
        budgets.require(budget, budgets.least_budget(ready.plan.version, None))
        work = submitting.store_and_enqueue(app, ready, start=False).work
        shutil.rmtree(path.parent, ignore_errors=True)
    return work


def forget_old(app: App) -> None:
    """Delete the uploads that are more than a day old."""
    for folder in (app.settings.home / "uploads").glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _MAX_AGE_S:
                shutil.rmtree(folder)


def _safe_file_name(file_name: str) -> str:
    """Return the browser's file name without folders or outer dots, in at most 200 bytes."""
    base_name = Path(tidy(file_name).replace("\\", "/")).name.strip(".")
    shortened = base_name.encode()[-200:].decode(errors="ignore")
    return shortened or "leads"


def _path(app: App, token: str) -> Path:
    path = None
    if token.isalnum():  # anything else could lead out of the folder
        folder = app.settings.home / "uploads" / token
        path = next(folder.glob("*"), None)
    if path is None:
        raise NotFound(
            "This list is no longer waiting: its run has been started, or it was added over a day "
            "ago. Look among the runs, or add it again."
        )
    return path


@lru_cache(maxsize=8)
def _read(path: Path, column: str | None) -> Upload:
    try:
        leads = read_list(path, [column] if column else [])
    except UnclearColumn as unclear:
        if not unclear.header:
            raise
        return Upload(path.name, unclear.header, problem=unclear.cause)
    return Upload(
        path.name,
        leads.header,
        column=leads.column,
        examples=examples_of(unpack_rows(next(iter(leads.chunks))), len(leads.header)),
        rows=leads.rows,
        domains=len(leads.domains),
        duplicates=leads.duplicates,
        skipped=leads.skipped,
        remarks=leads.remarks,
    )
