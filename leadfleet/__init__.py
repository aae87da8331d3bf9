"""Qualify a lead list against an ideal customer profile, with quotes that code has checked."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from leadfleet.errors import BadInput, Conflict, Fault, NotFound

if TYPE_CHECKING:
    from leadfleet.client import Client, Run, RunStatus, Unfinished, qualify

__all__ = [
    "BadInput",
    "Client",
    "Conflict",
    "Fault",
    "NotFound",
    "Run",
    "RunStatus",
    "Unfinished",
    "qualify",
]


def __getattr__(name: str) -> Any:
    """Load the API at its first use, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module 'leadfleet' has no attribute {name!r}")
    return getattr(import_module("leadfleet.client"), name)


def __dir__() -> list[str]:
    return __all__
