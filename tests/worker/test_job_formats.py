"""Tests that each vendor's list of jobs is parsed into titles and places."""

import json

import pytest

from leadfleet.worker.fetch.job_formats import JobPosting, parse_jobs, with_offices


def places(tool, data):
    """Parse a list whose only job is "Cook", and return that job's places."""
    body = data if isinstance(data, str) else json.dumps(data)
    (job,) = parse_jobs(tool, body.encode())
    assert job.title == "Cook"
    return "; ".join(job.places)


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"isRemote": True, "workplaceType": "Hybrid"}, "Leeds; Hybrid"),
        ({"isRemote": True, "workplaceType": "Remote"}, "Leeds; Remote"),
        ({"isRemote": False, "workplaceType": "OnSite"}, "Leeds; On-site"),
        ({"isRemote": True, "workplaceType": None}, "Leeds; Remote"),
    ],
)
def test_ashbys_workplace_type_overrules_its_remote_flag(fields, shown):
    assert places("Ashby", {"jobs": [{"title": "Cook", "location": "Leeds"} | fields]}) == shown


@pytest.mark.parametrize(
    ("workplace", "shown"),
    [("hybrid", "Leeds; Hybrid"), ("remote", "Leeds; Remote"), ("unspecified", "Leeds")],
)
def test_levers_workplace_type_is_shown(workplace, shown):
    job = {"text": "Cook", "categories": {"location": "Leeds"}, "workplaceType": workplace}

    assert places("Lever", [job]) == shown


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"location": {"city": "Provo", "state": "UT"}, "locationType": "2"}, "Provo, UT; Hybrid"),
        ({"atsLocation": {"country": "Canada"}, "locationType": "1"}, "Canada; Remote"),
        ({"location": None, "locationType": "0", "isRemote": None}, ""),
    ],
)
def test_a_bamboohr_job_has_its_place_under_either_name(fields, shown):
    assert places("BambooHR", {"result": [{"jobOpeningName": "Cook"} | fields]}) == shown


@pytest.mark.parametrize(
    ("place", "shown"),
    [
        ({"city": "Cork", "country": {"name": "Ireland"}}, "Cork, Ireland"),
        ({"name": "Worldwide", "is_remote": True}, "Worldwide; Remote"),
        ({"is_remote": True, "remote_details": {"value": "hybrid"}}, "Hybrid"),
    ],
)
def test_a_breezy_job_has_its_place(place, shown):
    assert places("Breezy", [{"name": "Cook", "location": place}]) == shown


def test_a_personio_job_has_all_its_offices():
    feed = """<?xml version="1.0" encoding="UTF-8"?><workzag-jobs><position>
        <office>München</office><additionalOffices><office>Ulm</office></additionalOffices>
        <jobDescriptions><jobDescription><name>Tasks</name></jobDescription></jobDescriptions>
        <name>Cook</name></position></workzag-jobs>"""

    assert places("Personio", feed) == "München; Ulm"


def test_a_teamtailor_job_has_its_place_and_its_remote_status():
    feed = """<rss xmlns:tt="https://teamtailor.com/locations"><channel><title>Acme</title><item>
        <title>Cook</title><remoteStatus>hybrid</remoteStatus><tt:locations><tt:location>
        <tt:city>Lund</tt:city><tt:country>Sweden</tt:country></tt:location></tt:locations>
        </item></channel></rss>"""

    assert places("Teamtailor", feed) == "Lund, Sweden; Hybrid"


WITH_ENTITY = '<!DOCTYPE x [<!ENTITY a "b">]><workzag-jobs>&a;</workzag-jobs>'


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (WITH_ENTITY.encode(), "unsafe"),
        (WITH_ENTITY.encode("utf-16-le"), "unsafe"),
        (b"<workzag-jobs><position>", "not well formed"),
        (b"<html><body>The feed is turned off.</body></html>", "not a list"),
    ],
)
def test_xml_that_is_unsafe_or_no_list_is_refused(body, reason):
    with pytest.raises(ValueError, match=reason):
        parse_jobs("Personio", body)


@pytest.mark.parametrize(
    ("place", "shown"),
    [("Hybrid", ["Leeds", "Hybrid"]), ("In-Office", ["Leeds", "In-Office"]), ("York", ["York"])],
)
def test_only_a_job_that_lacks_a_place_is_given_its_office(place, shown):
    departments = [{"jobs": [{"id": 7, "title": "Cook"}]}]
    offices = [{"name": name, "departments": departments} for name in ("Leeds", "No Office")]
    (job,) = with_offices(
        [JobPosting("Cook", [place], "7")], json.dumps({"offices": offices}).encode()
    )

    assert job.places == shown
