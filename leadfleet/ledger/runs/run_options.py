"""Defines the options that a run was last started with, as the ledger stores them."""

from datetime import datetime, timedelta
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, NamedTuple, Self
from urllib.parse import unquote

from pydantic import AliasChoices, BeforeValidator, Field, PlainSerializer, PlainValidator

from leadfleet.records.base import Record
from leadfleet.records.crm_list import CrmList, Origin, parse_crm_list
from leadfleet.records.money import Micros
from leadfleet.records.recheck import Recheck, latest


def _encode_path(path: Path) -> str:
    """Return the path as text or, since JSON cannot hold every file's name, as a URI."""
    return str(path) if str(path).isprintable() else path.as_uri()


def _decode_path(text: object) -> object:
    if isinstance(text, str) and text.startswith("file://"):
        return unquote(text.removeprefix("file://"), errors="surrogateescape")
    return text


def _encode_origin(origin: Origin) -> str:
    return _encode_path(origin) if isinstance(origin, Path) else str(origin)


def _decode_origin(stored: object) -> object:
    """Tell a CRM's list from a path, which is absolute and so never starts with a CRM's name."""
    if not isinstance(stored, str):
        return stored
    return parse_crm_list(stored) or Path(str(_decode_path(stored)))


def _as_columns(stored: object) -> object:
    """Accept a single column or none, as formats 1 and 2 stored them."""
    if isinstance(stored, str):
        return [stored]
    return stored or ()


StoredPath = Annotated[
    Path, BeforeValidator(_decode_path), PlainSerializer(_encode_path, when_used="json")
]
StoredOrigin = Annotated[
    Origin, PlainValidator(_decode_origin), PlainSerializer(_encode_origin, when_used="json")
]


class Sample(Record):
    """Describes the part of a list that is judged first, and where its results are written."""

    size: int
    of: int  # the domains in the whole list
    out: StoredPath | None


class Options(Record):
    """Holds a run's options. A command that omits one reuses it, except for `sample`."""

    list_path: StoredPath | None = None  # None for a list that came through a pipe, or as values
    crm_list: CrmList | None = None  # in place of a path
    from_values: bool = False
    is_unnamed: bool = False  # its name is made from its list and its version
    folder: StoredPath | None = None  # where its command was given
    out: StoredPath | None = None
    icp_path: StoredPath | None = None
    icp_file_digest: str = ""  # of the ICP in that file, when the run's was changed on the page
    columns: Annotated[tuple[str, ...], BeforeValidator(_as_columns)] = Field(
        (), validation_alias=AliasChoices("columns", "column")
    )
    sheet: str | None = None
    find_domains: bool = False
    search_web: bool = False
    usual_column: str = ""  # the one that most addresses came from
    suppress: StoredOrigin | None = None  # an upload has none, and only its domains are stored
    sample: Sample | None = None
    sampled_version: str = ""  # set while a refresh has gone back from it to a whole version
    max_age: timedelta = timedelta(days=30)
    batch: bool = False
    fresh_since: datetime | None = None  # no note from before this is reused
    refresh_since: datetime | None = None  # the last refresh read again all that is older

    @property
    def origin(self) -> Origin | None:
        """Return the file or the CRM's list that the run's rows came from, if either."""
        return self.list_path or self.crm_list

    @property
    def has_no_command(self) -> bool:
        """Tell whether a program or the page started the run, so that no command resumes it."""
        return self.from_values or (self.crm_list is not None and self.folder is None)

    @property
    def output_path(self) -> Path | None:
        """Return the file that the results go to, which for a sample is the sample's own."""
        return self.sample.out if self.sample else self.out

    def writing_to(self, out: Path | None) -> Self:
        """Return a copy whose `output_path` is `out`, or an unchanged one if that is None."""
        if out and self.sample:
            return self.model_copy(update={"sample": self.sample.model_copy(update={"out": out})})
        return self.model_copy(update={"out": out or self.out})

    def recheck(self, as_of: datetime, again: "Pass | None" = None) -> Recheck:
        """Return the policy by which the run takes findings and pages that are there already."""
        return Recheck(
            as_of=as_of,
            max_age=self.max_age,
            read_since=latest(self.fresh_since, self.refresh_since),
            asked_since=self.fresh_since if again is Pass.FRESH else None,
        )


class Budget(NamedTuple):
    amount: Micros
    given: bool = True  # else it yields to the run's own, which `resume` may just have changed


class Pass(StrEnum):
    """Says why a run goes over its domains again."""

    RUN = auto()  # its list has changed, or its notes are old
    FRESH = auto()
    REFRESH = auto()


class Placement(StrEnum):
    """Says where a run stands in the list of runs."""

    LATEST = auto()
    LAST = auto()  # so that a command with no RUN still means the user's own
    HIDDEN = auto()  # from lists and from sweepers
