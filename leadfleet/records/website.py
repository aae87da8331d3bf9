"""Defines what a row says of a company with no website, and what is found out about that website.

Until its website is known, such a row has a key in place of a domain. The key looks like a domain,
so that it can be queued, screened and sampled like one, and its ending can never be registered.
"""

import re
from datetime import datetime
from enum import StrEnum, auto

from leadfleet.records.base import Record
from leadfleet.records.codes import Skip
from leadfleet.records.override import Override

KEY_ENDING = ".invalid"
ROW_KEY = re.compile(r"[a-z0-9-]+\.[0-9a-f]{12}\.invalid")
ADVICE_ON_A_DOUBT = "Confirm the website, or correct it."


def is_row_key(domain: str) -> bool:
    """Tell whether a row's or a job's domain is only a key that stands for one."""
    return domain.endswith(KEY_ENDING)


class Place(Record):
    """Says where a company is. Any part may be empty."""

    city: str = ""
    state: str = ""
    country: str = ""  # a code of two letters
    postcode: str = ""


class NameQuery(Record):
    """Holds all that a look-up knows of a company."""

    name: str
    place: Place = Place()
    industry: str = ""
    phones: tuple[str, ...] = ()  # never sent to the model
    is_place_private: bool = False  # it may be a person's, and so is not sent either
    only_searches: bool = False  # an earlier look-up has tried all else

    @property
    def can_be_confirmed(self) -> bool:
        """Tell whether the row has anything beside the name that a site could agree with."""
        return bool(self.phones or self.place.city or self.place.state or self.place.postcode)


class Source(StrEnum):
    """Says where the idea for a website came from."""

    LEDGER = auto()
    GUESS = auto()
    MODEL = auto()
    SEARCH = auto()
    PERSON = auto()
    LINK = auto()  # the row's own, to a page of a site that may be a directory


_SOURCES = {
    Source.LEDGER: "a company of this name that was judged before",
    Source.GUESS: "guessed from the name",
    Source.MODEL: "suggested by the model",
    Source.SEARCH: "a web search",
    Source.PERSON: "given by a person",
    Source.LINK: "the row's link",
}


class Quote(Record):
    """Holds words that code has found on a page."""

    text: str
    url: str


class Match(Record):
    """Describes a site that names the company."""

    domain: str
    source: Source
    naming: Quote | None = None  # where the site gives the name
    agrees_on: str = ""  # such as "city", if the site confirms more than the name
    agreement: Quote | None = None

    @property
    def is_certain(self) -> bool:
        """Tell whether the match needs no review."""
        if self.source is Source.LINK:
            return self.naming is not None
        return self.source is Source.PERSON or bool(self.agrees_on)


class Website(Record):
    """Holds the outcome of looking for one company's website."""

    name: str
    at: datetime
    match: Match | None = None
    rivals: tuple[str, ...] = ()  # sites that matched equally well, of which none was taken
    tried: tuple[str, ...] = ()  # if none was taken
    unread: tuple[str, ...] = ()  # those of them that answered, and could not be read
    was_searched: bool = False
    is_ruled_out: bool = False  # a person has said that the site which it had is wrong
    replaces: str = ""  # the domain that the row itself gives
    is_suppressed: bool = False
    is_name_suppressed: bool = False  # the row has only a name, which the suppression list has

    @property
    def domain(self) -> str:
        return self.match.domain if self.match else ""

    @property
    def is_typed(self) -> bool:
        """Tell whether it is a person's word."""
        return self.is_ruled_out or (self.match is not None and self.match.source is Source.PERSON)

    @property
    def is_a_doubtful_link(self) -> bool:
        match = self.match
        return match is not None and match.source is Source.LINK and not match.is_certain

    @property
    def was_missed(self) -> bool:
        """Tell whether no site at all matched."""
        return self.match is None and not (self.rivals or self.is_ruled_out)

    @property
    def skip(self) -> Skip | None:
        """Return why the company's rows are not judged, if they are not."""
        if self.is_name_suppressed:
            return Skip.SUPPRESSED
        if self.match:
            return Skip.SUPPRESSED if self.is_suppressed else None
        return Skip.SEVERAL_WEBSITES if self.rivals else Skip.NO_WEBSITE_FOUND

    def without(self, domain: str) -> "Website":
        """Return the record with no mention of another domain, or itself if it has none."""
        if domain not in (*self.rivals, *self.tried, self.replaces):
            return self
        lists = {name: getattr(self, name) for name in ("rivals", "tried", "unread")}
        rest = {name: tuple(d for d in found if d != domain) for name, found in lists.items()}
        return self.model_copy(update=rest | {"replaces": self.replaces.removeprefix(domain)})

    @property
    def is_final(self) -> bool:
        """Tell whether the name is never to be looked up again."""
        return self.match is not None or self.is_ruled_out

    def awaits_a_person(self, decision: Override | None) -> bool:
        """Tell whether the match is in doubt. A later decision on its company confirms it."""
        if self.match is None or self.match.is_certain:
            return False
        return decision is None or decision.segment is None or decision.at < self.at

    @property
    def doubt(self) -> str:
        """Tell a reviewer why the match is in doubt."""
        if self.is_a_doubtful_link:
            return (
                f"The list links to a page on {self.domain}, which may be a directory. If so, "
                f"this verdict is the directory's. {ADVICE_ON_A_DOUBT}"
            )
        return (
            f"{self.domain} was found by the name “{self.name}” alone, and may be a namesake. "
            f"{ADVICE_ON_A_DOUBT}"
        )

    @property
    def how_found(self) -> str:
        """Say in a few words where the domain came from, and what confirms it."""
        if self.match is None:
            return ""
        source = _SOURCES[self.match.source]
        if self.match.agrees_on:
            return f"{source}; the site has the name and the {self.match.agrees_on}"
        if self.match.source is Source.LINK:
            return source if self.match.is_certain else f"{source}, which may be to a directory"
        return source if self.match.is_certain else f"{source}; the site has the name alone"

    @property
    def quotes(self) -> list[Quote]:
        """Return the site's words for the name, and for what else agrees."""
        found = (self.match.naming, self.match.agreement) if self.match else ()
        return list(dict.fromkeys(filter(None, found)))

    @property
    def why_none(self) -> str:
        """Say why no domain was taken, or return "" if one was."""
        if self.is_name_suppressed:
            return "It is suppressed by name: the suppression list has a company of this name."
        if self.match:
            return ""
        if self.is_ruled_out:
            return "A person has said that the website which it had is wrong."
        if self.rivals:
            return f"Each of these could be its site: {', '.join(self.rivals)}."
        text = f"Tried: {', '.join(self.tried) or 'nothing, since the name makes no domain'}."
        return f"{text} Could not be read: {', '.join(self.unread)}." if self.unread else text
