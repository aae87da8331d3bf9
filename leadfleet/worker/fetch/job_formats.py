"""Parses each job board vendor's list of jobs. Every parser raises ValueError for other input."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple
from xml.etree import ElementTree

from pydantic import AliasChoices, AliasPath, Field, TypeAdapter

from leadfleet.records.base import Record

_MAX_XML_TAGS = 500_000
# The vendors' words for where the work is done, less case and punctuation.
_WORKPLACES = {
    "remote": "Remote",
    "fully": "Remote",
    "temporary": "Temporarily remote",
    "hybrid": "Hybrid",
    "onsite": "On-site",
}
_BAMBOOHR_WORKPLACES = {"1": "Remote", "2": "Hybrid"}
_NAMES_NO_PLACE = re.compile(
    r"(?:\W|remote|hybrid|on.?site|in.?office|in.?person|distributed|flexible|fully|or"
    r"|multiple locations)*",
    re.IGNORECASE,
)


class JobPosting(NamedTuple):
    title: str
    places: list[str]  # with "Remote", "Hybrid" or "On-site" last, where the list says which
    id: str = ""

    @property
    def lacks_a_place(self) -> bool:
        """Tell whether it names no location, other than words such as "Remote"."""
        return all(_NAMES_NO_PLACE.fullmatch(place[:200]) for place in self.places)


def parse_jobs(tool: str, body: bytes) -> list[JobPosting]:
    """Parse the list of the vendor that has this name in tools.toml."""
    return _PARSERS[tool](body)


def with_offices(jobs: Iterable[JobPosting], body: bytes) -> list[JobPosting]:
    """Give each job that lacks a place the offices under which Greenhouse's /offices lists it."""
    offices: defaultdict[str, list[str]] = defaultdict(list)
    for office in _Offices.model_validate_json(body).offices:
        if office.name == "No Office":
            continue
        for department in office.departments:
            for listed in department.jobs:
                offices[listed.as_job().id] += _non_blank(office.name, office.location)
    return [
        job._replace(places=offices[job.id] + job.places) if job.lacks_a_place else job
        for job in jobs
    ]


class _Place(Record):
    location: str | None = None


class _CommonJob(Record):
    """Parses a job from Greenhouse, Lever, Ashby or Workable, which differ only in their keys."""

    id: int | str | None = None
    title: str = Field(validation_alias=AliasChoices("title", "text"))
    place: str | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("location", "name"), AliasPath("categories", "location"), "city", "location"
        ),
    )
    country: str | None = None
    other_places: list[_Place] | None = Field(None, validation_alias="secondaryLocations")
    all_places: list[str] | None = Field(
        None, validation_alias=AliasPath("categories", "allLocations")
    )
    workplace: str | None = Field(
        None, validation_alias=AliasChoices("workplaceType", "workplace_type")
    )
    is_remote: bool | None = Field(None, validation_alias=AliasChoices("isRemote", "telecommuting"))
    is_listed: bool = Field(True, validation_alias="isListed")

    def as_job(self) -> JobPosting:
        is_a_name = len(self.country or "") > 2  # Lever's is a code, beside a place that says it
        places = _non_blank(
            _address(self.place, self.country if is_a_name else ""),
            *(other.location for other in self.other_places or ()),
            *(self.all_places or ()),
            _workplace(self.workplace, is_remote=self.is_remote),
        )
        return JobPosting(self.title, places, str(self.id or self.title))


class _CommonJobs(Record):
    jobs: list[_CommonJob]


class _Department(Record):
    jobs: tuple[_CommonJob, ...] = ()


class _Office(Record):
    name: str | None = None
    location: str | None = None
    departments: tuple[_Department, ...] = ()


class _Offices(Record):
    offices: list[_Office]


class _BambooJob(Record):
    title: str = Field(validation_alias="jobOpeningName")
    city: str | None = Field(None, validation_alias=AliasPath("location", "city"))
    state: str | None = Field(None, validation_alias=AliasPath("location", "state"))
    # A job that belongs to no office has its place here instead.
    other_city: str | None = Field(None, validation_alias=AliasPath("atsLocation", "city"))
    other_state: str | None = Field(None, validation_alias=AliasPath("atsLocation", "state"))
    country: str | None = Field(None, validation_alias=AliasPath("atsLocation", "country"))
    workplace: int | str | None = Field(None, validation_alias="locationType")
    is_remote: bool | None = Field(None, validation_alias="isRemote")

    def as_job(self) -> JobPosting:
        place = _address(self.city or self.other_city, self.state or self.other_state, self.country)
        stated = _BAMBOOHR_WORKPLACES.get(str(self.workplace))
        return JobPosting(
            self.title, _non_blank(place, _workplace(stated, is_remote=self.is_remote))
        )


class _BambooJobs(Record):
    result: list[_BambooJob]


class _BreezyPlace(Record):
    name: str | None = None
    city: str | None = None
    country: str | None = Field(None, validation_alias=AliasPath("country", "name"))
    workplace: str | None = Field(None, validation_alias=AliasPath("remote_details", "value"))
    is_remote: bool | None = None


class _BreezyJob(Record):
    name: str
    location: _BreezyPlace | None = None
    locations: list[_BreezyPlace] | None = None

    def as_job(self) -> JobPosting:
        places = []
        for place in filter(None, (self.location, *(self.locations or ()))):
            address = place.name or _address(place.city, place.country)
            places += _non_blank(address, _workplace(place.workplace, is_remote=place.is_remote))
        return JobPosting(self.name, places)


def _common(body: bytes) -> list[JobPosting]:
    listed = TypeAdapter(_CommonJobs | list[_CommonJob]).validate_json(body)
    jobs = listed.jobs if isinstance(listed, _CommonJobs) else listed
    return [job.as_job() for job in jobs if job.is_listed]


def _bamboohr(body: bytes) -> list[JobPosting]:
    return [job.as_job() for job in _BambooJobs.model_validate_json(body).result]


def _breezy(body: bytes) -> list[JobPosting]:
    return [job.as_job() for job in TypeAdapter(list[_BreezyJob]).validate_json(body)]


def _personio(body: bytes) -> list[JobPosting]:
    jobs = []
    for position in _parse_xml(body, "workzag-jobs").iterfind("position"):
        offices = (office.text for office in position.iter("office"))
        jobs.append(JobPosting(position.findtext("name", ""), _non_blank(*offices)))
    return jobs


def _teamtailor(body: bytes) -> list[JobPosting]:
    jobs = []
    for item in _parse_xml(body, "rss").iterfind("channel/item"):
        places = []
        for place in item.iterfind("{*}locations/{*}location"):
            city = place.findtext("{*}city") or place.findtext("{*}name")
            places.append(_address(city, place.findtext("{*}country")))
        workplace = _workplace(item.findtext("{*}remoteStatus"))
        jobs.append(JobPosting(item.findtext("title", ""), _non_blank(*places, workplace)))
    return jobs


def _parse_xml(body: bytes, root_tag: str) -> ElementTree.Element:
    """Parse XML as UTF-8, and refuse any that could take far more memory than its size."""
    text = body.decode("utf-8-sig", errors="replace").strip()
    # An entity can expand without end or name a file. In UTF-16, NULs would hide its declaration.
    if "<!ENTITY" in text or "\0" in text or text.count("<") > _MAX_XML_TAGS:
        raise ValueError("the XML is unsafe to parse")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise ValueError("the XML is not well formed") from error
    if root.tag != root_tag:
        raise ValueError("the XML is not a list of jobs")
    return root


def _workplace(stated: str | None, *, is_remote: bool | None = None) -> str:
    """Prefer the stated kind of workplace, since Ashby calls hybrid jobs remote too."""
    word = "".join(filter(str.isalpha, (stated or "").lower()))
    return _WORKPLACES.get(word, "Remote" if is_remote else "")


def _address(*parts: str | None) -> str:
    return ", ".join(_non_blank(*parts))


def _non_blank(*texts: str | None) -> list[str]:
    return [text.strip() for text in texts if text and text.strip()]


_PARSERS: dict[str, Callable[[bytes], list[JobPosting]]] = {
    "Greenhouse": _common,
    "Lever": _common,
    "Ashby": _common,
    "Workable": _common,
    "BambooHR": _bamboohr,
    "Breezy": _breezy,
    "Personio": _personio,
    "Teamtailor": _teamtailor,
}
