"""What the account holds, and what a person can do to it without the API."""

import itertools
import threading

from tests.standins.portal import properties as schema
from tests.standins.portal.replies import now
from tests.standins.portal.values import stored

_CREATED = "2024-01-01T00:00:00.000Z"
_ALWAYS_SHOWN = ("hs_object_id", "createdate", "hs_lastmodifieddate")


class Records:
    def __init__(self):
        self.companies = {}  # live ones: {id: {property: value}}
        self.archived = {}
        self.definitions = schema.built_in()
        self.archived_definitions = {}
        self.groups = {
            schema.DEFAULT_GROUP: {
                "name": schema.DEFAULT_GROUP,
                "label": "Company information",
                "archived": False,
            }
        }
        self.lists = {}  # {id: segment}
        self.owners = {}  # {id: owner}
        self.withheld = set()  # members that a list counts in its total, and does not send
        self.property_limit = 1000  # on the free plan it is 10
        self.lock = threading.RLock()
        self._merged_into = {}
        self._modified = {}
        self._ids = itertools.count(31_000_000_001)  # real IDs overflow 32 bits

    def add(self, domain, name="", **properties):
        given = {"domain": domain, "name": name, **properties}
        return self.insert(self._checked({k: v for k, v in given.items() if v not in ("", None)}))

    def save_list(self, name, members, **more):
        """Make a segment of companies, or give the one of that name other members."""
        taken = {segment["name"]: number for number, segment in self.lists.items()}
        number = taken.get(name) or str(next(self._ids) % 1000)
        self.lists[number] = {
            "listId": number,
            "listVersion": 1,
            "name": name,
            "objectTypeId": "0-2",
            "processingStatus": "COMPLETE",
            "processingType": "DYNAMIC",
            "members": list(members),
            **more,
        }
        return number

    def add_owner(self, first_name, last_name, archived=False):
        owner = str(next(self._ids))
        names = {"firstName": first_name, "lastName": last_name}
        self.owners[owner] = {"id": owner, "archived": archived, **names}
        return owner

    def edit(self, company, **properties):
        self.store(company, self._checked(properties))

    def archive(self, company):
        with self.lock:
            self.archived[company] = self.companies.pop(company)

    def merge(self, kept_id, merged_id, new_id=False):
        """Returns the survivor's ID. With `new_id` it is a third one, as before March 2027."""
        with self.lock:
            kept, merged = self.companies[kept_id], self.companies.pop(merged_id)
            values = merged | {name: value for name, value in kept.items() if value}
            domains = [
                domain
                for company in (kept, merged)
                for name in ("domain", "hs_additional_domains")
                for domain in company.get(name, "").split(";")
                if domain and domain != values.get("domain")
            ]
            values["hs_additional_domains"] = ";".join(dict.fromkeys(domains))
            survivor = self.insert({}) if new_id else kept_id
            if new_id:
                del self.companies[kept_id]
            earlier = [old for old, new in self._merged_into.items() if new in (kept_id, merged_id)]
            gone = sorted({kept_id, merged_id, *earlier} - {survivor})
            self._merged_into |= dict.fromkeys(gone, survivor)
            self.store(survivor, values | {"hs_merged_object_ids": ";".join(gone)})
            return survivor

    def define(self, name, type="string", fieldType="text", options=(), **more):  # noqa: A002, N803
        """An option may be just its value. `read_only=True` refuses every write to the property."""
        options = [
            {"label": option, "value": option, "displayOrder": place, "hidden": False}
            if isinstance(option, str)
            else option
            for place, option in enumerate(options)
        ]
        with self.lock:
            self.definitions[name] = schema.definition(
                name, type, fieldType, options=options, **more
            )

    def archive_property(self, name):
        with self.lock:
            gone = self.definitions.pop(name)
            self.archived_definitions[name] = gone | {"archived": True, "archivedAt": now()}

    def snapshot(self):
        with self.lock:
            return {
                company: {name: value for name, value in values.items() if value}
                for company, values in self.companies.items()
            }

    def insert(self, values):
        with self.lock:
            company = str(next(self._ids))
            self.companies[company] = values
            return company

    def store(self, company, values):
        with self.lock:
            self.companies[company].update(values)
            self._modified[company] = now()

    def survivor(self, company):
        return self._merged_into.get(company, company)

    def values(self, company):
        return (self.archived if company in self.archived else self.companies)[company] | {
            "hs_object_id": company,
            "createdate": _CREATED,
            "hs_lastmodifieddate": self._modified.get(company, _CREATED),
        }

    def view(self, company, names=None):
        """An unknown property is left out. Unconfirmed: never set is null, and cleared is ""."""
        values = self.values(company)
        shown = [*(names or ("name", "domain")), *_ALWAYS_SHOWN]
        return {
            "id": company,
            "properties": {name: values.get(name) for name in shown if name in self.definitions},
            "createdAt": _CREATED,
            "updatedAt": values["hs_lastmodifieddate"],
            "archived": company in self.archived,
        }

    def _checked(self, properties):
        text = {name: "" if value is None else str(value) for name, value in properties.items()}
        return stored(self.definitions, text)
