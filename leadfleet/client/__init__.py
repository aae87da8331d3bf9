"""Provides the Python API. docs/python.md is its manual."""

from leadfleet.client.client import Client, qualify
from leadfleet.client.run import Run
from leadfleet.client.unfinished import Unfinished
from leadfleet.records.status import RunStatus

__all__ = ["Client", "Run", "RunStatus", "Unfinished", "qualify"]
