"""Segments, their members, and the people who own records."""

from tests.standins.portal.replies import answer, not_found, page, require

MOST_LISTS = 500
MOST_MEMBERS = 250
MOST_OWNERS = 500


def search(portal, call):
    body = call.body
    for key in ("additionalProperties", "listIds", "offset", "processingTypes"):
        require(key in body, f"{key} is required.")
    count, start = body.get("count", 20), body["offset"]
    require(0 < count <= MOST_LISTS, f"count must be 1 to {MOST_LISTS}.")
    found = [
        {key: value for key, value in segment.items() if key != "members"}
        for segment in portal.lists.values()
        if body.get("objectTypeId") in (None, segment["objectTypeId"])
        and segment["processingType"] in body["processingTypes"]
    ]
    end = min(start + min(count, portal.page_size or count), len(found))
    more = {"hasMore": end < len(found), "offset": end, "total": len(found)}
    return answer({"lists": found[start:end], **more})


def members(portal, call, number):
    if number not in portal.lists:
        raise not_found(f"List {number}")
    # Unconfirmed: a company that was just deleted or merged is still listed.
    listed = portal.lists[number]["members"]
    ids, after = _page_of(portal, call, set(listed) - portal.withheld, MOST_MEMBERS)
    results = [{"recordId": id_, "membershipTimestamp": "2024-01-01T00:00:00Z"} for id_ in ids]
    return page(results, after, total=len(listed))


def owners(portal, call):
    wanted = [
        id_ for id_, owner in portal.owners.items() if owner["archived"] == call.wants_archived
    ]
    ids, after = _page_of(portal, call, wanted, MOST_OWNERS)
    return page([portal.owners[id_] for id_ in ids], after)


def _page_of(portal, call, ids, most):
    """The IDs on the page, and the cursor of the next, which is no number."""
    limit, after = call.query.get("limit", ["100"])[0], call.query.get("after", ["at0"])[0]
    require(limit.isdecimal() and 0 < int(limit) <= most, f"limit must be 1 to {most}.")
    require(after.startswith("at"), "after is not a cursor.")
    size = min(int(limit), portal.page_size or most)
    left = sorted((id_ for id_ in ids if int(id_) >= int(after[2:])), key=int)
    return left[:size], f"at{left[size]}" if len(left) > size else None
