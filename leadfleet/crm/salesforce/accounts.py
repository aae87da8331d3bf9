"""Finds, reads and updates Salesforce's Accounts."""

import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterable

from leadfleet.crm.connection import Refused, WriteInDoubt
from leadfleet.crm.properties import Property, Type
from leadfleet.crm.protocol import CrmCompany, domain_of
from leadfleet.crm.salesforce import replies
from leadfleet.crm.salesforce.api import DATA, SalesforceApi
from leadfleet.crm.salesforce.schema import CUSTOM, SalesforceSchema
from leadfleet.errors import Fault, Repeat
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import Values, Write

_ID = re.compile(r"001[0-9A-Za-z]{12}([0-5A-Za-z]{3})?")  # an Account's starts with 001
_CASE_DIGITS = string.ascii_uppercase + "012345"
# Without these, an update runs the org's assignment rules and stops at a duplicate rule's warning.
_UPDATE_HEADERS = {"Sforce-Auto-Assign": "FALSE", "Sforce-Duplicate-Rule-Header": "allowSave=true"}
_AUTOMATION_ERRORS = {"CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY", "CANNOT_EXECUTE_FLOW_TRIGGER"}
_LOCKED = "UNABLE_TO_LOCK_ROW"
_LOCKED_TRIES = 3
_LOCKED_S = 2


class Salesforce:
    """Implements `Crm` for one Salesforce org. That protocol documents the methods."""

    batch_size = 200

    def __init__(self, api: SalesforceApi) -> None:
        self.api = api
        self.portal, user = api.sign_in()
        self._schema = SalesforceSchema(api, user)

    def id_in(self, cell: str) -> str | None:
        """Parse an Account's ID. A Lead's or a Contact's ID, or a row's number, counts as none."""
        if _ID.fullmatch(cell):
            return _long_form(cell)
        return None if cell.startswith("001") and not cell.isdecimal() else ""

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        return self._schema.missing(wanted)

    def warnings_about(
        self, missing: Collection[Property], writes: Collection[Values]
    ) -> list[str]:
        return self._schema.warnings_about_lengths(writes)

    def create(self, properties: Collection[Property]) -> None:
        self._schema.create(properties)

    def find(self, domains: Collection[str]) -> dict[str, list[str]]:
        """Scan every Account's website, since it is free text that no query could match."""
        wanted = set(domains)
        if not wanted:
            return {}
        found = defaultdict(set)
        for row in self.api.query("SELECT Id, Website FROM Account WHERE Website != null"):
            domain = domain_of(row.get("Website") or "")
            if domain in wanted:
                found[domain].add(row["Id"])
        return {domain: sorted(ids) for domain, ids in found.items()}

    def read(self, ids: Iterable[str]) -> dict[str, CrmCompany]:
        found: dict[str, CrmCompany] = {}
        for batch in batched(dict.fromkeys(ids), self.batch_size):
            found |= self._read_existing(batch)
            merged = self._merged_into([id_ for id_ in batch if id_ not in found])
            survivors = self.read(merged.values())
            for old_id, new_id in merged.items():
                if survivor := survivors.get(new_id):
                    found[old_id] = survivor._replace(merged=survivor.merged | {old_id})
        return found

    def update(self, writes: Collection[Write]) -> dict[str, str]:
        """Send the writes, retrying any whose Account is locked, and return the refusals."""
        errors: dict[str, replies.SalesforceError | None] = {}
        unsent = list(writes)
        for attempt in range(_LOCKED_TRIES):
            self.api.delay(_LOCKED_S * attempt)
            errors |= self._save(unsent)
            locked = {id_ for id_, error in errors.items() if error and error.statusCode == _LOCKED}
            unsent = [write for write in unsent if write.company in locked]
            if not unsent:
                break
        return {
            id_: self.api.redact(error.message or error.statusCode or "No reason was given.")
            for id_, error in errors.items()
            if error
        }

    def _save(self, writes: list[Write]) -> dict[str, replies.SalesforceError | None]:
        """Send one batch, and return each Account's error, or None if it was saved."""
        body = {"allOrNone": False, "records": list(map(self._record, writes))}
        path = f"{DATA}/composite/sobjects"
        saves = self.api.call(
            replies.Saves, "PATCH", path, json=body, headers=_UPDATE_HEADERS, idempotent=False
        ).root
        if len(saves) != len(writes):
            raise WriteInDoubt
        codes = {error.statusCode for saved in saves for error in saved.errors}
        all_failed = not any(saved.success for saved in saves)
        if len(writes) > 1 and all_failed and codes & _AUTOMATION_ERRORS:
            raise Refused(self.api.label, 400, "A trigger or a flow failed the whole batch.")
        return {write.company: _error_of(saved) for write, saved in zip(writes, saves, strict=True)}

    def _record(self, write: Write) -> replies.Row:
        def typed(name: str, value: str) -> str | float | None:
            if not value:
                return None
            return float(value) if self._schema.types.get(name) is Type.NUMBER else value

        fields = {name + CUSTOM: typed(name, value) for name, value in write.after.items()}
        return {"attributes": {"type": "Account"}, "id": write.company, **fields}

    def _read_existing(self, ids: list[str]) -> dict[str, CrmCompany]:
        fields = ["Id", "Name", "Website", *(name + CUSTOM for name in self._schema.types)]
        path = f"{DATA}/composite/sobjects/Account"
        body = {"ids": ids, "fields": fields}
        rows = self.api.call(replies.Rows, "POST", path, json=body).root
        if len(rows) != len(ids):
            raise Fault("Salesforce could not read some Accounts.", Repeat())
        return {id_: self._company(id_, row) for id_, row in zip(ids, rows, strict=True) if row}

    def _company(self, id_: str, row: replies.Row) -> CrmCompany:
        read = defaultdict(str, {k.lower(): str(v) for k, v in row.items() if v is not None})
        values = ((name, kind, read[name + CUSTOM]) for name, kind in self._schema.types.items())
        return CrmCompany.of(id_, read["name"], read["website"], values)

    def _merged_into(self, ids: list[str]) -> dict[str, str]:
        """Map each of these deleted Accounts that was merged to the Account that was kept."""
        quoted = ",".join(f"'{id_}'" for id_ in ids if _ID.fullmatch(id_))
        if not quoted:
            return {}
        soql = f"SELECT Id, MasterRecordId FROM Account WHERE Id IN ({quoted})"
        rows = self.api.query(soql, with_deleted=True)
        return {row["Id"]: row["MasterRecordId"] for row in rows if row.get("MasterRecordId")}


def _error_of(saved: replies.Saved) -> replies.SalesforceError | None:
    if saved.success:
        return None
    return saved.errors[0] if saved.errors else replies.SalesforceError()


def _long_form(id_: str) -> str | None:
    """Return an ID's 18-character form in its true case, or None if its suffix does not fit it.

    The first 15 characters are case-sensitive. The last three encode which of them are capitals,
    so that the ID survives a change of case.
    """
    if len(id_) == 15:
        return id_ + _case_suffix(id_)
    short = _restore_case(id_[:15], id_[15:].upper())
    whole = short + _case_suffix(short)
    return whole if whole.upper() == id_.upper() else None


def _case_suffix(short: str) -> str:
    """Encode each group of five characters as one digit, with a bit for each capital."""
    suffix = ""
    for start in (0, 5, 10):
        group = short[start : start + 5]
        bits = sum(1 << place for place, char in enumerate(group) if char.isupper())
        suffix += _CASE_DIGITS[bits]
    return suffix


def _restore_case(short: str, suffix: str) -> str:
    restored = ""
    for index, char in enumerate(short):
        group, place = divmod(index, 5)
        is_capital = _CASE_DIGITS.index(suffix[group]) & (1 << place)
        restored += char.upper() if is_capital else char.lower()
    return restored
