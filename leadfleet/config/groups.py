"""Works with the groups among an ICP's criteria, which are those that have `any_of`."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.records.codes import Verdict


class Groups:
    """Holds an ICP's groups, each after the groups that it has as members."""

    def __init__(self, criteria: Sequence[Criterion]) -> None:
        """Raise ValueError if a group names what is no criterion, or is its own member."""
        self._criteria = criteria
        groups = {criterion.id: criterion for criterion in criteria if criterion.any_of}
        for group in groups.values():
            _require_members(group, [criterion.id for criterion in criteria])
        sorter = TopologicalSorter({name: group.any_of for name, group in groups.items()})
        try:
            self.in_order = [groups[name] for name in sorter.static_order() if name in groups]
        except CycleError as error:
            circle = " has ".join(reversed(error.args[1]))
            raise ValueError(f"a group cannot be its own member ({circle}); take one out") from None

    def verdicts(self, known: Mapping[str, Verdict]) -> dict[str, Verdict]:
        """Return every criterion's verdict, given some of those that are not groups."""
        verdicts = {c.id: known.get(c.id, Verdict.UNKNOWN) for c in self._criteria}
        for group in self.in_order:
            verdicts[group.id] = any_of(verdicts[name] for name in group.any_of)
        return verdicts

    def deciding(self, kind: Kind) -> set[str]:
        """Return the ids of the criteria of one kind, and of all their members."""
        return self.with_members(c.id for c in self._criteria if c.kind is kind)

    def with_members(self, names: Iterable[str]) -> set[str]:
        """Return these ids, with those of their members at any depth."""
        found = set(names)
        for group in reversed(self.in_order):
            if group.id in found:
                found.update(group.any_of)
        return found

    def worded(self) -> tuple[Criterion, ...]:
        """Return the criteria, with each group worded by the tests that it comes down to."""
        tests = [criterion for criterion in self._criteria if not criterion.any_of]

        def with_wording(group: Criterion) -> Criterion:
            members = self.with_members([group.id])
            return group.with_member_wordings(test.wording for test in tests if test.id in members)

        return tuple(with_wording(c) if c.any_of else c for c in self._criteria)

    @property
    def weightless(self) -> set[str]:
        """Return the ids of the members that count only through their groups."""
        return {c.id for c in self._criteria if c.kind is Kind.MEMBER and not c.points}

    def needless(self, known: Mapping[str, Verdict]) -> set[str]:
        """Return the ids of the members that could change nothing, since their groups are met."""
        verdicts = self.verdicts(known)
        needed = verdicts.keys() - self.weightless
        for group in reversed(self.in_order):
            if group.id in needed and verdicts[group.id] is not Verdict.MET:
                needed.update(group.any_of)
        return verdicts.keys() - needed


def any_of(verdicts: Iterable[Verdict]) -> Verdict:
    """Return met if one verdict is met, not_met if all are not_met, and else unknown."""
    distinct = set(verdicts)
    if Verdict.MET in distinct:
        return Verdict.MET
    return Verdict.NOT_MET if distinct == {Verdict.NOT_MET} else Verdict.UNKNOWN


def with_kinds_of_members(criteria: Sequence[Criterion]) -> tuple[Criterion, ...]:
    """Give a group's members that have no kind the kind `member`, or raise ValueError."""
    group_of = {name: group.id for group in criteria for name in group.any_of}
    return tuple(_with_its_kind(criterion, group_of.get(criterion.id)) for criterion in criteria)


def _with_its_kind(criterion: Criterion, group: str | None) -> Criterion:
    if group is None and criterion.kind is Kind.MEMBER:
        raise ValueError(
            f"{criterion.id} is a member of no group; put it in one, or change its kind"
        )
    if group is None or criterion.kind is not Kind.MUST:
        return criterion
    if "kind" in criterion.model_fields_set:
        raise ValueError(
            f"{criterion.id} is a must-have, so every fit would meet its group {group}; "
            "make it a member, or take it out of the group"
        )
    return criterion.model_copy(update={"kind": Kind.MEMBER})


def _require_members(group: Criterion, ids: Sequence[str]) -> None:
    for name in group.any_of:
        if name not in ids:
            others = [other for other in ids if other != group.id]
            offered = " or ".join(get_close_matches(name, others, 1) or others)
            fix = f"use {offered}" if offered else "add it"
            raise ValueError(f"the group {group.id} names {name}, which is no criterion; {fix}")
