"""Defines the plain values in which a CRM's list reaches the producer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from leadfleet.records.crm_list import CrmList
from leadfleet.records.row import Cells


class PulledList(NamedTuple):
    """Holds every company of a CRM's list. It is never empty, and never only a part."""

    rows: list[Cells]
    website_columns: list[str]  # the best first
    addresses: list[str]  # every website of every company, as the CRM has it
    other_columns: list[str]  # the labels of the properties that were not pulled


# Pulls a list with these columns besides the usual ones, or raises `Fault`.
Pull = Callable[[CrmList, Sequence[str]], PulledList]
