"""Which paths exist, and who may call them."""

import re
import secrets
from urllib.parse import parse_qsl

from leadfleet.sandbox.loopback_server import Reply
from tests.standins.org import accounts, customizing, fields, list_views, queries
from tests.standins.org.replies import Refusal, require
from tests.standins.portal import routes as hubspot
from tests.standins.portal.replies import answer

SIGN_IN = ("POST", "/services/oauth2/token")
LONGEST_HEAD = 16_384
_BASE = r"/services/data/v[6-9]\d\.0"
_ROUTES = [
    ("GET", "/sobjects/Account/describe", fields.describe),
    ("GET", "/sobjects/Account/listviews", list_views.read_page),
    ("GET", r"/sobjects/Account/listviews/(\w+)/describe", list_views.describe),
    ("GET", "/query(All)?", queries.query),
    ("GET", r"/query(?:All)?/(\w+)-(\d+)", queries.page),
    ("POST", "/composite/sobjects/Account", accounts.read),
    ("PATCH", "/composite/sobjects", accounts.update),
    ("POST", "/tooling/sobjects/CustomField", customizing.create_field),
    ("POST", "/sobjects/PermissionSet", customizing.create_set),
    ("POST", "/sobjects/FieldPermissions", customizing.grant),
    ("POST", "/sobjects/PermissionSetAssignment", customizing.assign),
]
_CREATE_OR_DELETE = {  # with upserts, and the envelopes that could carry either
    "POST": r"/sobjects/Account|/composite(/sobjects|/tree/Account|/batch|/graph)?|/jobs/ingest",
    "PATCH": r"/sobjects/Account/[^/]+/[^/]+|/composite/sobjects/Account/[^/]+",
    "DELETE": r"/sobjects/Account/.+|/composite/sobjects",
}


class Call(hubspot.Call):
    def __init__(self, method, target, headers, content):
        super().__init__(method, target, headers, content)
        self.target = target
        self.base = "/".join(self.path.split("/")[:4])


def creates_or_deletes(call):
    pattern = _CREATE_OR_DELETE.get(call.method)
    return pattern and re.fullmatch(f"(?i)/services/data/[^/]+({pattern})/?", call.path)


def too_long(call):
    if len(call.target) + len(str(call.headers)) <= LONGEST_HEAD:
        return None
    # Unconfirmed: the body is not the API's JSON.
    return Reply("<h1>Bad Message</h1>", 414 if len(call.target) > LONGEST_HEAD else 431)


def sign_in(org, call):
    is_form = call.headers.get_content_type() == "application/x-www-form-urlencoded"
    form = dict(parse_qsl(call.text)) if is_form else {}
    for key, expected, error, description in (
        ("grant_type", "client_credentials", "unsupported_grant_type", "grant type not supported"),
        ("client_id", org.CLIENT_ID, "invalid_client_id", "client identifier invalid"),
        ("client_secret", org.CLIENT_SECRET, "invalid_client", "invalid client credentials"),
    ):
        if form.get(key) != expected:
            return answer({"error": error, "error_description": description}, 400)
    org.tokens.add(token := f"{org.TOKEN}.{secrets.token_hex(8)}")
    return answer(
        {
            "access_token": token,
            "instance_url": org.url,
            "id": f"{org.url}/id/{org.portal_id}/{org.USER_ID}",
            "token_type": "Bearer",
        }
    )


def route(org, call):
    """The endpoint and the arguments in its path, if the request is fit to reach it."""
    scheme, _, token = call.headers.get("Authorization", "").partition(" ")
    if scheme != "Bearer" or token not in org.tokens:
        raise Refusal("INVALID_SESSION_ID", "Session expired or invalid", status=401)
    for method, pattern, endpoint in _ROUTES:
        if method == call.method and (match := re.fullmatch(f"{_BASE}{pattern}/?", call.path)):
            if method != "GET":
                if call.headers.get_content_type() != "application/json":
                    raise Refusal("UNSUPPORTED_MEDIA_TYPE", "The body must be JSON.", status=415)
                require(isinstance(call.body, dict), "JSON_PARSER_ERROR", "Expected an object.")
            return endpoint, match.groups()
    raise Refusal("NOT_FOUND", "The requested resource does not exist", status=404)
