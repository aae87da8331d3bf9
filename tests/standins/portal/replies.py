"""The shapes of HubSpot's answers."""

import json
import uuid
from datetime import UTC, datetime

from leadfleet.sandbox.loopback_server import Reply

JSON = "application/json;charset=utf-8"


class Refusal(Exception):
    """Ends a request with one of HubSpot's errors."""

    def __init__(self, message, status=400, category="VALIDATION_ERROR", **more):
        super().__init__(message)
        self.status = status
        self.error = {"status": "error", "message": message, "category": category, **more}

    def reply(self):
        return answer(self.error | {"correlationId": str(uuid.uuid4())}, self.status)


def not_found(what):
    return Refusal(f"{what} was not found.", 404, "OBJECT_NOT_FOUND")


def require(condition, message):
    if not condition:
        raise Refusal(message)


def answer(data, status=200):
    return Reply(json.dumps(data), status, JSON)


def batch(results, errors=(), status=200):
    # No order is promised, so a client that pairs results with inputs by position must fail.
    body = {
        "status": "COMPLETE",
        "results": results[::-1],
        "startedAt": now(),
        "completedAt": now(),
    }
    if errors:
        return answer(body | {"numErrors": len(errors), "errors": errors}, 207)
    return answer(body, status)


def page(results, after, **more):
    paging = {"paging": {"next": {"after": str(after)}}} if after else {}
    return answer({**more, "results": results, **paging})


def outage(status):
    if status >= 500:  # a gateway's page, not the API's JSON
        return Reply(f"<html><title>{status}</title></html>", status)
    reply = Refusal("The request was not carried out.", status, "ERROR").reply()
    headers = {"Retry-After": "86400"} if status == 477 else {}  # a migration, in seconds
    return Reply(reply.body, status, JSON, headers)


def timestamp(moment):
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def now():
    return timestamp(datetime.now(UTC))
