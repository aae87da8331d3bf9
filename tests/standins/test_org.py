"""The stand-in org refuses what Salesforce refuses; else the push tests would prove little."""

import pytest
import requests

from tests.standins.org import Org, ids

BASE = "/services/data/v62.0"
TEXT = {"label": "Extra", "type": "Text", "length": 5}


@pytest.fixture
def org():
    with Org() as org:
        org.define("line", "string", "text")
        org.define("note", "string", "textarea")
        org.define("score", "number", "number", precision=5)
        org.define("day", "date", "date")
        org.define("fit", "enumeration", "select", options=["yes", {"value": "no"}])
        org.token = sign_in(org).json()["access_token"]
        yield org


def sign_in(org, **changed):
    form = {
        "grant_type": "client_credentials",
        "client_id": org.CLIENT_ID,
        "client_secret": org.CLIENT_SECRET,
    }
    return requests.post(f"{org.url}/services/oauth2/token", form | changed, timeout=5)


def send(org, path, body=None, method=None, headers=(), **params):
    method = method or ("GET" if body is None else "POST")
    headers = {"Authorization": f"Bearer {org.token}", **dict(headers)}
    url = org.url + BASE + path.removeprefix(BASE)
    return requests.request(method, url, params=params, json=body, headers=headers, timeout=5)


def update(org, *changes, headers=(), **more):
    records = [{"attributes": {"type": "Account"}, "id": c, **values} for c, values in changes]
    return send(org, "/composite/sobjects", {"records": records, **more}, "PATCH", headers)


def read(org, companies, *fields):
    return send(org, "/composite/sobjects/Account", {"ids": companies, "fields": fields})


def create_field(org, name="extra", metadata=TEXT):
    body = {"FullName": f"Account.{name}__c", "Metadata": metadata}
    return send(org, "/tooling/sobjects/CustomField", body)


def refusal(reply):
    return reply.status_code, *(error["errorCode"] for error in reply.json())


def outcomes(reply):
    return [result["success"] or result["errors"][0]["statusCode"] for result in reply.json()]


def test_signing_in_needs_the_right_id_and_secret(org):
    assert sign_in(org, client_id="x").json()["error"] == "invalid_client_id"
    assert sign_in(org, client_secret="x").json()["error"] == "invalid_client"
    assert sign_in(org).json()["id"].endswith(f"/id/{org.portal_id}/{org.USER_ID}")


def test_each_limit_is_named_when_it_refuses(org):
    org.limit(0, 1)
    assert "ConcurrentPerOrgLongTxn" in create_field(org).text
    org.daily_limit_after(0)
    assert "TotalRequests" in create_field(org).text
    assert org.statuses[-2:] == [403, 403]


def test_an_expired_session_is_refused_before_any_limit(org):
    org.limit(0, 1)
    org.daily_limit_after(0)
    org.expire_sessions()
    assert refusal(create_field(org)) == (401, "INVALID_SESSION_ID")
    assert org.statuses[-1] == 401


def test_ids_are_case_sensitive(org):
    assert ids.full("001A0000006Vm9r") == "001A0000006Vm9rIAC"
    one, other = (org.add("a.example") for _ in range(2))
    assert one[:15].lower() == other[:15].lower()


def test_a_read_answers_in_the_order_asked(org):
    one, other, gone = (org.add("a.example") for _ in range(3))
    org.archive(gone)
    rows = read(org, [other[:15], gone, one], "id").json()
    assert [row and row["Id"] for row in rows] == [other, None, one]


def test_a_read_refuses_a_malformed_id(org):
    one = org.add("a.example")
    for bad in (one.lower(), "12", org.USER_ID):
        assert refusal(read(org, [one, bad], "Id")) == (400, "MALFORMED_ID")


def test_a_read_refuses_too_many_ids(org):
    one = org.add("a.example")
    assert refusal(read(org, [one] * 2001, "Id")) == (400, "EXCEEDED_ID_LIMIT")


def test_a_new_field_is_hidden_until_an_assigned_set_grants_it(org):
    company = org.add("a.example")
    assert create_field(org).status_code == 201
    assert refusal(create_field(org, "EXTRA")) == (400, "DUPLICATE_DEVELOPER_NAME")
    named = {"Name": "ours", "Label": "Ours"}
    parent = send(org, "/sobjects/PermissionSet", named).json()["id"]
    again = send(org, "/sobjects/PermissionSet", named)
    assert refusal(again) == (400, "DUPLICATE_MASTER_LABEL", "DUPLICATE_DEVELOPER_NAME")
    found = send(org, "/query", q="SELECT Id FROM PermissionSet WHERE Name = 'ours'")
    assert found.json()["records"][0]["Id"] == parent

    grant = {"ParentId": parent, "SobjectType": "Account", "Field": "Account.extra__c"}
    for path, body in {
        "/sobjects/FieldPermissions": grant | {"PermissionsRead": True},
        "/sobjects/PermissionSetAssignment": {"AssigneeId": org.USER_ID, "PermissionSetId": parent},
    }.items():
        assert "extra__c" not in send(org, "/sobjects/Account/describe").text
        assert refusal(read(org, [company], "extra__c")) == (400, "INVALID_FIELD")
        assert send(org, path, body).status_code == 201
        assert refusal(send(org, path, body)) == (400, "DUPLICATE_VALUE")
    assert "extra__c" in send(org, "/sobjects/Account/describe").text
    assert outcomes(update(org, (company, {"extra__c": "x"}))) == [
        "INVALID_FIELD_FOR_INSERT_UPDATE"
    ]


def test_a_field_must_be_well_formed(org):
    for name in ("a__b", "a_", "1a", "a" * 41):
        assert create_field(org, name).status_code == 400
    for change in ({"label": "x" * 41}, {"length": 256}, {"type": "Date"}, {"type": "Picklist"}):
        assert create_field(org, metadata=TEXT | change).status_code == 400
    values = {"restricted": True, "valueSetDefinition": {"value": [{"valueName": "a"}]}}
    assert create_field(org, "pick", {"label": "P", "type": "Picklist", "valueSet": values}).ok


def test_creating_a_field_needs_the_right_to_customize(org):
    org.may_customize = False
    assert refusal(create_field(org)) == (400, "INSUFFICIENT_ACCESS")


def by_id(company):
    return f"SELECT IsDeleted, MasterRecordId FROM Account WHERE Id IN ('{company}')"


def test_queries_are_paged(org):
    kept, merged, blank = org.add("a.example"), org.add("b.example"), org.add("")
    org.merge(kept, merged)
    org.page_size = 1
    first = send(org, "/query", q="SELECT Id FROM Account").json()
    last = send(org, first["nextRecordsUrl"]).json()
    assert (first["records"][0]["Id"], last["records"][0]["Id"], last["done"]) == (
        blank,
        kept,
        True,
    )
    assert send(org, "/query", q="SELECT Id FROM Account WHERE Website != null").json()["done"]


def test_only_query_all_shows_a_merge(org):
    kept, merged = org.add("a.example"), org.add("b.example")
    org.merge(kept, merged)
    assert send(org, "/query", q=by_id(merged)).json()["records"] == []
    (row,) = send(org, "/queryAll", q=by_id(merged)).json()["records"]
    assert (row["IsDeleted"], row["MasterRecordId"]) == (True, kept)


def test_a_malformed_or_overlong_query_is_refused(org):
    kept = org.add("a.example")
    assert refusal(send(org, "/query", q=by_id("12"))) == (400, "INVALID_QUERY_FILTER_OPERATOR")
    assert refusal(send(org, "/query", q="SELECT * FROM Account")) == (400, "MALFORMED_QUERY")
    assert send(org, "/query", q=by_id("','".join([kept] * 700))).status_code == 414


def test_values_do_not_read_back_as_they_were_sent(org):
    company = org.add("a.example", day="2026-01-02")
    sent = {"line__c": " a\nb ", "note__c": "a\nb", "score__c": 100, "day__c": None}
    update(org, (company[:15], sent))
    (row,) = read(org, [company], *sent).json()
    assert repr([row[name] for name in sent]) == repr(["a b", "a\r\nb", 100.0, None])
    assert org.snapshot() == {
        company: {"domain": "a.example", "line": "a b", "note": "a\nb", "score": "100"}
    }
    assert org.writes == [(company, {"line": " a\nb ", "note": "a\nb", "score": 100, "day": None})]


def test_a_bad_record_fails_alone(org):
    good, gone, refused, busy, twin = (org.add("a.example") for _ in range(5))
    org.archive(gone)
    org.refuse(refused)
    org.busy(busy)
    org.duplicates.add(twin)
    expected = {
        "STRING_TOO_LONG": (good, {"line__c": "x" * 256}),
        "INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST": (good, {"fit__c": "maybe"}),
        "NUMBER_OUTSIDE_VALID_RANGE": (good, {"score__c": 1000}),
        "ENTITY_IS_DELETED": (gone, {}),
        "FIELD_CUSTOM_VALIDATION_EXCEPTION": (refused, {}),
        "UNABLE_TO_LOCK_ROW": (busy, {}),
        "DUPLICATES_DETECTED": (twin, {}),
        True: (good, {"fit__c": "no"}),
    }
    assert outcomes(update(org, *expected.values())) == list(expected)
    assert org.writes == [(good, {"fit": "no"})]
    assert org.auto_assigned == [good]


def test_all_or_none_rolls_back_the_good_records(org):
    good, gone = org.add("a.example"), org.add("b.example")
    org.archive(gone)
    undone = update(org, (good, {}), (gone, {}), allOrNone=True)
    assert outcomes(undone) == ["ALL_OR_NONE_OPERATION_ROLLED_BACK", "ENTITY_IS_DELETED"]
    assert org.writes == []


def test_a_bad_type_or_too_many_records_fail_the_request(org):
    good = org.add("a.example")
    for name in ("score__c", "day__c"):
        assert refusal(update(org, (good, {}), (good, {name: ""}))) == (400, "JSON_PARSER_ERROR")
    assert refusal(update(org, *[(good, {})] * 201)) == (400, "EXCEEDED_ID_LIMIT")
    assert org.writes == []


def test_a_refusal_can_fail_the_whole_batch(org):
    good, refused = org.add("a.example"), org.add("b.example")
    org.refuse(refused, whole_batch=True)
    assert True not in outcomes(update(org, (good, {}), (refused, {})))
    assert org.writes == []


def test_a_lock_passes(org):
    busy = org.add("a.example")
    org.busy(busy)
    assert [outcomes(update(org, (busy, {}))) for _ in range(2)] == [["UNABLE_TO_LOCK_ROW"], [True]]


def test_headers_turn_off_the_duplicate_and_assignment_rules(org):
    twin = org.add("a.example")
    org.duplicates.add(twin)
    headers = {"Sforce-Duplicate-Rule-Header": "allowSave=true", "Sforce-Auto-Assign": "false"}
    assert outcomes(update(org, (twin, {}), headers=headers)) == [True]
    assert org.auto_assigned == []


def test_an_update_needs_the_right_to_edit(org):
    good = org.add("a.example")
    org.may_edit = False
    assert outcomes(update(org, (good, {}))) == ["CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY"]


def test_an_update_can_fail_land_unanswered_or_be_rewritten(org):
    company = org.add("a.example")
    org.fail(1)
    org.lose_reply(2)
    org.distort(company, "fit", "no")
    update(org, (company, {"fit__c": "yes"}))
    with pytest.raises(requests.ConnectionError):
        update(org, (company, {"fit__c": "yes"}))
    assert (org.statuses[-2:], len(org.writes), org.values(company)["fit"]) == (
        [502, None],
        1,
        "no",
    )


def test_creates_and_deletes_are_logged(org):
    company = org.add("a.example")
    update(org, (company, {"fit__c": "yes"}))
    send(org, "/composite/sobjects", {"records": []})
    send(org, "/sobjects/Account/Website/a.example", {}, "PATCH")
    send(org, f"/sobjects/Account/{company}", method="DELETE")
    assert org.creates_and_deletes == org.requests[-3:]
