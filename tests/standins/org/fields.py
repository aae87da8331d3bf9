"""Account's fields: who sees them, which values they take, and how those read back."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal

from tests.standins.org.replies import Refusal, Rejection
from tests.standins.portal.replies import answer

PROFILE = "profile"  # grants access as a permission set does, and the user always has it


def definition(name, kind, options=(), **more):
    return {
        "name": name,
        "label": name,
        "type": kind,
        "length": {"textarea": 32_768, "double": 0, "date": 0, "boolean": 0}.get(kind, 255),
        "precision": 18 if kind == "double" else 0,
        "scale": 2 if kind == "double" else 0,
        "restrictedPicklist": kind == "picklist",
        "picklistValues": [_choice(option) for option in options],
        "grants": {PROFILE: True},  # {granter: whether it allows editing}
        **more,
    }


def _choice(option):
    """An option may be just its value."""
    given = {"value": option} if isinstance(option, str) else option
    return {"value": given["value"], "label": given.get("label", given["value"]), "active": True}


def built_in():
    return {
        "id": definition("Id", "id", length=18, grants={PROFILE: False}),
        "deleted": definition("IsDeleted", "boolean", grants={PROFILE: False}),
        "master": definition("MasterRecordId", "reference", length=18, grants={PROFILE: False}),
        "name": definition("Name", "string"),
        "domain": definition("Website", "url"),
        "phone": definition("Phone", "phone", length=40),
        "owner": definition(
            "OwnerId", "reference", label="Owner ID", relationshipName="Owner", referenceTo=["User"]
        ),
    }


def access(org, field):
    """One entry for each grant that the user holds: whether it allows editing."""
    return [edits for granter, edits in field["grants"].items() if granter in org.assigned]


def describe(org, call):
    shown = [
        {key: value for key, value in field.items() if key != "grants"}
        | {"updateable": org.may_edit and any(held)}
        for field in org.definitions.values()
        if (held := access(org, field))
    ]
    return answer({"name": "Account", "updateable": org.may_edit, "fields": shown})


def neutral(org, api_name):
    """To the user, a hidden field is one that does not exist."""
    for name, field in org.definitions.items():
        if field["name"].lower() == str(api_name).lower() and access(org, field):
            return name
    raise Refusal("INVALID_FIELD", f"No such column '{api_name}' on sobject of type Account")


def parsed(field, value):
    """The value as text. One of the wrong type fails the whole request."""
    if value is None:
        return ""
    if field["type"] == "double":
        if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?", str(value), re.ASCII):
            return f"{Decimal(str(value)).normalize():f}"  # the API does not round to the scale
    elif field["type"] == "date":
        with suppress(ValueError, TypeError):
            if date.fromisoformat(value).isoformat() == value:
                return value
    elif isinstance(value, str):
        # Unconfirmed: the ends are trimmed, and outside a text area a line break becomes a space.
        return re.sub(r"\r\n?|\n", "\n" if field["type"] == "textarea" else " ", value.strip())
    message = f"Cannot deserialize instance of {field['type']} from value {value}"
    raise Refusal("JSON_PARSER_ERROR", message)


def check(field, text):
    name, label, length = field["name"], field["label"], field["length"]
    if not text:
        if name == "Name":
            raise Rejection("REQUIRED_FIELD_MISSING", "Required fields are missing: [Name]", name)
        return
    # Unconfirmed: length is counted in UTF-16 units, and a line break takes two.
    if length and len(shown(field, text).encode("utf-16-le", "surrogatepass")) // 2 > length:
        message = f"{label}: data value too large: {text[:255]} (max length={length})"
        raise Rejection("STRING_TOO_LONG", message, name)
    if field["restrictedPicklist"] and text not in [o["value"] for o in field["picklistValues"]]:
        message = f"{label}: bad value for restricted picklist field: {text}"
        raise Rejection("INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST", message, name)
    if field["precision"] and abs(Decimal(text)) >= 10 ** (field["precision"] - field["scale"]):
        message = f"{label}: value outside of valid range on numeric field: {text}"
        raise Rejection("NUMBER_OUTSIDE_VALID_RANGE", message, name)


def shown(field, text):
    if not text:
        return None
    # Unconfirmed: a text area's line breaks read back as CRLF, however they were sent.
    return float(text) if field["type"] == "double" else text.replace("\n", "\r\n")
