"""Lists that people drop on the page. One is kept until its run has its own copy, or for a day."""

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
_KEPT_S = 86_400


@dataclass(frozen=True)
class Upload:
    """A list, as it would be read."""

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
    """Returns the token that it is known by. A file that is no list is refused, and not kept."""
    folder = app.settings.home / "uploads" / (token := secrets.token_hex(16))
    name = Path(tidy(file_name).replace("\\", "/")).name.strip(".").encode()[-200:]
    try:
        forget_old(app)
        folder.mkdir(mode=0o700, parents=True)
        with (folder / (name.decode(errors="ignore") or "leads")).open("wb") as copy:
            shutil.copyfileobj(content, copy)
        look_at(app, token, None)
    except (OSError, Fault) as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, Fault):
            raise
        raise Fault(f"Cannot keep the list: {error.strerror}. Free some disk space.") from None
    return token


def look_at(app: App, token: str, column: str | None) -> Upload:
    return _read(_path(app, token), column)


def free_name(app: App, file_name: str) -> str:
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
    with app.list_lock(name := tidy(name)):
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
        work = submitting.carry_out(app, ready, start=False).work
        shutil.rmtree(path.parent, ignore_errors=True)
    return work


def forget_old(app: App) -> None:
    for folder in (app.settings.home / "uploads").glob("*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_S:
                shutil.rmtree(folder)


def _path(app: App, token: str) -> Path:
    found = (app.settings.home / "uploads" / token).glob("*") if token.isalnum() else ()
    if (path := next(iter(found), None)) is None:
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
