"""Checks and creates leadfleet's Account fields, and the permission set that shows them."""

from collections.abc import Collection, Iterable
from typing import Any

from leadfleet.crm.connection import Refused
from leadfleet.crm.properties import DECIMALS, LINE_CHARS, PREFIX, Property, Type
from leadfleet.crm.salesforce import replies
from leadfleet.crm.salesforce.api import DATA, SalesforceApi
from leadfleet.errors import BadInput, Fault
from leadfleet.records.push_records import Values

CUSTOM = "__c"
_PERMISSION_SET = "leadfleet"
# Each type's name in Salesforce's description of a field, and the metadata that creates one.
_TYPES: dict[Type, tuple[str, dict[str, Any]]] = {
    Type.TEXT: ("string", {"type": "Text", "length": LINE_CHARS}),
    Type.LONG_TEXT: ("textarea", {"type": "LongTextArea", "length": 32_768, "visibleLines": 5}),
    Type.WHOLE_NUMBER: ("double", {"type": "Number", "precision": 18, "scale": 0}),
    Type.NUMBER: ("double", {"type": "Number", "precision": 18, "scale": DECIMALS}),
    Type.DATE: ("date", {"type": "Date"}),
    Type.CHOICE: ("picklist", {"type": "Picklist"}),
}
_READ_AS = {"double": Type.NUMBER, "date": Type.DATE}


class SalesforceSchema:
    """Knows which of our fields an org's user can edit, and adds those that are lacking."""

    def __init__(self, api: SalesforceApi, user: str) -> None:
        self._api = api
        self._user = user
        self._describe()

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        """Return the fields that are absent or read-only. Raise if one cannot hold our values."""
        missing = []
        for ours in wanted:
            found = self._existing.get(ours.name)
            if found is None or not found.updateable:
                missing.append(ours)
            elif problem := _incompatibility(found, ours):
                raise BadInput(
                    f"The Account field {found.name} {problem}. Change it in Salesforce's Setup, "
                    "or delete it there, then push again."
                )
        return missing

    def warnings_about_lengths(self, writes: Collection[Values]) -> list[str]:
        """Return a warning for each field that is too short for some of the values."""
        warnings = []
        for name, field in self._existing.items():
            is_a_number = field.type == "double"
            room = field.precision - field.scale if is_a_number else field.length
            measure = _whole_digits if is_a_number else _stored_length
            sizes = [measure(values[name]) for values in writes if name in values]
            too_long = [size for size in sizes if size > room > 0]
            if too_long:
                unit = "digits" if is_a_number else "characters"
                warnings.append(
                    f"The Account field {field.name} holds {room:,} {unit}, and this push has up "
                    f"to {max(too_long):,}. Salesforce will refuse {len(too_long):,} of the "
                    "Accounts. Make the field longer in Setup."
                )
        return warnings

    def create(self, properties: Collection[Property]) -> None:
        """Create the fields, and let the app's user edit them. A new field starts out hidden."""
        if not properties:
            return
        names = [f"Account.{ours.name}{CUSTOM}" for ours in properties]
        for name, ours in zip(names, properties, strict=True):
            field = {"FullName": name, "Metadata": _metadata(ours)}
            self._create(name, "tooling/sobjects/CustomField", field)
        permission_set_id = self._ensure_permission_set()
        for name in names:
            grant = {"ParentId": permission_set_id, "SobjectType": "Account", "Field": name}
            rights = {"PermissionsRead": True, "PermissionsEdit": True}
            self._create(f"access to {name}", "sobjects/FieldPermissions", grant | rights)
        assignment = {"PermissionSetId": permission_set_id, "AssigneeId": self._user}
        self._create("access for the app's user", "sobjects/PermissionSetAssignment", assignment)

        self._describe()
        if still := self.missing(properties):
            raise Fault(
                f"The app's user cannot edit {still[0].name}{CUSTOM}, so no Account has been "
                f"changed. Let the user edit Accounts, and this field by the permission set "
                f"{_PERMISSION_SET}. Then push again."
            )

    def _describe(self) -> None:
        account = self._api.call(replies.Description, "GET", f"{DATA}/sobjects/Account/describe")
        self._existing = {
            field.name.lower().removesuffix(CUSTOM): field
            for field in account.fields
            if field.name.lower().startswith(PREFIX) and field.name.endswith(CUSTOM)
        }
        self.types = {
            name: _READ_AS.get(field.type, Type.TEXT) for name, field in self._existing.items()
        }

    def _ensure_permission_set(self) -> str:
        named = {"Name": _PERMISSION_SET, "Label": _PERMISSION_SET}
        self._create(f"the permission set {_PERMISSION_SET}", "sobjects/PermissionSet", named)
        soql = f"SELECT Id FROM PermissionSet WHERE Name = '{_PERMISSION_SET}'"
        found = next(self._api.query(soql), None)
        if found is not None:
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
                    f"Salesforce would not create {what}: {refusal.reason} No Account has been "
                    "changed. The app's user needs Customize Application, and to manage and "
                    "assign permission sets; or an admin can make the fields by hand."
                ) from None


def _stored_length(text: str) -> int:
    """Return the most that Salesforce may count: UTF-16 units, with two for a line break."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2 + text.count("\n")


def _whole_digits(number: str) -> int:
    return len(number.lstrip("-").partition(".")[0])


def _metadata(ours: Property) -> dict[str, Any]:
    metadata = {"label": ours.label, **_TYPES[ours.type][1]}
    if ours.options:
        values = [
            {"valueName": option, "label": option, "default": False} for option in ours.options
        ]
        # Unrestricted, so that it takes a choice that the ICP gains later.
        metadata["valueSet"] = {
            "restricted": False,
            "valueSetDefinition": {"sorted": False, "value": values},
        }
    return metadata


def _incompatibility(found: replies.Definition, ours: Property) -> str:
    """Say why an existing field cannot hold our values. It is empty if it can."""
    type_name, metadata = _TYPES[ours.type]
    if found.type != type_name:
        return f"is not of the type {metadata['type']}"
    allowed = {choice.value for choice in found.picklistValues if choice.active}
    lacking = [option for option in ours.options if option not in allowed]
    if found.restrictedPicklist and lacking:
        return f"lacks the value {lacking[0]}"
    return ""
