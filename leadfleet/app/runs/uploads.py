"""Stores the lists that people upload on the page, until a run has its own copy or for a day.

Of a list that they choose from a CRM, only the name is stored.
"""

import io
import secrets
import shutil
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.app.crm.pulling import internal_names, puller
from leadfleet.app.runs import budgets, lookup_notices, submitting
from leadfleet.app.runs.renaming import name_is_taken
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import example
from leadfleet.config.submission import Submission
from leadfleet.config.version import freeze
from leadfleet.domains.suppressed_names import company_count
from leadfleet.errors import BadInput, Fault, NotFound
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.columns.website_column import UnclearColumn
from leadfleet.lists.formats.workbook import sheet_names
from leadfleet.lists.lead_list import LeadList
from leadfleet.producer.run_choice import numbered
from leadfleet.producer.sources import Sources
from leadfleet.producer.websites import with_row_keys
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip
from leadfleet.records.crm_list import CrmList, Origin, parse_crm_list
from leadfleet.records.header import place_of
from leadfleet.records.money import Micros
from leadfleet.records.row import examples_of
from leadfleet.results.forecast import Cost, cost_of_new_companies

MAX_BYTES = 100_000_000
TOO_LARGE = f"A list may have {MAX_BYTES // 10**6} MB here. Split it, or leave out some columns."
_MAX_AGE_S = 86_400
_CRM_LIST = ".crm-list"  # no upload has this name, since outer dots are taken off


class Reading(NamedTuple):
    """Holds a person's choices on how an upload is read. What is left out is detected."""

    column: str | None = None
    sheet: str | None = None
    find_domains: bool = False
    search_web: bool = False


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
    sheets: list[str] = field(default_factory=list)
    names: int = 0  # rows with a company's name and no website
    columns_sent: str = ""  # to the model, if those are looked up


class Suppression(NamedTuple):
    """Holds a list of companies to leave out."""

    name: str
    domains: Collection[str]  # and the entries for its names

    @property
    def companies(self) -> int:
        return company_count(self.domains)


def receive(app: App, file_name: str, content: BinaryIO, *, to_suppress: bool = False) -> str:
    """Store an upload, and return its token. A file that is not a list is refused, and not kept."""
    return _keep(app, _safe_file_name(file_name), content, to_suppress)


def receive_crm_list(app: App, source: CrmList, *, to_suppress: bool = False) -> str:
    """Pull a CRM's list to check it, and return a token that stands for it as for an upload."""
    return _keep(app, _CRM_LIST, io.BytesIO(str(source).encode()), to_suppress)


def _keep(app: App, file_name: str, content: BinaryIO, to_suppress: bool) -> str:
    token = secrets.token_hex(16)
    folder = app.settings.home / "uploads" / token
    path = folder / file_name
    try:
        forget_old(app)
        folder.mkdir(mode=0o700, parents=True)
        with path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        if to_suppress:
            suppression(app, token)
        else:
            look_at(app, token, Reading())
    except (OSError, Fault) as error:
        shutil.rmtree(folder, ignore_errors=True)
        if isinstance(error, Fault):
            raise
        raise Fault(f"Cannot keep the list: {error.strerror}. Free some disk space.") from None
    return token


def look_at(app: App, token: str, reading: Reading, suppress: str = "") -> Upload:
    """Summarize an upload, as it is read with these choices.

    `suppress` is the token of a list of companies to leave out.
    """
    return _read(app, _path(app, token), reading, _path(app, suppress) if suppress else None)


def with_columns(app: App, token: str, upload: Upload, named: Iterable[str]) -> Upload:
    """Add to a CRM's list those `named` columns that are the internal names of its properties.

    Its header has only their labels, which is what a person would choose from.
    """
    source = _origin(_path(app, token))
    unknown = [name for name in dict.fromkeys(named) if place_of(upload.header, name) is None]
    if not (unknown and isinstance(source, CrmList)):
        return upload
    known = internal_names(app.settings, source.crm)
    added = [name for name in unknown if place_of(known, name) is not None]
    examples = [*upload.examples, *([] for _ in added)]
    return replace(upload, header=[*upload.header, *added], examples=examples)


def suppression(app: App, token: str) -> Suppression:
    """Read an upload as a list of companies to leave out."""
    return _read_suppression(app, _path(app, token))


def cost_of_judging(app: App, icp: Icp, companies: int, *, batch: bool) -> Cost | None:
    """Forecast what a new run would cost. Return None if its model has no known price."""
    try:
        version = freeze(icp, app.settings)
    except BadInput:
        return None
    return cost_of_new_companies(version, companies, batch=batch)


def free_name(app: App, file_name: str) -> str:
    """Return a run name that is based on the file's and is not in use."""
    crm_list = parse_crm_list(file_name)
    names = numbered((crm_list.name if crm_list else Path(file_name).stem)[:100])
    return next(name for name in names if not Run(app.store, name).exists())


def start(
    app: App,
    token: str,
    icp: Icp,
    *,
    icp_id: str,
    name: str,
    reading: Reading,
    budget: Decimal,
    sample: int | None,
    batch: bool,
    suppress: str = "",
) -> Work:
    """Create a run from an upload and delete the upload. Return the work, not yet started.

    `suppress` is the token of a list of companies to leave out. One from a CRM is kept current.
    """
    name = tidy(name)
    with app.list_lock(name):
        path = _path(app, token)
        if Run(app.store, name).exists():
            raise name_is_taken(app, name)
        source = _origin(path)
        suppress_path = _path(app, suppress) if suppress else None
        suppress_source = _origin(suppress_path) if suppress_path else None
        asked = Submission(
            source,
            icp,
            columns=[reading.column] if reading.column else [],
            sheet=reading.sheet,
            find_domains=reading.find_domains,
            search_web=reading.search_web,
            name=name,
            budget=budget,
            sample=sample,
            batch=batch,
            suppress=suppress_source,
            is_upload=isinstance(source, Path),
            suppress_is_upload=isinstance(suppress_source, Path),
            icp_id=icp_id,
        )
        ready = submitting.prepare(app, asked)
        budgets.require(budget, budgets.least_budget(ready.plan.version, None))
        work = submitting.store_and_enqueue(app, ready, start=False).work
        for used in filter(None, (path, suppress_path)):
            shutil.rmtree(used.parent, ignore_errors=True)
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
            "ago or in the demo. Look among the runs, or add it again."
        )
    return path


def _origin(path: Path) -> Origin:
    """Return the uploaded file, or the CRM's list that was chosen in place of one."""
    crm_list = parse_crm_list(path.read_text("utf-8")) if path.name == _CRM_LIST else None
    return crm_list or path


def _name_of(source: Origin) -> str:
    return source.name if isinstance(source, Path) else str(source)


# Each choice of a CRM's list has a path of its own, so it is pulled again.
@lru_cache(maxsize=8)
def _read(app: App, path: Path, reading: Reading, suppress: Path | None) -> Upload:
    source = _origin(path)
    suppressed = _read_suppression(app, suppress).domains if suppress else ()
    columns = [reading.column] if reading.column else []
    sources = Sources(puller(app.settings))
    read = partial(sources.leads, source, columns, None, suppressed, sheet=reading.sheet)
    try:
        leads = read(by_name=reading.find_domains)
    except BadInput as error:
        upload = _unreadable(_name_of(source), error, read, reading)
    else:
        keyed = with_row_keys(app.store, leads, find_domains=reading.find_domains)
        upload = replace(_summary(_name_of(source), keyed), names=leads.named_skips)
    sheets = sheet_names(source) if isinstance(source, Path) else []
    return replace(upload, sheets=sheets, columns_sent=lookup_notices.columns_sent(upload.header))


def _unreadable(
    name: str, error: BadInput, read: Callable[..., LeadList], reading: Reading
) -> Upload:
    """Describe a list that another choice could make readable, or else raise its error."""
    problem = " ".join(part for part in error.message[:2] if isinstance(part, str))
    with suppress(BadInput):
        by_name = read(by_name=True)
        return Upload(name, by_name.header, problem=problem, names=by_name.named_skips)
    header = error.header if isinstance(error, UnclearColumn) else []
    if not (header or reading.sheet):
        raise error
    return Upload(name, header, problem=problem)


def search_cost(app: App) -> Micros | None:
    """Forecast what one web search costs. Return None if the model has no known price."""
    try:
        return lookup_notices.search_cost(freeze(example(), app.settings).price)
    except BadInput:
        return None


@lru_cache(maxsize=2)
def _read_suppression(app: App, path: Path) -> Suppression:
    source = _origin(path)
    return Suppression(_name_of(source), Sources(puller(app.settings)).suppressed(source))


def _summary(file_name: str, leads: LeadList) -> Upload:
    header = [*leads.header, *leads.crm_columns]
    return Upload(
        file_name,
        header,
        column=leads.column,
        examples=examples_of(unpack_rows(next(iter(leads.chunks))), len(header)),
        rows=leads.rows,
        domains=len(leads.domains),
        duplicates=leads.duplicates,
        skipped=leads.skipped,
        remarks=leads.remarks,
    )
