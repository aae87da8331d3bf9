"""Reading and writing companies."""

from collections import Counter

from leadfleet.sandbox.loopback_server import Reply
from tests.standins.portal import values
from tests.standins.portal.replies import Refusal, answer, batch, not_found, page, require

LARGEST_BATCH = 100
LARGEST_PAGE = 100


def read(portal, call, company):
    company = portal.survivor(company)
    if company not in _shelf(portal, call):
        raise not_found(f"Company {company}")
    return answer(portal.view(company, call.listed("properties")))


def read_page(portal, call):
    limit, after = (call.query.get(*pair)[0] for pair in (("limit", ["10"]), ("after", ["0"])))
    require(limit.isdecimal() and 0 < int(limit) <= LARGEST_PAGE, "limit must be 1 to 100.")
    require(after.isdecimal(), "after is not a cursor.")
    size = min(int(limit), portal.page_size or LARGEST_PAGE)
    left = sorted((c for c in _shelf(portal, call) if int(c) >= int(after)), key=int)
    results = [portal.view(company, call.listed("properties")) for company in left[:size]]
    return page(results, left[size] if len(left) > size else None)


def read_batch(portal, call):
    require("idProperty" not in call.body, "Companies have no unique property to read by.")
    ids = _ids(call)
    shelf = _shelf(portal, call)
    # A merged record answers under its survivor's ID, with no sign of which input it was.
    found = dict.fromkeys(portal.survivor(c) for c in ids if portal.survivor(c) in shelf)
    missing = [company for company in ids if portal.survivor(company) not in shelf]
    error = _missing(missing) | {"message": "Could not get some COMPANY objects."}
    results = [portal.view(company, call.body.get("properties")) for company in found]
    return batch(results, [error] if missing else [])


def update_batch(portal, call):
    ids, inputs = _ids(call), call.inputs()
    require(all("idProperty" not in i for i in inputs), "Cannot update by a non-unique property.")
    if twice := [company for company, times in Counter(ids).items() if times > 1]:
        message = f"Duplicate IDs found in batch input: [{', '.join(twice)}]. IDs must be unique"
        raise Refusal(message, context={"ids": twice})
    traces = [i["objectWriteTraceId"] for i in inputs if i.get("objectWriteTraceId")]
    require(len(set(traces)) == len(traces), "Each objectWriteTraceId must be unique.")

    accepted, errors = [], []
    for company, given in zip(ids, inputs, strict=True):
        trace = given.get("objectWriteTraceId")
        try:
            kept = _checked(portal, company, given)
        except Refusal as refusal:
            _, whole_batch = portal.refused.get(company, ("", None))
            # One bad value fails every input, unless each of them carries a trace ID.
            # Unconfirmed: that exception is published for creates alone.
            if whole_batch or (whole_batch is None and len(traces) < len(inputs)):
                raise
            context = {"objectWriteTraceId": [trace]} if trace else {"ids": [company]}
            errors.append(refusal.error | {"context": context})
            continue
        if company in portal.companies:
            accepted.append((company, given, kept))
        else:  # Unconfirmed: a merged-away ID is missing here too, though reads follow it.
            errors.append(_missing([company]))
    return batch([_write(portal, *update) for update in accepted], errors)


def update(portal, call, company):
    company = portal.survivor(company)
    if company not in portal.companies:
        raise not_found(f"Company {company}")
    return answer(_write(portal, company, call.body, _checked(portal, company, call.body)))


def create(portal, call):
    return answer(portal.view(portal.insert(_checked(portal, None, call.body))), 201)


def create_batch(portal, call):
    checked = [_checked(portal, None, given) for given in call.inputs()]
    return batch([portal.view(portal.insert(kept)) for kept in checked], status=201)


def upsert_batch(portal, call):
    raise Refusal("Cannot upsert by a non-unique property.")


def archive(portal, call, company):
    if company in portal.companies:
        portal.archive(company)
    return Reply(status=204)


def archive_batch(portal, call):
    for company in _ids(call):
        archive(portal, call, company)
    return Reply(status=204)


def merge(portal, call):
    pair = {call.body.get("primaryObjectId"), call.body.get("objectIdToMerge")}
    require(len(pair & portal.companies.keys()) == 2, "A merge needs two companies.")
    survivor = portal.merge(call.body["primaryObjectId"], call.body["objectIdToMerge"])
    return answer(portal.view(survivor))


def _checked(portal, company, given):
    require(isinstance(given.get("properties"), dict), "properties is required.")
    if company in portal.refused:
        message, _ = portal.refused[company]
        raise values.refusal([(next(iter(given["properties"]), ""), "VALIDATION_RULE", message)])
    return values.stored(portal.definitions, given["properties"])


def _write(portal, company, given, kept):
    portal.store(company, kept)
    portal.writes.append((company, dict(given["properties"])))
    result = portal.view(company, list(kept))  # before any distortion: a workflow runs later
    portal.store(company, portal.distortions.get(company, {}))
    return result | {key: given[key] for key in ["objectWriteTraceId"] if key in given}


def _ids(call):
    ids = [given.get("id") for given in call.inputs()]
    require(len(ids) <= LARGEST_BATCH, f"A batch holds at most {LARGEST_BATCH} inputs.")
    require(all(isinstance(i, str) and i for i in ids), "Every input needs an id, as a string.")
    return ids


def _missing(ids):
    # An update's error has been seen with no message, though the spec requires one.
    return {"status": "error", "category": "OBJECT_NOT_FOUND", "context": {"ids": ids}}


def _shelf(portal, call):
    return portal.archived if call.wants_archived else portal.companies
