"""The few SOQL statements that matching, setup and list views need."""

import re

from tests.standins.org import fields, ids
from tests.standins.org.replies import require
from tests.standins.portal.replies import answer

LARGEST_PAGE = 2_000
_SETS = r"(?i)SELECT\s+Id\s+FROM\s+PermissionSet\s+WHERE\s+Name\s*=\s*'(\w*)'"
_ACCOUNTS = (
    r"(?i)SELECT\s+(\w+(?:\s*,\s*\w+)*)\s+FROM\s+Account"
    r"(?:\s+WHERE\s+(?:(Website\s*!=\s*null)|Id\s+IN\s*\(\s*('[^']*'(?:\s*,\s*'[^']*')*)\s*\)))?"
)
_VIEW = (
    r"SELECT ([\w.]+(?:, [\w.]+)*) FROM Account USING SCOPE everything "
    r"WHERE Campaign__c = '(\w+)' ORDER BY [\w ,]+"
)


def query(org, call, with_deleted):
    soql = call.query.get("q", [""])[0].strip()
    if match := re.fullmatch(_SETS, soql):
        rows = _permission_sets(org, match[1])
    elif match := re.fullmatch(_VIEW, soql):
        rows = _view(org, call, *match.groups())
    else:
        match = re.fullmatch(_ACCOUNTS, soql)
        require(match, "MALFORMED_QUERY", f"unexpected token in: {soql}")
        rows = _accounts(org, call, with_deleted, *match.groups())
    org.cursors[cursor := org.new_id("01g")] = rows
    return page(org, call, cursor, 0)


def page(org, call, cursor, start):
    require(cursor in org.cursors, "INVALID_QUERY_LOCATOR", "invalid query locator")
    rows, end = org.cursors[cursor], int(start) + min(org.page_size or LARGEST_PAGE, LARGEST_PAGE)
    more = {"nextRecordsUrl": f"{call.base}/query/{cursor}-{end}"} if end < len(rows) else {}
    records = [row for row in rows[int(start) : end] if row.get("Id") not in org.withheld]
    return answer({"totalSize": len(rows), "done": not more, **more, "records": records})


def _view(org, call, selected, view):
    asked = selected.split(", ")
    require(len(set(asked)) == len(asked), "INVALID_FIELD", "duplicate field selected")
    names = [fields.neutral(org, name) for name in asked if name != "Owner.Name"]
    rows = []
    for company in sorted(org.companies.keys() & org.lists[view]["members"], reverse=True):
        row = org.view(company, names, call.base)
        if "Owner.Name" in asked:
            owner = org.owners.get(org.values(company).get("owner"))
            row["Owner"] = owner and {"attributes": {"type": "User"}, "Name": owner}
        rows.append(row)
    return rows


def _permission_sets(org, name):
    # Unconfirmed: a user who may not customize cannot read them either.
    require(org.may_customize, "INVALID_TYPE", "sObject type 'PermissionSet' is not supported.")
    return [
        {"attributes": {"type": "PermissionSet"}, "Id": found}
        for found, held in org.permission_sets.items()
        if held["Name"].lower() == name.lower()
    ]


def _accounts(org, call, with_deleted, selected, with_website, listed):
    names = [fields.neutral(org, name) for name in re.findall(r"\w+", selected)]
    require(len(set(names)) == len(names), "INVALID_FIELD", "duplicate field selected")
    found = {*org.companies, *(org.archived if with_deleted else ())}
    if with_website:
        found = {company for company in found if org.values(company).get("domain")}
    if listed:
        wanted = re.findall(r"'([^']*)'", listed)
        for given in wanted:
            require(ids.full(given), "INVALID_QUERY_FILTER_OPERATOR", f"invalid ID field: {given}")
        found &= set(map(ids.full, wanted))
    # No order is promised, so a client that counts on one must fail.
    return [org.view(company, names, call.base) for company in sorted(found, reverse=True)]
