"""Defines the error by which `qualify` hands over the results of a run that stopped early."""

from leadfleet.errors import Fault
from leadfleet.records.row import Cells
from leadfleet.records.status import RunStatus


class Unfinished(Fault):
    """A run stopped before every domain had a result. `rows` has the results so far."""

    def __init__(self, message: str, status: RunStatus, rows: list[Cells]) -> None:
        super().__init__(message)
        self.status = status
        self.rows = rows
