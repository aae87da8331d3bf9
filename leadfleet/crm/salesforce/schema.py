"""Our Account fields, and the permission set without which a new one stays invisible."""

from collections.abc import Collection, Iterable
from typing import Any

from leadfleet.crm.connection import Refused
from leadfleet.crm.properties import DECIMALS, LINE_CHARS, PREFIX, Property, Type
from leadfleet.crm.salesforce import replies
from leadfleet.crm.salesforce.api import DATA, SalesforceApi
from leadfleet.errors import BadInput, Fault

CUSTOM = "__c"
_PERMISSION_SET = "leadfleet"
_TYPES: dict[Type, tuple[str, dict[str, Any]]] = {  # as it is described, and as it is made
    Type.TEXT: ("string", {"type": "Text", "length": LINE_CHARS}),
    Type.LONG_TEXT: ("textarea", {"type": "LongTextArea", "length": 32_768, "visibleLines": 5}),
    Type.WHOLE_NUMBER: ("double", {"type": "Number", "precision": 18, "scale": 0}),
    Type.NUMBER: ("double", {"type": "Number", "precision": 18, "scale": DECIMALS}),
    Type.DATE: ("date", {"type": "Date"}),
    Type.CHOICE: ("picklist", {"type": "Picklist"}),
}
_READ_AS = {"double": Type.NUMBER, "date": Type.DATE}


class SalesforceSchema:
    def __init__(self, api: SalesforceApi, user: str) -> None:
        self._api, self._user = api, user
        self._describe()

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        missing = []
        for ours in wanted:
            if not ((found := self._theirs.get(ours.name)) and found.updateable):
                missing.append(ours)
            elif problem := _unfit(found, ours):
                raise BadInput(
                    f"The Account field {found.name} {problem}. Change it in Salesforce's Setup, "
                    "or delete it there, then push again."
                )
        return missing

    def create(self, properties: Collection[Property]) -> None:
        if not properties:
            return
        names = [f"Account.{ours.name}{CUSTOM}" for ours in properties]
        for name, ours in zip(names, properties, strict=True):
            field = {"FullName": name, "Metadata": _metadata(ours)}
            self._create(name, "tooling/sobjects/CustomField", field)
        granting = self._permission_set()
        for name in names:
            grant = {"ParentId": granting, "SobjectType": "Account", "Field": name}
            rights = {"PermissionsRead": True, "PermissionsEdit": True}
            self._create(f"access to {name}", "sobjects/FieldPermissions", grant | rights)
        assignment = {"PermissionSetId": granting, "AssigneeId": self._user}
        self._create("access for the app's user", "sobjects/PermissionSetAssignment", assignment)

        self._describe()
        if still := self.missing(properties):
            raise Fault(
                f"The app's user cannot edit {still[0].name}{CUSTOM}, so no Account has been "
                f"changed. Let the user edit Accounts, and this field by the permission set "
                f"{_PERMISSION_SET}. Then push again."
            )

    def _describe(self) -> None:
        fields = self._api.call(replies.Description, "GET", f"{DATA}/sobjects/Account/describe")
        self._theirs = {
            it.name.lower().removesuffix(CUSTOM): it
            for it in fields.fields
            if it.name.lower().startswith(PREFIX) and it.name.endswith(CUSTOM)
        }
        self.types = {name: _READ_AS.get(it.type, Type.TEXT) for name, it in self._theirs.items()}

    def _permission_set(self) -> str:
        named = {"Name": _PERMISSION_SET, "Label": _PERMISSION_SET}
        self._create(f"the permission set {_PERMISSION_SET}", "sobjects/PermissionSet", named)
        for found in self._api.query(
            f"SELECT Id FROM PermissionSet WHERE Name = '{_PERMISSION_SET}'"
        ):
            return str(found["Id"])
        raise Fault(
            f"Another permission set has the label {_PERMISSION_SET}. Give it that API name too."
        )

    def _create(self, what: str, path: str, body: dict[str, Any]) -> None:
        try:
            self._api.call(replies.Created, "POST", f"{DATA}/{path}", json=body)
        except Refused as refusal:
            if not refusal.code.startswith("DUPLICATE_"):  # it is there already
                raise Fault(
                    f"Salesforce would not create {what}: {refusal.said} No Account has been "
                    "changed. The app's user needs Customize Application, and to manage and "
                    "assign permission sets; or an admin can make the fields by hand."
                ) from None


def _metadata(ours: Property) -> dict[str, Any]:
    metadata = {"label": ours.label, **_TYPES[ours.type][1]}
    if ours.options:
        values = [{"valueName": it, "label": it, "default": False} for it in ours.options]
        # Unrestricted, so that it takes a choice that the ICP gains later.
        metadata["valueSet"] = {
            "restricted": False,
            "valueSetDefinition": {"sorted": False, "value": values},
        }
    return metadata


def _unfit(found: replies.Definition, ours: Property) -> str:
    described, made = _TYPES[ours.type]
    if found.type != described:
        return f"is not of the type {made['type']}"
    allowed = {choice.value for choice in found.picklistValues if choice.active}
    if found.restrictedPicklist and (lacking := [it for it in ours.options if it not in allowed]):
        return f"lacks the value {lacking[0]}"
    return ""
