"""The stand-in portal refuses what HubSpot refuses; else the push tests would prove little."""

import time

import pytest
import requests

from tests.standins.portal import TOKEN, Portal

COMPANIES = "/crm/objects/2026-09/companies"
PROPERTIES = "/crm/properties/2026-09/companies"
ACCOUNT = "/account-info/2026-09/details"


@pytest.fixture
def portal():
    with Portal(portal_id=42) as portal:
        portal.define("note", "string", "textarea")
        portal.define("score", "number", "number")
        portal.define("day", "date", "date")
        portal.define("moment", "datetime", "date")
        portal.define("fit", "enumeration", "select", options=["yes", "no"])
        yield portal


def send(portal, path, body=None, token=TOKEN, method=None):
    method = method or ("GET" if body is None else "POST")
    headers = {"Authorization": f"Bearer {token}"}
    return requests.request(method, portal.url + path, json=body, headers=headers, timeout=5)


def update(portal, *changes, traced=False):
    inputs = [
        {"id": company, "properties": values} | ({"objectWriteTraceId": company} if traced else {})
        for company, values in changes
    ]
    return send(portal, f"{COMPANIES}/batch/update", {"inputs": inputs})


def read(portal, ids, *names):
    body = {"inputs": [{"id": company} for company in ids], "properties": names}
    return send(portal, f"{COMPANIES}/batch/read", body)


def search(portal, domains, **more):
    filters = [{"propertyName": "domain", "operator": "IN", "values": domains}]
    return send(portal, f"{COMPANIES}/search", {"filterGroups": [{"filters": filters}], **more})


def ids(reply):
    return [result["id"] for result in reply.json()["results"]]


def test_it_wants_the_token(portal):
    assert send(portal, ACCOUNT).json()["portalId"] == 42
    assert send(portal, ACCOUNT, token="other").status_code == 401


def test_a_write_needs_its_scope(portal):
    portal.scopes.remove("crm.objects.companies.write")
    assert update(portal, (portal.add("a.example"), {"note": "x"})).status_code == 403
    assert not portal.writes


def test_one_bad_value_fails_the_whole_batch(portal):
    a, b = portal.add("a.example"), portal.add("b.example")
    for bad in [
        {"unknown": "x"},
        {"fit": "Yes"},
        {"fit": "yes "},
        {"note": "x" * 65_537},
        {"note": None},
        {"score": "1,000"},
        {"day": "2026-02-30"},
        {"day": "1430438400001"},
        {"moment": "2026-01-01T10:00:00"},
        {"hs_object_id": "1"},
    ]:
        assert update(portal, (a, {"note": "x"}), (b, bad)).status_code == 400, bad
    assert not portal.writes


def test_trace_ids_confine_a_refusal_to_its_record(portal):
    a, b = portal.add("a.example"), portal.add("b.example")
    both = (a, {"note": "x"}), (b, {"note": "x"})
    portal.refuse(b, "Enter only letters")
    reply = update(portal, *both, traced=True)
    assert (reply.status_code, ids(reply)) == (207, [a])
    assert reply.json()["errors"][0]["context"] == {"objectWriteTraceId": [b]}
    portal.refuse(b, "Enter only letters", whole_batch=True)
    assert update(portal, *both, traced=True).status_code == 400
    assert portal.writes == [(a, {"note": "x"})]


def test_a_batch_holds_a_hundred_distinct_ids(portal):
    changes = [(portal.add(f"{n}.example"), {"note": "x"}) for n in range(101)]
    assert update(portal, *changes).status_code == 400
    assert update(portal, changes[0], changes[0]).status_code == 400
    assert read(portal, portal.companies).status_code == 400
    assert update(portal, *changes[:100]).status_code == 200


def test_values_read_back_normalised(portal):
    a = portal.add("a.example")
    sent = {"note": " x ", "score": "12.50", "day": "1430438400000", "moment": "1427997766000"}
    update(portal, (a, sent))
    got = read(portal, [a], *sent, "fit", "unknown").json()["results"][0]["properties"]
    assert [got[name] for name in sent] == ["x", "12.5", "2015-05-01", "2015-04-02T18:02:46Z"]
    assert got["fit"] is None
    assert "unknown" not in got


def test_an_empty_string_clears_a_value(portal):
    a = portal.add("a.example")
    before = portal.snapshot()
    sent = {"note": "x", "score": "1", "day": "1430438400000", "moment": "1427997766000"}
    update(portal, (a, sent))
    assert portal.snapshot() != before
    update(portal, (a, dict.fromkeys(sent, "")))
    assert portal.snapshot() == before


@pytest.mark.parametrize("new_id", [False, True])
def test_a_merged_company_answers_under_the_survivors_id(portal, new_id):
    kept, merged = portal.add("a.example"), portal.add("b.example")
    survivor = portal.merge(kept, merged, new_id)
    reply = read(portal, [merged], "hs_merged_object_ids")
    assert ids(reply) == [survivor]
    assert merged in reply.json()["results"][0]["properties"]["hs_merged_object_ids"].split(";")
    assert send(portal, f"{COMPANIES}/{merged}").json()["id"] == survivor
    reply = update(portal, *[(company, {"note": "x"}) for company in (survivor, merged)])
    assert ids(reply) == [survivor]


def test_an_archived_company_is_missing(portal):
    live, archived = portal.add("a.example"), portal.add("b.example")
    portal.archive(archived)
    reply = read(portal, [live, archived], "note")
    assert (reply.status_code, ids(reply)) == (207, [live])
    assert reply.json()["errors"][0]["context"] == {"ids": [archived]}
    reply = update(portal, (live, {"note": "x"}), (archived, {"note": "x"}))
    assert (reply.status_code, ids(reply)) == (207, [live])


def test_lists_and_searches_come_in_pages(portal):
    portal.page_size = 2
    added = [portal.add("A.example") for _ in range(3)]
    for get in (
        lambda after: send(portal, f"{COMPANIES}?limit=100&after={after}"),
        lambda after: search(portal, ["a.example"], limit=200, after=after),
    ):
        first = get("0")
        last = get(first.json()["paging"]["next"]["after"])
        assert ids(first) + ids(last) == added
        assert "paging" not in last.json()
    assert search(portal, ["A.example"]).json()["total"] == 0


def test_search_has_limits_of_its_own(portal):
    portal.limit_search(4, seconds=60)
    assert search(portal, [str(n) for n in range(101)]).status_code == 400
    assert search(portal, ["x" * 30] * 100).status_code == 400
    assert search(portal, ["x"], limit=201).status_code == 400
    assert search(portal, ["x"], after="10000").status_code == 400
    reply = search(portal, ["x"])
    assert (reply.status_code, reply.json()["policyName"]) == (429, "SECONDLY")
    assert "X-HubSpot-RateLimit-Max" not in reply.headers


def test_a_property_needs_its_group_a_fitting_field_and_a_free_name(portal):
    wanted = {"name": "own", "label": "Own", "type": "date", "fieldType": "date", "groupName": "g"}
    assert send(portal, PROPERTIES, wanted).status_code == 400
    assert send(portal, f"{PROPERTIES}/groups", {"name": "g", "label": "G"}).status_code == 201
    for bad in ({"name": "Own"}, {"type": "string"}, {"type": "enumeration", "fieldType": "radio"}):
        assert send(portal, PROPERTIES, wanted | bad).status_code == 400, bad
    assert [send(portal, PROPERTIES, wanted).status_code for _ in range(2)] == [201, 409]
    portal.archive_property("own")
    assert send(portal, f"{PROPERTIES}/own").status_code == 404
    inputs = [wanted, wanted | {"name": "note", "label": "Note"}]
    assert send(portal, f"{PROPERTIES}/batch/create", {"inputs": inputs}).status_code == 207
    assert send(portal, f"{PROPERTIES}/own").status_code == 200


def test_the_burst_limit_rolls(portal):
    portal.limit(1, seconds=60)
    assert send(portal, ACCOUNT).headers["X-HubSpot-RateLimit-Remaining"] == "0"
    assert send(portal, ACCOUNT).json()["policyName"] == "TEN_SECONDLY_ROLLING"
    portal.limit(1, seconds=0.02)
    for _ in range(2):
        assert send(portal, ACCOUNT).status_code == 200
        time.sleep(0.03)


def test_the_daily_limit_does_not_roll(portal):
    portal.limit(1, seconds=0.02)
    portal.daily_limit_after(2)
    for _ in range(2):
        assert send(portal, ACCOUNT).status_code == 200
        time.sleep(0.03)
    assert send(portal, ACCOUNT).json()["policyName"] == "DAILY"


def test_an_update_can_fail_land_unanswered_or_be_rewritten(portal):
    a, seen = portal.add("a.example"), []
    portal.before_write = portal.on_write = lambda: seen.append(portal.companies[a].get("note"))
    portal.fail(nth=1)
    portal.lose_reply(nth=2)
    assert update(portal, (a, {"note": "1"})).status_code == 502
    with pytest.raises(requests.ConnectionError):
        update(portal, (a, {"note": "2"}))
    portal.distort(a, "note", "rewritten")
    assert update(portal, (a, {"note": "3"})).json()["results"][0]["properties"]["note"] == "3"
    assert seen == [None, "2", "2", "rewritten"]


def test_creates_and_deletes_are_logged(portal):
    made = send(portal, COMPANIES, {"properties": {"domain": "a.example"}}).json()["id"]
    assert send(portal, f"{COMPANIES}/{made}", method="DELETE").status_code == 204
    assert [method for method, _, _ in portal.creates_and_deletes] == ["POST", "DELETE"]
