"""Defines the HTTP API's requests and replies, as its OpenAPI document shows them."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator

from leadfleet.config.icp_file import parse_icp
from leadfleet.config.option import FrontEnd
from leadfleet.config.submission import options_of
from leadfleet.errors import BadInput
from leadfleet.records.codes import Reason, Segment, Status
from leadfleet.records.crm_list import CrmList, parse_crm_list
from leadfleet.records.money import MAX_BUDGET_USD
from leadfleet.records.status import Pause, State, Wait

MAX_BODY_BYTES = 20_000_000
MAX_LEADS_TO_START = 50_000
MAX_LEADS_TO_ADD = 1000
MAX_WAIT_S = 120
MAX_PAGE = 1000

_LEADS_HELP = (
    "Each a domain, or an object with a website or a work e-mail address and any other keys."
)
_CrmListName = Annotated[str, Field(max_length=500)]
_Warnings = Annotated[
    list[str], Field(description="What went wrong without stopping it, such as an unread list.")
]
# Pydantic reads any other option by the type that `Submission` gives it.
_TYPE_OVERRIDES: dict[str, Any] = {
    "icp": str | None,
    "column": Annotated[str, Field(max_length=500)] | list[str] | None,
    "suppress": _CrmListName | Literal[False] | None,
}


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid")


def _option_fields() -> dict[str, Any]:
    """Describe the options of `Submission` to pydantic."""
    definitions = {}
    for name, field in options_of(FrontEnd.HTTP).items():
        option = field.option
        definition = Field(
            None if name in _TYPE_OVERRIDES else field.default,
            description=option.http_help or option.help,
            ge=option.minimum,
            le=option.maximum,
            max_length=option.max_length,
        )
        definitions[name] = (_TYPE_OVERRIDES.get(name, field.type), definition)
    return definitions


_Options = create_model("_Options", __base__=_Request, **_option_fields())


class NewRun(_Options):
    name: str = Field(max_length=255)  # required here, since it is part of the run's address
    leads: Annotated[list[Any], Field(max_length=MAX_LEADS_TO_START)] | _CrmListName | None = Field(
        None,
        description=f"{_LEADS_HELP} Or, in place of the array, hubspot:SEGMENT or "
        "salesforce:LIST_VIEW. Left out, a run keeps its own.",
    )

    @field_validator("name")
    @classmethod
    def _fits_a_path(cls, name: str) -> str:
        if re.search(r"(^|/)\.\.?(/|$)|/(results|leads|refresh|diff)?$", name.strip()):
            raise ValueError("it could not be told from the rest of an address; choose another")
        return name

    def submitted_leads(self) -> list[object] | CrmList | None:
        return _crm_list(self.leads, "leads") if isinstance(self.leads, str) else self.leads

    def submission_fields(self) -> dict[str, Any]:
        """Convert the request's options to the keywords of `Submission`."""
        given = dict(self)
        if given["icp"] is not None:
            given["icp"] = parse_icp(given["icp"].removeprefix("\ufeff"))
        column = given["column"]
        if isinstance(column, str):
            given["column"] = [column]
        elif column is None:
            given["column"] = []
        fields = {field.attribute: given[name] for name, field in options_of(FrontEnd.HTTP).items()}
        if fields["suppress"] is False:
            fields |= {"suppress": None, "no_suppress": True}
        elif fields["suppress"] is not None:
            fields["suppress"] = _crm_list(fields["suppress"], "suppress")
        return fields


def _crm_list(text: str, key: str) -> CrmList:
    """Parse the name of a CRM's list. No text is ever a path, which would be one on the server."""
    crm_list = parse_crm_list(text)
    if crm_list is None:
        raise BadInput(
            f"`{key}` is {text[:60]!r}. As text, give hubspot:SEGMENT or salesforce:LIST_VIEW."
        )
    return crm_list


class Refresh(_Request):
    max_age: float | None = Field(None, ge=0, le=36_500, description="In days. Default: the run's.")
    budget: Decimal | None = Field(
        None, ge=0, le=MAX_BUDGET_USD, description="Its own. Default: 10."
    )


class Schedule(_Request):
    every: float | None = Field(None, gt=0, le=366, description="In days. Default: 7.")
    budget: Decimal | None = Field(
        None, ge=0, le=MAX_BUDGET_USD, description="For each period. Default: 10."
    )


class ResultQuery(_Request):
    segment: Segment | None = None
    status: Status | None = None
    offset: int = Field(0, ge=0, description="The row of the list to start from.")
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class SheetQuery(_Request):
    segment: list[Segment] = Field([], description="Only these segments. Repeatable.")
    min_score: int | None = Field(None, ge=0, le=100)


class Sheet(BaseModel):
    results: list[dict[str, Any]]


class NewLeads(_Request):
    leads: list[Any] = Field(min_length=1, max_length=MAX_LEADS_TO_ADD, description=_LEADS_HELP)


class RunState(BaseModel):
    name: str
    state: State
    paused_for: Pause | None
    waiting_for: Wait | None
    total: int
    queued: int
    running: int
    in_batches: int
    done: int
    failed: int
    needs_review: int
    segments: dict[Segment, int]
    reasons: dict[Reason, int]
    setbacks: dict[Reason, int]
    spent_usd: float
    doubtful_usd: float
    reserved_for_batches_usd: float
    budget_usd: float
    workers: int
    watch: dict[str, Any] | None = Field(description="Its schedule, if it has one.")
    last_refresh: dict[str, Any] | None = Field(description="What that read, cost and found.")
    undelivered_events: int
    trouble: str | None = Field(description="Why the run is not getting on, and the fix.")


class AcceptedWork(RunState):
    warnings: _Warnings


class StartedRun(AcceptedWork):
    rules: list[dict[str, Any]] = Field(description="What each column rule has ruled out.")


class Runs(BaseModel):
    runs: list[RunState]


class ResultPage(BaseModel):
    results: list[dict[str, Any]] = Field(description="Rows, with the export's columns.")
    next_offset: int | None = Field(description="The `offset` of the next page, if there is one.")


class LeadResults(BaseModel):
    results: list[dict[str, Any]] = Field(description="A row for each lead, in the order sent.")
    run: RunState
    warnings: _Warnings


class ErrorDetail(BaseModel):
    code: str
    message: str = Field(description="The cause and the fix.")


class ErrorReply(BaseModel):
    error: ErrorDetail
