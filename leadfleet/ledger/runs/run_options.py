"""What a run was last started with."""

from datetime import datetime, timedelta
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated, NamedTuple, Self
from urllib.parse import unquote

from pydantic import AliasChoices, BeforeValidator, Field, PlainSerializer

from leadfleet.records.base import Record
from leadfleet.records.money import Micros
from leadfleet.records.recheck import Recheck, latest


def _stored(path: Path) -> str:
    """JSON holds only Unicode, and a file's name may be any bytes."""
    return str(path) if str(path).isprintable() else path.as_uri()


def _restored(text: object) -> object:
    is_uri = isinstance(text, str) and text.startswith("file://")
    return unquote(str(text)[len("file://") :], errors="surrogateescape") if is_uri else text


def _several(stored: object) -> object:
    """Formats 1 and 2 stored one column, or none."""
    return [stored] if isinstance(stored, str) else stored or ()


StoredPath = Annotated[Path, BeforeValidator(_restored), PlainSerializer(_stored, when_used="json")]


class Sample(Record):
    size: int
    of: int  # the domains in the whole list
    out: StoredPath | None


class Options(Record):
    """Omitted options are reused on resume; `sample` is not."""

    list_path: StoredPath | None = None  # None for a list that came through a pipe, or as values
    from_values: bool = False
    is_unnamed: bool = False  # its name is made from its list and its version
    folder: StoredPath | None = None  # where its command was given
    out: StoredPath | None = None
    icp_path: StoredPath | None = None
    icp_file_digest: str = ""  # of the ICP in that file, when the run's was changed on the page
    columns: Annotated[tuple[str, ...], BeforeValidator(_several)] = Field(
        (), validation_alias=AliasChoices("columns", "column")
    )
    usual_column: str = ""  # the one that most addresses came from
    suppress: StoredPath | None = None
    sample: Sample | None = None
    sampled_version: str = ""  # set while a refresh has gone back from it to a whole version
    max_age: timedelta = timedelta(days=30)
    batch: bool = False
    fresh_since: datetime | None = None  # no note from before this is reused
    refresh_since: datetime | None = None  # the last refresh read again all that is older

    @property
    def usual_out(self) -> Path | None:
        return self.sample.out if self.sample else self.out

    def writing_to(self, out: Path | None) -> Self:
        if out and self.sample:
            return self.model_copy(update={"sample": self.sample.model_copy(update={"out": out})})
        return self.model_copy(update={"out": out or self.out})

    def recheck(self, as_of: datetime) -> Recheck:
        """Return the policy by which the run takes findings and pages that are there already."""
        read_since = latest(self.fresh_since, self.refresh_since)
        return Recheck(as_of=as_of, max_age=self.max_age, read_since=read_since)


class Budget(NamedTuple):
    amount: Micros
    given: bool = True  # else it yields to the run's own, which `resume` may just have changed


class Pass(StrEnum):
    """Why a run goes over its domains again."""

    RUN = auto()  # its list has changed, or its notes are old
    FRESH = auto()
    REFRESH = auto()


class Placement(StrEnum):
    """Where a run stands among the others."""

    LATEST = auto()
    LAST = auto()  # so that a command with no RUN still means the user's own
    HIDDEN = auto()  # from lists and from sweepers
