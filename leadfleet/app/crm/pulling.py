"""Pulls lists from a CRM, for a run or for its suppression list."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from leadfleet.config.settings import Settings
from leadfleet.records.crm_list import CrmList
from leadfleet.records.crm_name import CrmName
from leadfleet.records.pulled_list import Pull, PulledList


def puller(settings: Settings) -> Pull:
    """Return the function by which the producer, which knows no CRM, gets a list's values."""
    return partial(pull_list, settings)


def pull_list(settings: Settings, source: CrmList, columns: Sequence[str] = ()) -> PulledList:
    """Return every company of a CRM's list, with these columns too, or raise `Fault`."""
    # `requests` is slow to import, and most runs need no CRM.
    from leadfleet.crm.pull import pull
    from leadfleet.crm.registry import VENDORS

    with VENDORS[source.crm].open_lists(settings) as lists:
        return pull(lists, source.name, columns)


def lists_in(settings: Settings, crm: CrmName) -> list[CrmList]:
    """Return the lists of companies that a CRM has, in the order of their names.

    Lists that share a name are given by their API names or IDs.
    """
    from leadfleet.crm.registry import VENDORS

    with VENDORS[crm].open_lists(settings) as lists:
        known = lists.all()
    uses = Counter(saved.name for saved in known)
    names = [saved.name if uses[saved.name] == 1 else saved.unique_name for saved in known]
    return [CrmList(crm, name) for name in sorted(names, key=str.casefold)]


def internal_names(settings: Settings, crm: CrmName) -> list[str]:
    """Return the internal names of the properties that a list from this CRM can have as columns."""
    from leadfleet.crm.registry import VENDORS

    with VENDORS[crm].open_lists(settings) as lists:
        return [column.name for column in lists.columns()]
