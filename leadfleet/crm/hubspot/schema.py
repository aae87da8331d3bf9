"""Checks and creates leadfleet's company properties in HubSpot."""

from collections.abc import Collection, Iterable
from typing import Any

from leadfleet.crm.connection import CrmReply, Refused
from leadfleet.crm.hubspot import replies
from leadfleet.crm.hubspot.api import COMPANY_TYPE, PROPERTIES, HubSpotApi
from leadfleet.crm.properties import PREFIX, Property, Type
from leadfleet.errors import BadInput, Fault

_LIMITS = "/crm/limits/2026-03/custom-properties"
_GROUP = "leadfleet"
_SETTLE_S = 1  # a new property takes a moment to be usable
_TYPES = {  # HubSpot's type, and its kind of form field
    Type.TEXT: ("string", "text"),
    Type.LONG_TEXT: ("string", "textarea"),
    Type.WHOLE_NUMBER: ("number", "number"),
    Type.NUMBER: ("number", "number"),
    Type.DATE: ("date", "date"),
    Type.CHOICE: ("enumeration", "select"),
}
_READ_AS = {"number": Type.NUMBER, "date": Type.DATE}
_LABELS = {
    "fit": "Fit",
    "not_fit": "Not a fit",
    "unknown": "Unknown",
    "met": "Yes",
    "not_met": "No",
}


class HubSpotSchema:
    """Knows which of our properties a portal has, and adds those that it lacks."""

    def __init__(self, api: HubSpotApi) -> None:
        self._api = api
        found = api.call(replies.Properties, "GET", PROPERTIES).results
        self._existing = {reply.name: reply for reply in found if reply.name.startswith(PREFIX)}
        self.types = {
            name: _READ_AS.get(reply.type, Type.TEXT) for name, reply in self._existing.items()
        }

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        """Return the properties that are absent or lack an option. Raise on a wrong type."""
        missing = []
        for ours in wanted:
            found = self._existing.get(ours.name)
            kind, _ = _TYPES[ours.type]
            if found and found.type != kind:
                raise BadInput(
                    f"The portal's company property {ours.name} is not of the type {kind}. Change "
                    "it in HubSpot's settings, or delete it there, then push again."
                )
            if not found or not {*ours.options} <= {option.value for option in found.options}:
                missing.append(ours)
        return missing

    def warnings_about_limit(self, missing: Iterable[Property]) -> list[str]:
        """Return a warning if the portal's plan has no room for the properties that are absent."""
        needed = sum(ours.name not in self._existing for ours in missing)
        room = self._room() if needed else None
        if room is None or needed <= room:
            return []
        return [
            f"The portal's plan has room for {room:,} more of its custom properties, and this push "
            f"needs {needed:,}, so HubSpot will refuse it. Push fewer properties, or delete some "
            "that are not used."
        ]

    def _room(self) -> int | None:
        """Return how many more company properties the plan allows, if HubSpot will say."""
        try:
            limits = self._api.call(replies.PropertyLimits, "GET", _LIMITS)
        except Fault:  # a push must not fail for want of a warning
            return None
        own = (kind for kind in limits.byObjectType if kind.objectTypeId == COMPANY_TYPE)
        rooms = [limits.overallLimit - limits.overallUsage, *(k.limit - k.usage for k in own)]
        return max(min(rooms), 0)

    def create(self, properties: Collection[Property]) -> None:
        """Create the properties in our group, or add the options that they lack."""
        if not properties:
            return
        self._send(_GROUP, "POST", f"{PROPERTIES}/groups", {"name": _GROUP, "label": _GROUP})
        for ours in properties:
            if found := self._existing.get(ours.name):
                more = {"options": _options(ours, found.options)}
                self._send(ours.name, "PATCH", f"{PROPERTIES}/{ours.name}", more)
            else:
                self._send(ours.name, "POST", PROPERTIES, _definition(ours))
            self.types[ours.name] = ours.type
        self._api.delay(_SETTLE_S)

    def _send(self, name: str, method: str, path: str, body: dict[str, Any]) -> None:
        try:
            self._api.call(CrmReply, method, path, json=body)
        except Refused as refusal:
            if refusal.status != 409:  # it is there already
                raise Fault(
                    f"HubSpot would not create {name}: {refusal.reason} No company has been "
                    "changed. The portal's plan may allow no more custom properties."
                ) from None


def _definition(ours: Property) -> dict[str, Any]:
    kind, field_type = _TYPES[ours.type]
    definition: dict[str, Any] = {
        "name": ours.name,
        "label": ours.label,
        "groupName": _GROUP,
        "type": kind,
        "fieldType": field_type,
    }
    if ours.options:
        definition["options"] = _options(ours, ())
    return definition


def _options(ours: Property, existing: Iterable[replies.PropertyOption]) -> list[dict[str, Any]]:
    """Return the existing options and then ours. None is dropped, as companies may hold it."""
    options = {option.value: option for option in existing}
    labels = _LABELS if {*ours.options} <= _LABELS.keys() else {}
    for value in ours.options:
        options.setdefault(
            value, replies.PropertyOption(value=value, label=labels.get(value, value))
        )
    return [
        option.model_dump() | {"displayOrder": order}
        for order, option in enumerate(options.values())
    ]
