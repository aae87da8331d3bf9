"""Defines a request to qualify a list, with the options that the front ends offer.

A field that is annotated with an `Option` becomes a flag, a Python keyword and an HTTP key, as its
`offered_by` says. `--help` lists the flags in the order of the fields.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal, get_args, get_origin

from leadfleet.config.option import FrontEnd, Option, OptionField
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.crm_list import CrmList, Origin
from leadfleet.records.money import MAX_BUDGET_USD

if TYPE_CHECKING:  # `--help` imports this module, and should not wait for pydantic
    from leadfleet.config.icp import Icp


@dataclass(frozen=True)
class Submission:
    """Holds a list and the options for its run.

    Paths are absolute. An option that is None keeps the run's stored value, or the default.
    """

    leads: Path | CrmList | BinaryIO | list[object] | None  # None keeps the run's own
    icp: Annotated[
        "Path | Icp | None",
        Option(
            offered_by=FrontEnd.ALL,
            help="The ICP. A new run uses ./icp.toml, else the default.",
            http_help="The text of an ICP file.",
            metavar="FILE",
            max_length=200_000,
        ),
    ] = None
    out: Annotated[
        Path | None,
        Option(
            offered_by=FrontEnd.CLI,
            help="A .csv, .xlsx or .jsonl file. Default: LIST.qualified.csv.",
            metavar="FILE",
        ),
    ] = None
    columns: Annotated[
        Sequence[str],
        Option(
            offered_by=FrontEnd.ALL,
            help="The website column, by name or number (from 1). "
            "Repeat it for those to fall back on.",
            http_help="The key that holds the website, or several in order of preference.",
            alias="column",
            metavar="NAME",
        ),
    ] = ()
    sheet: Annotated[
        str | None,
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.PYTHON,
            help="A workbook's sheet, by name or number. Default: the first with websites.",
            metavar="NAME",
        ),
    ] = None
    find_domains: Annotated[
        bool | None,
        Option(
            offered_by=FrontEnd.ALL,
            help="Look up the website of a row that has only a name. This may send the model "
            "its name, place and industry. The run keeps this.",
        ),
    ] = None
    search_web: Annotated[
        bool | None,
        Option(
            offered_by=FrontEnd.ALL,
            help="The same, and pay about $0.01 for a web search for each name still missing.",
        ),
    ] = None
    name: Annotated[
        str | None,
        Option(
            offered_by=FrontEnd.ALL, help="The run's name. Default: the list's.", metavar="NAME"
        ),
    ] = None
    budget: Annotated[
        Decimal | None,
        Option(
            offered_by=FrontEnd.ALL,
            help="The most that the run may spend in all.",
            http_help="Dollars, in all.",
            metavar="USD",
            minimum=0,
            maximum=MAX_BUDGET_USD,
        ),
    ] = None
    suppress: Annotated[
        Path | CrmList | None,
        Option(
            offered_by=FrontEnd.ALL,
            help="Companies to skip, such as customers: a file, hubspot:SEGMENT or "
            "salesforce:LIST_VIEW.",
            http_help="Companies to skip: hubspot:SEGMENT or salesforce:LIST_VIEW. "
            "With false, the run forgets its own.",
            metavar="LIST",
        ),
    ] = None
    sample: Annotated[
        int | None,  # None is always the whole list
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.SUBMIT | FrontEnd.HTTP,
            help="Judge N random domains, into LIST.sample.csv.",
            http_help="Judge only so many domains.",
            metavar="N",
            minimum=1,
        ),
    ] = None
    max_age: Annotated[
        timedelta | None,
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.PYTHON,
            help="Read again any evidence older than this. Default: 30.",
            metavar="DAYS",
        ),
    ] = None
    batch: Annotated[
        bool | None,
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.PYTHON,
            help="Use Message Batches: half price, mostly within hours. The run keeps this.",
        ),
    ] = None
    keep_icp: Annotated[
        Literal["file", "page"] | None,
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.SUBMIT,
            help="file or page, if the ICP was changed on the review page.",
            metavar="WHICH",
        ),
    ] = None
    fresh: Annotated[
        bool,
        Option(
            offered_by=FrontEnd.CLI | FrontEnd.PYTHON,
            help="Read and judge every site again. Overrides still hold.",
        ),
    ] = False
    no_suppress: Annotated[
        bool, Option(offered_by=FrontEnd.CLI, help="Forget the run's --suppress list.")
    ] = False
    take_overrides: Annotated[
        bool,
        Option(
            offered_by=FrontEnd.ALL,
            help="Also those that other runs have under another ICP.",
            http_help="Also those made under another ICP.",
        ),
    ] = False

    # No user gives the fields below.
    is_upload: bool = False  # its file will be gone, so the run does not follow it
    suppress_is_upload: bool = False  # the same for the suppression list
    amends: bool = False  # the named run, whose files, model and bounds stay as they are
    retry_failed: bool = False  # if the run has finished
    icp_id: str = ""  # of the ICP that a person chose to start from
    usual_icp: Path | None = None  # for a new run that is given none, if that file exists
    # With a folder, a run that is given no `out` has one beside its list or, for a pipe, there.
    out_folder: Path | None = None

    def __post_init__(self) -> None:
        if self.suppress and self.no_suppress:
            raise BadInput(GiveOption("Give {} or {}, and not both.", "suppress", "no_suppress"))
        if self.search_web and self.find_domains is False:
            raise BadInput(
                GiveOption("Give {} or {}, and not both.", "search_web", "no_find_domains")
            )
        if self.sample is not None and not (isinstance(self.sample, int) and self.sample > 0):
            raise BadInput(
                GiveOption("{} is a number of domains. Give 1 or more, or leave it out.", "sample")
            )

    @property
    def list_path(self) -> Path | None:
        """Return the list's file, or None if it cannot be read again, as an upload or a pipe."""
        if not isinstance(self.leads, Path) or self.is_upload or self.leads.is_fifo():
            return None
        return self.leads.resolve()

    @property
    def crm_list(self) -> CrmList | None:
        return self.leads if isinstance(self.leads, CrmList) else None

    @property
    def origin(self) -> Origin | None:
        """Return the file or the CRM's list where the leads can be read again, if there is one."""
        return self.list_path or self.crm_list

    @property
    def has_values(self) -> bool:
        """Tell whether the leads are uploaded, given as values or already stored."""
        return self.is_upload or self.leads is None or isinstance(self.leads, list)

    @property
    def stem(self) -> str:
        """Return the name that the run and its files take by default."""
        if isinstance(self.leads, Path):
            return self.leads.stem
        if isinstance(self.leads, CrmList):
            return self.leads.name
        return "leads" if self.has_values else "stdin"


def options_of(front_end: FrontEnd) -> dict[str, OptionField]:
    """Return the options that a front end offers, by the names that its users know."""
    offered = []
    for field in fields(Submission):
        if get_origin(field.type) is not Annotated:
            continue
        value_type, option = get_args(field.type)
        if front_end in option.offered_by:
            offered.append(OptionField(field.name, value_type, field.default, option))
    return {field.name: field for field in offered}
