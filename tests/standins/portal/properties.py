"""Company property definitions and their groups."""

import re

from leadfleet.sandbox.loopback_server import Reply
from tests.standins.portal.replies import Refusal, answer, batch, not_found, require

DEFAULT_GROUP = "companyinformation"
_FIELD_TYPES = {
    "bool": ("booleancheckbox",),
    "date": ("date",),
    "datetime": ("date",),
    "enumeration": ("booleancheckbox", "checkbox", "radio", "select"),
    "number": ("number",),
    "phone_number": ("phonenumber",),
    "string": ("file", "html", "phonenumber", "text", "textarea"),
}
_LABELS = {
    "name": "Company name",
    "domain": "Company Domain Name",
    "website": "Website URL",
    "country": "Country/Region",
    "numberofemployees": "Number of Employees",
    "hubspot_owner_id": "Company owner",
}
_CHANGEABLE = ("label", "description", "groupName", "type", "fieldType", "options", "hidden")
_OPTION_FIELDS = {"label": str, "value": str, "displayOrder": int, "hidden": bool}


def definition(name, kind, field_type, read_only=False, **more):
    return {
        "name": name,
        "label": _LABELS.get(name, name),
        "description": "",
        "groupName": DEFAULT_GROUP,
        "type": kind,
        "fieldType": field_type,
        "options": [],
        "externalOptions": False,
        "calculated": False,
        "hasUniqueValue": False,
        "hidden": False,
        "modificationMetadata": {
            "archivable": not more.get("hubspotDefined"),
            "readOnlyDefinition": bool(more.get("hubspotDefined")),
            "readOnlyValue": read_only,
        },
        # HubSpot's own properties come without this field.
        **({} if more.get("hubspotDefined") else {"archived": False}),
        **more,
    }


def built_in():
    def own(names, kind, field_type, **more):
        return {
            name: definition(name, kind, field_type, hubspotDefined=True, **more)
            for name in names.split()
        }

    any_option = {"externalOptions": True}
    return {
        **own("name domain website description phone city country", "string", "text"),
        **own("numberofemployees annualrevenue", "number", "number"),
        **own("industry lifecyclestage", "enumeration", "select", **any_option),
        **own(
            "hubspot_owner_id", "enumeration", "select", referencedObjectType="OWNER", **any_option
        ),
        **own("hs_additional_domains", "enumeration", "checkbox", **any_option),
        **own("hs_merged_object_ids", "enumeration", "checkbox", read_only=True),
        **own("hs_object_id", "number", "number", read_only=True),
        **own("createdate hs_lastmodifieddate", "datetime", "date", read_only=True),
    }


def read_all(portal, call):
    return answer({"results": list(_shelf(portal, call).values())})


def read(portal, call, name):
    return answer(_one(_shelf(portal, call), name))


def create(portal, call):
    return answer(_create(portal, call.body), 201)


def create_batch(portal, call):
    created, errors = [], []
    for wanted in call.inputs():
        try:
            created.append(_create(portal, wanted))
        except Refusal as refusal:
            errors.append(refusal.error | {"context": {"name": [wanted.get("name")]}})
    return batch(created, errors, 201)


def update(portal, call, name):
    current = _one(portal.definitions, name)
    require(not current["modificationMetadata"]["readOnlyDefinition"], f"{name} is read-only.")
    changed = current | {key: call.body[key] for key in _CHANGEABLE if key in call.body}
    _check(portal, changed)
    portal.definitions[name] = changed
    return answer(changed)


def archive(portal, call, name):
    archivable = _one(portal.definitions, name)["modificationMetadata"]["archivable"]
    require(archivable, f"{name} cannot be archived.")
    portal.archive_property(name)
    return Reply(status=204)


def limits(portal, call):
    usage = _custom_count(portal)
    companies = {"objectTypeId": "0-2", "limit": 1000, "usage": usage}
    overall = {"overallLimit": portal.property_limit, "overallUsage": usage}
    return answer({"byObjectType": [companies], **overall})


def _custom_count(portal):
    return sum(not found.get("hubspotDefined") for found in portal.definitions.values())


def read_groups(portal, call):
    return answer({"results": list(portal.groups.values())})


def read_group(portal, call, name):
    return answer(_one(portal.groups, name))


def create_group(portal, call):
    _require_text(call.body, "name", "label")
    name = call.body["name"]
    if name in portal.groups:
        raise Refusal(f"The group '{name}' already exists.", 409, "OBJECT_ALREADY_EXISTS")
    portal.groups[name] = {"displayOrder": -1, **call.body, "archived": False}
    return answer(portal.groups[name], 201)


def _create(portal, wanted):
    _check(portal, wanted)
    name = wanted["name"]
    if name in portal.definitions:
        raise Refusal(
            f"A property named '{name}' already exists.",
            409,
            "OBJECT_ALREADY_EXISTS",
            subCategory="Properties.PROPERTY_WITH_NAME_EXISTS",
        )
    require(not name.startswith("hs_"), "Names that start with hs_ are HubSpot's own.")
    # Unconfirmed: the status and the words of this refusal.
    require(_custom_count(portal) < portal.property_limit, "The property limit has been reached.")
    portal.archived_definitions.pop(name, None)  # creating an archived name restores it
    portal.definitions[name] = definition(name, wanted["type"], wanted["fieldType"]) | wanted
    return portal.definitions[name]


def _check(portal, wanted):
    _require_text(wanted, "name", "label", "type", "fieldType", "groupName")
    name, kind, field_type = wanted["name"], wanted["type"], wanted["fieldType"]
    # Unconfirmed: the exact rule for names, and that labels must differ.
    require(re.fullmatch(r"[a-z][a-z0-9_]{0,99}", name), f"'{name}' is not a valid name.")
    labels = [other["label"] for other in portal.definitions.values() if other["name"] != name]
    require(wanted["label"] not in labels, f"The label '{wanted['label']}' is taken.")
    require(field_type in _FIELD_TYPES.get(kind, ()), f"A {kind} cannot be a {field_type} field.")
    require(wanted["groupName"] in portal.groups, f"There is no group '{wanted['groupName']}'.")
    _check_options(kind, wanted.get("options") or [])


def _check_options(kind, options):
    for option in options:
        for field, field_type in _OPTION_FIELDS.items():
            has_it = isinstance(option, dict) and isinstance(option.get(field), field_type)
            require(has_it, f"Every option needs {field}.")
    for field in ("label", "value"):
        require(len({o[field] for o in options}) == len(options), f"Options share a {field}.")
    values = {option["value"] for option in options}
    require(all(v and v == v.strip() for v in values), "An option is blank at an end.")
    require(kind != "enumeration" or values, "An enumeration needs options.")
    require(kind != "bool" or values == {"true", "false"}, "A bool needs options true and false.")


def _require_text(body, *fields):
    for field in fields:
        require(isinstance(body.get(field), str) and body[field], f"{field} is required.")


def _shelf(portal, call):
    return portal.archived_definitions if call.wants_archived else portal.definitions


def _one(shelf, name):
    if name not in shelf:
        raise not_found(name)
    return shelf[name]
