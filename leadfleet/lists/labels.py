"""What a list says its accounts turned out to be: won, or disqualified."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from leadfleet.errors import BadInput, GiveOption
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.columns.website_column import find_column, plain
from leadfleet.lists.lead_list import LeadList
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Segment

# "Lost" is in neither: a deal can be lost to a rival at a company that fits perfectly.
_WORDS = {
    Segment.FIT: re.compile(r"(closed )?won|customer|client|(good )?fit|good|qualified"),
    Segment.NOT_FIT: re.compile(
        r"(dis|un|not )qualified|dq|(not|not a|no|bad|poor) fit|bad|rejected|out of icp"
    ),
}
_YES, _NO = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
_ASKS_IF_BAD = re.compile(
    r"\b(disqualif\w*|unqualif\w*|dq|lost|reject\w*|churn\w*|bad|not|exclud\w*)\b"
)


@dataclass
class Labels:
    column: str
    by_domain: dict[str, tuple[Segment, str]] = field(default_factory=dict)
    read_as: dict[str, Segment] = field(default_factory=dict)  # by label
    unread: Counter[str] = field(default_factory=Counter)  # rows, by a label that means neither
    conflicting: list[str] = field(default_factory=list)  # domains with rows of both kinds


def read_labels(
    leads: LeadList, column: str, fit: Collection[str], not_fit: Collection[str]
) -> Labels:
    """`fit` and `not_fit` are labels that the user has explained; they outrank the usual words."""
    index = find_column(column, leads.header, len(leads.header), "The list", "label")
    labels = Labels(tidy(leads.header[index]))
    if both := {_key(text) for text in fit} & {_key(text) for text in not_fit}:
        raise BadInput(
            GiveOption(
                "{label!r} is given for both {} and {}. Choose one.",
                "fit",
                "not_fit",
                label=both.pop(),
            )
        )
    given = {_key(text): Segment.FIT for text in fit}
    given |= {_key(text): Segment.NOT_FIT for text in not_fit}
    # Under "Disqualified", or once the user has explained one of them, a yes is not ours to read.
    if not (_ASKS_IF_BAD.search(plain(labels.column)) or given.keys() & {*_YES, *_NO}):
        given |= dict.fromkeys(_YES, Segment.FIT) | dict.fromkeys(_NO, Segment.NOT_FIT)

    found: defaultdict[str, dict[Segment, str]] = defaultdict(dict)
    for row in (row for chunk in leads.chunks for row in unpack_rows(chunk) if not row.skip):
        text = row.text(index)
        if segment := given.get(_key(text)) or _usual_meaning(text):
            found[row.domain][segment], labels.read_as[text] = text, segment
        elif text:
            labels.unread[text] += 1
    for domain, meanings in found.items():
        if len(meanings) > 1:
            labels.conflicting.append(domain)
        else:
            labels.by_domain[domain] = meanings.popitem()

    read = set(map(_key, labels.read_as))
    if absent := [text for text in (*fit, *not_fit) if _key(text) not in read]:
        raise BadInput(
            f'No row has {absent[0]!r} in the column "{labels.column}". Check the spelling.'
        )
    if not found:
        held = ", ".join(repr(text[:40]) for text, _ in labels.unread.most_common(8)) or "nothing"
        raise BadInput(
            f'The column "{labels.column}" holds {held}, and none of that is plainly won or '
            "disqualified.",
            GiveOption("Say what means which, with {} and {}.", "fit", "not_fit"),
        )
    return labels


def _key(text: str) -> str:
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def _usual_meaning(text: str) -> Segment | None:
    words = plain(text.replace("closedwon", "closed won"))
    return next((segment for segment, usual in _WORDS.items() if usual.fullmatch(words)), None)
