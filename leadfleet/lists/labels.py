"""Reads the column in which a list says whether each account was won or disqualified."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from leadfleet.config.word_lists import CELLS, HEADINGS
from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.columns.website_column import find_column, normalize_heading
from leadfleet.lists.lead_list import LeadList
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Segment

_USUAL_LABELS = {
    Segment.FIT: CELLS.compile("{fit_label}"),
    Segment.NOT_FIT: CELLS.compile("{not_fit_label}"),
}
_BOOLEAN_LABELS = {
    **dict.fromkeys(["true", *CELLS.words("yes")], Segment.FIT),
    **dict.fromkeys(["false", *CELLS.words("no")], Segment.NOT_FIT),
}
_NEGATIVE_HEADING = HEADINGS.compile(r"\b{negative_label}\b")


@dataclass
class Labels:
    """Holds what a label column says of each domain, and how its labels were understood."""

    column: str
    by_domain: dict[str, tuple[Segment, str]] = field(default_factory=dict)  # with the label
    read_as: dict[str, Segment] = field(default_factory=dict)  # by label
    unread: Counter[str] = field(default_factory=Counter)  # rows, by a label that means neither
    conflicting: list[str] = field(default_factory=list)  # domains with rows of both kinds


def read_labels(
    leads: LeadList, column: str, fit: Collection[str], not_fit: Collection[str]
) -> Labels:
    """Read each domain's label in `column` as a fit or not.

    `fit` and `not_fit` are labels that the user has explained. They outrank the usual words.
    """
    index = find_column(column, leads.header, len(leads.header), "The list", "label")
    labels = Labels(tidy(leads.header[index]))
    explained = _explained_labels(labels.column, fit, not_fit)

    found: defaultdict[str, dict[Segment, str]] = defaultdict(dict)
    rows = (row for chunk in leads.chunks for row in unpack_rows(chunk) if not row.skip)
    for row in rows:
        text = row.text(index)
        if segment := explained.get(_key(text)) or _usual_meaning(text):
            found[row.domain][segment] = text
            labels.read_as[text] = segment
        elif text:
            labels.unread[text] += 1
    for domain, meanings in found.items():
        if len(meanings) > 1:
            labels.conflicting.append(domain)
        else:
            labels.by_domain[domain] = meanings.popitem()

    _check_labels_were_found(labels, (*fit, *not_fit))
    return labels


def _explained_labels(
    heading: str, fit: Collection[str], not_fit: Collection[str]
) -> dict[str, Segment]:
    """Return the meaning of the user's labels, and of yes and no where that is safe to assume."""
    fit_keys = set(map(_key, fit))
    not_fit_keys = set(map(_key, not_fit))
    if both := fit_keys & not_fit_keys:
        raise BadInput(
            GiveOption(
                "{label!r} is given for both {} and {}. Choose one.",
                "fit",
                "not_fit",
                label=both.pop(),
            )
        )
    explained = dict.fromkeys(fit_keys, Segment.FIT) | dict.fromkeys(not_fit_keys, Segment.NOT_FIT)
    # Under "Disqualified", or once the user has explained a yes or a no, a yes may mean either.
    if (
        _NEGATIVE_HEADING.search(normalize_heading(heading))
        or explained.keys() & _BOOLEAN_LABELS.keys()
    ):
        return explained
    return explained | _BOOLEAN_LABELS


def _check_labels_were_found(labels: Labels, explained: Collection[str]) -> None:
    seen = set(map(_key, labels.read_as))
    for text in explained:
        if _key(text) not in seen:
            raise BadInput(
                f'No row has {text!r} in the column "{labels.column}". Check the spelling.'
            )
    if not labels.read_as:
        commonest = ", ".join(repr(text[:40]) for text, _ in labels.unread.most_common(8))
        raise BadInput(
            f'The column "{labels.column}" holds {commonest or "nothing"}, and none of that is '
            "plainly won or disqualified.",
            GiveOption("Say what means which, with {} and {}.", "fit", "not_fit"),
        )


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def _usual_meaning(text: str) -> Segment | None:
    words = normalize_heading(text.replace("closedwon", "closed won"))
    for segment, pattern in _USUAL_LABELS.items():
        if pattern.fullmatch(words):
            return segment
    return None
