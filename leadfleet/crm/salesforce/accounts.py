"""Finding, reading and updating Salesforce's Accounts."""

import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterable

from leadfleet.crm.connection import InDoubt, Refused
from leadfleet.crm.properties import Property, Type
from leadfleet.crm.protocol import CrmCompany, domain_of
from leadfleet.crm.salesforce import replies
from leadfleet.crm.salesforce.api import DATA, SalesforceApi
from leadfleet.crm.salesforce.schema import CUSTOM, SalesforceSchema
from leadfleet.errors import Fault, Repeat
from leadfleet.records.chunks import batched
from leadfleet.records.push_records import Write

_ID = re.compile(r"001[0-9A-Za-z]{12}([0-5A-Za-z]{3})?")  # an Account's starts with 001
_CASE_DIGITS = string.ascii_uppercase + "012345"
# Or an update would run the org's assignment rules, and stop at a duplicate rule's mere warning.
_QUIETLY = {"Sforce-Auto-Assign": "FALSE", "Sforce-Duplicate-Rule-Header": "allowSave=true"}
_OF_AUTOMATION = {"CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY", "CANNOT_EXECUTE_FLOW_TRIGGER"}
_LOCKED, _LOCKED_TRIES, _LOCKED_S = "UNABLE_TO_LOCK_ROW", 3, 2


class Salesforce:
    batch_size = 200

    def __init__(self, api: SalesforceApi) -> None:
        self.api = api
        self.portal, user = api.sign_in()
        self._schema = SalesforceSchema(api, user)

    def id_in(self, cell: str) -> str | None:
        """The ID of a Lead or a Contact, or a row's number, is no Account's."""
        if _ID.fullmatch(cell):
            return _long_form(cell)
        return None if cell.startswith("001") and not cell.isdecimal() else ""

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        return self._schema.missing(wanted)

    def create(self, properties: Collection[Property]) -> None:
        self._schema.create(properties)

    def find(self, domains: Collection[str]) -> dict[str, list[str]]:
        """Website is free text, which no query could match, so every Account's is read."""
        found, wanted = defaultdict(list), set(domains)
        soql = "SELECT Id, Website FROM Account WHERE Website != null"
        for row in self.api.query(soql) if wanted else ():
            if (domain := domain_of(row.get("Website") or "")) in wanted:
                found[domain].append(row["Id"])
        return {domain: sorted(set(ids)) for domain, ids in found.items()}

    def read(self, ids: Iterable[str]) -> dict[str, CrmCompany]:
        found: dict[str, CrmCompany] = {}
        for batch in batched(dict.fromkeys(ids), self.batch_size):
            found |= self._live(batch)
            if merged := self._merged_into([id_ for id_ in batch if id_ not in found]):
                survivors = self.read(merged.values())
                found |= {
                    old: kept._replace(merged=kept.merged | {old})
                    for old, new in merged.items()
                    if (kept := survivors.get(new))
                }
        return found

    def update(self, writes: Collection[Write]) -> dict[str, str]:
        errors: dict[str, replies.SalesforceError | None] = {}
        unsent = list(writes)
        for tried in range(_LOCKED_TRIES):
            self.api.rest(_LOCKED_S * tried)
            errors |= self._save(unsent)
            unsent = [
                w for w in unsent if (it := errors.get(w.company)) and it.statusCode == _LOCKED
            ]
            if not unsent:
                break
        return {
            id_: self.api.printable(it.message or it.statusCode or "No reason was given.")
            for id_, it in errors.items()
            if it
        }

    def _save(self, writes: list[Write]) -> dict[str, replies.SalesforceError | None]:
        body = {"allOrNone": False, "records": list(map(self._record, writes))}
        path = f"{DATA}/composite/sobjects"
        saves = self.api.call(
            replies.Saves, "PATCH", path, json=body, headers=_QUIETLY, repeatable=False
        ).root
        if len(saves) != len(writes):
            raise InDoubt
        codes = {error.statusCode for saved in saves for error in saved.errors}
        if len(writes) > 1 and codes & _OF_AUTOMATION and not any(it.success for it in saves):
            raise Refused(self.api.label, 400, "A trigger or a flow failed the whole batch.")
        return {
            write.company: None
            if saved.success
            else next(iter(saved.errors), replies.SalesforceError())
            for write, saved in zip(writes, saves, strict=True)
        }

    def _record(self, write: Write) -> replies.Row:
        def typed(name: str, value: str) -> str | float | None:
            is_a_number = self._schema.types.get(name) is Type.NUMBER
            return (float(value) if is_a_number else value) if value else None

        fields = {name + CUSTOM: typed(name, value) for name, value in write.after.items()}
        return {"attributes": {"type": "Account"}, "id": write.company, **fields}

    def _live(self, ids: list[str]) -> dict[str, CrmCompany]:
        fields = ["Id", "Name", "Website", *(name + CUSTOM for name in self._schema.types)]
        path, body = f"{DATA}/composite/sobjects/Account", {"ids": ids, "fields": fields}
        rows = self.api.call(replies.Rows, "POST", path, json=body).root
        if len(rows) != len(ids):
            raise Fault("Salesforce could not read some Accounts.", Repeat())
        return {id_: self._company(id_, row) for id_, row in zip(ids, rows, strict=True) if row}

    def _company(self, id_: str, row: replies.Row) -> CrmCompany:
        read = defaultdict(str, {k.lower(): str(v) for k, v in row.items() if v is not None})
        values = ((name, kind, read[name + CUSTOM]) for name, kind in self._schema.types.items())
        return CrmCompany.of(id_, read["name"], read["website"], values)

    def _merged_into(self, ids: list[str]) -> dict[str, str]:
        """A merged Account is a deleted one that names the Account that was kept."""
        if not (quoted := ",".join(f"'{id_}'" for id_ in ids if _ID.fullmatch(id_))):
            return {}
        soql = f"SELECT Id, MasterRecordId FROM Account WHERE Id IN ({quoted})"
        rows = self.api.query(soql, with_deleted=True)
        return {row["Id"]: kept for row in rows if (kept := row.get("MasterRecordId"))}


def _long_form(id_: str) -> str | None:
    """Each of the last three of 18 characters says which of five earlier ones are capitals."""
    if len(id_) == 15:
        fives = (id_[start : start + 5] for start in (0, 5, 10))
        marks = (sum(c.isupper() << place for place, c in enumerate(five)) for five in fives)
        return id_ + "".join(_CASE_DIGITS[mark] for mark in marks)
    capitals = sum(_CASE_DIGITS.index(c) << 5 * n for n, c in enumerate(id_[15:].upper()))
    short = "".join(c.upper() if capitals >> n & 1 else c.lower() for n, c in enumerate(id_[:15]))
    return whole if (whole := _long_form(short) or "").upper() == id_.upper() else None
