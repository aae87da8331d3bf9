"""Defines a person's decision on a domain, which users know as an override."""

from datetime import datetime

from leadfleet.records.base import Record
from leadfleet.records.codes import Segment

MAX_COMMENT_CHARS = 1000


class Override(Record):
    """Holds a person's segment for a domain. It stands beside the machine's verdict, and wins."""

    segment: Segment | None  # None takes an earlier one back
    comment: str = ""
    icp_version: str  # the ICP that the person had in mind
    at: datetime
