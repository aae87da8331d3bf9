"""List views of Accounts. Each filters on a made-up field, which `queries` understands."""

from tests.standins.org.replies import Refusal
from tests.standins.portal.replies import answer

PAGE = 25


def read_page(org, call):
    start = int(call.query.get("offset", ["0"])[0])
    end = start + min(PAGE, org.page_size)
    views = [
        {key: value for key, value in view.items() if key != "members"}
        for view in org.lists.values()
    ]
    is_done = end >= len(views)
    following = None if is_done else f"{call.path}?limit={PAGE}&offset={end}"
    shown = views[start:end]
    return answer(
        {"done": is_done, "listviews": shown, "nextRecordsUrl": following, "size": len(shown)}
    )


def describe(org, call, view):
    if view not in org.lists:
        raise Refusal("NOT_FOUND", "The requested resource does not exist", status=404)
    # As in a real org, the view's own columns need not include the website.
    query = (
        "SELECT Name, toLabel(Type), Id, CreatedDate FROM Account USING SCOPE everything "
        f"WHERE Campaign__c = '{view}' ORDER BY Name ASC NULLS FIRST, Id ASC NULLS FIRST"
    )
    return answer({"id": view, "query": query, "scope": "everything", "sobjectType": "Account"})
