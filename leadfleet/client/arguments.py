"""Validates a Python caller's arguments, and converts them to what the use cases take."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, ParamSpec, Protocol, TypedDict, TypeVar

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import parse_icp
from leadfleet.config.option import FrontEnd, OptionField
from leadfleet.config.submission import options_of
from leadfleet.errors import BadInput
from leadfleet.records.crm_list import CrmList, Origin, parse_origin
from leadfleet.records.money import budget_of

FilePath = str | os.PathLike[str]
Dollars = float | Decimal
P = ParamSpec("P")
R = TypeVar("R")


class DataFrame(Protocol):
    """Stands for a pandas or Polars frame, so that neither has to be imported."""

    @property
    def columns(self) -> Any: ...


Values = Iterable[str | Mapping[str, Any]] | DataFrame
Leads = FilePath | Values


class QualifyOptions(TypedDict, total=False):
    """Lists the keywords of `qualify` for type checkers, which cannot run `options_of`."""

    icp: FilePath | None
    column: str | int | Sequence[str | int] | None
    sheet: str | int | None
    find_domains: bool | None
    search_web: bool | None
    name: str | None
    budget: Dollars | None
    suppress: FilePath | Literal[False] | None
    max_age: float | timedelta | None
    batch: bool | None
    fresh: bool
    take_overrides: bool


class SubmitOptions(QualifyOptions, total=False):
    """Lists the keywords of `Client.submit` for type checkers."""

    sample: int | None
    keep_icp: Literal["file", "page"] | None


def with_options_of(front_end: FrontEnd) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Make a function's `**` parameter take only a front end's options, and show them in `help`."""
    keywords = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=SubmitOptions.__annotations__.get(name, field.type),
        )
        for name, field in options_of(front_end).items()
    ]

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        signature = signature.replace(parameters=[*own, *keywords])

        @functools.wraps(function)
        def checked(*args: P.args, **kwargs: P.kwargs) -> R:
            for name in kwargs:
                if name not in signature.parameters:
                    raise TypeError(
                        f"{function.__qualname__}() got an unexpected keyword argument {name!r}"
                    )
            return function(*args, **kwargs)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        return checked

    return decorate


def submission_fields(options: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a caller's keywords to those of `Submission`."""
    offered = options_of(FrontEnd.SUBMIT)
    fields: dict[str, Any] = {}
    for name, given in options.items():
        if name == "suppress" and given is False:
            fields["no_suppress"] = True
        else:
            fields[offered[name].attribute] = _convert(offered[name], given)
    return fields


def _convert(field: OptionField, given: Any) -> object:
    """Convert a value with the option's own converter, or else with the one for its type."""
    converters: dict[str, Callable[[Any], object]] = {
        "icp": icp_of,
        "column": columns_of,
        "sheet": lambda given: None if given is None else str(given),
        "budget": dollars_of,
        "max_age": age_of,
        "suppress": suppression_of,
    }
    if field.name in converters:
        return converters[field.name](given)
    if field.type == Path | None:
        return path_of(given, field.name)
    if field.type == str | None:
        return text_of(given, field.name)
    if field.type == int | None:
        return count_of(given)
    return given


def text_of(given: object, name: str) -> str | None:
    """Return a string or an integer as text. `name` is the argument's, for the error."""
    if given is None:
        return None
    if not isinstance(given, str | Integral):
        raise BadInput(f"`{name}` is a {type(given).__name__}. Give it as text.")
    return str(given)


def columns_of(given: object) -> list[str]:
    """Return one or several column names or numbers as a list of text, without blanks."""
    columns = given if isinstance(given, list | tuple) else [given]
    texts = [text_of(column, "column") for column in columns]
    return [text for text in texts if text]


def count_of(given: Any) -> Any:
    """Convert an integer of any type, such as NumPy's, to `int`. Leave other values alone."""
    return int(given) if isinstance(given, Integral) else given


def path_of(given: FilePath | None, name: str) -> Path | None:
    """Return a path expanded and resolved. `name` is the argument's, for the error."""
    if given is None:
        return None
    if not isinstance(given, str | os.PathLike) or not given:
        raise BadInput(f"`{name}` is {repr(given)[:40]}. Give the path of a file.")
    return Path(given).expanduser().resolve()


def suppression_of(given: FilePath | None) -> Origin | None:
    """Return the CRM's list or the file that holds the companies to skip."""
    return _crm_list_of(given) or path_of(given, "suppress")


def _crm_list_of(given: object) -> CrmList | None:
    """Return the CRM's list that a string names. A `Path` is always a file."""
    origin = parse_origin(given) if isinstance(given, str) else None
    return origin if isinstance(origin, CrmList) else None


def leads_of(given: Leads) -> Origin | list[object]:
    """Return a CRM's list, the path of an existing list file, or else the leads as a list."""
    if crm_list := _crm_list_of(given):
        return crm_list
    if not isinstance(given, str | os.PathLike):
        return values_of(given)
    path = Path(given).expanduser().absolute()
    if not os.path.exists(path):  # noqa: PTH110 - it never raises
        raise BadInput(
            f"There is no file {str(given)[:200]!r}. Check the path or, for one domain, give a "
            'list like ["acme.com"].'
        )
    return path


def values_of(given: Any) -> list[object]:
    """Return the leads in an iterable or a DataFrame as a list."""
    if hasattr(type(given), "collect"):  # a lazy frame
        given = given.collect()
    if hasattr(given, "columns"):
        return _rows_of(given)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise BadInput(
            f"The leads are one {type(given).__name__}. Give a list of domains or of mappings, or "
            "a DataFrame."
        )
    return list(given)


def _rows_of(frame: Any) -> list[object]:
    """Return a dict for each row of a DataFrame. A named pandas index counts as columns."""
    index = getattr(frame, "index", None)
    index_names = getattr(index, "names", ())
    if any(index_names):
        is_in_columns = set(index_names) <= set(frame.columns)
        frame = frame.reset_index(drop=is_in_columns)
    if len(set(frame.columns)) < len(frame.columns):
        raise BadInput("The DataFrame has two columns of one name. Rename one of them.")
    if hasattr(frame, "to_dicts"):  # Polars
        return list(frame.to_dicts())
    return list(frame.to_dict("records"))


def icp_of(given: FilePath | None) -> Path | Icp | None:
    """Parse a string of several lines as an ICP's TOML, and take anything else as a path."""
    if isinstance(given, str) and "\n" in given:
        return parse_icp(given)
    return path_of(given, "icp")


def dollars_of(given: Dollars | None) -> Decimal | None:
    """Validate a budget, and return it as a `Decimal`."""
    return None if given is None else budget_of(str(given))


def age_of(given: float | timedelta | None, keyword: str = "max_age") -> timedelta | None:
    """Validate an age in days or as a `timedelta`, and return it as a `timedelta`."""
    if given is None:
        return None
    days = given / timedelta(days=1) if isinstance(given, timedelta) else given
    if not (isinstance(days, Real) and 0 <= float(days) < 100_000):
        raise BadInput(f"`{keyword}` is a number of days, or a timedelta. Give 0 to 99,999.")
    return timedelta(days=float(days))
