"""What the org holds, and what a person can do to it without the API."""

import itertools
import threading
from collections import defaultdict

from tests.standins.org import fields, ids

_TYPES = {"string": "string", "number": "double", "date": "date", "enumeration": "picklist"}


class Records:
    def __init__(self):
        self.companies = {}  # live ones: {id: {name: text}}
        self.archived = {}
        self.definitions = fields.built_in()
        self.permission_sets = {}  # {id: {"Name": ..., "Label": ...}}
        self.assigned = {fields.PROFILE}
        self.lists = {}  # {id: list view}
        self.owners = {}  # {id: name}
        self.withheld = set()  # Accounts that a query counts in its total, and does not send
        self.lock = threading.RLock()
        self._masters = {}
        self._numbers = defaultdict(itertools.count)

    def new_id(self, prefix):
        return ids.mint(prefix, next(self._numbers[prefix]))

    def add(self, domain, name="", **values):
        given = {"domain": domain, "name": name, **values}
        with self.lock:
            kept = self._checked({k: v for k, v in given.items() if v not in ("", None)})
            self.companies[company := self.new_id("001")] = kept
            return company

    def save_list(self, name, members, **more):
        """Make a list view, or give the one of that API name other members."""
        api_name = more.get("developerName", name.replace(" ", "_"))
        taken = {view["developerName"]: id_ for id_, view in self.lists.items()}
        id_ = taken.get(api_name) or self.new_id("00B")
        view = {"id": id_, "label": name, "developerName": api_name, "soqlCompatible": True}
        self.lists[id_] = view | {"members": list(members), **more}
        return id_

    def add_owner(self, first_name, last_name, archived=False):
        self.owners[owner := self.new_id("005")] = f"{first_name} {last_name}"
        return owner

    def edit(self, company, **values):
        with self.lock:
            self.companies[company].update(self._checked(values))

    def archive(self, company):
        with self.lock:
            self.archived[company] = self.companies.pop(company)

    def merge(self, kept, merged, new_id=False):
        """An earlier loser still points at `merged`, so a client has to follow the chain."""
        with self.lock:
            self.archive(merged)
            self._masters[merged] = kept
            self.companies[kept] = self.archived[merged] | self.snapshot()[kept]
            return kept

    def define(self, name, type="string", fieldType="text", options=(), **more):  # noqa: A002, N803
        """Takes HubSpot's words. `more` overrides what describe says, such as `length`."""
        kind = "textarea" if fieldType == "textarea" else _TYPES[type]
        kind = "multipicklist" if fieldType == "checkbox" else kind
        with self.lock:
            self.definitions[name] = fields.definition(f"{name}__c", kind, options, **more)

    def snapshot(self):
        with self.lock:
            return {
                company: {name: value for name, value in values.items() if value}
                for company, values in self.companies.items()
            }

    def values(self, company):
        return dict((self.archived if company in self.archived else self.companies)[company])

    def view(self, company, names, base):
        values = self.values(company)
        values["name"] = values.get("name") or "Unnamed"  # every Account has one
        own = {
            "id": company,
            "deleted": company in self.archived,
            "master": self._masters.get(company),
        }
        row = {"attributes": {"type": "Account", "url": f"{base}/sobjects/Account/{company}"}}
        for name in names:
            field = self.definitions[name]
            row[field["name"]] = own.get(name, fields.shown(field, values.get(name)))
        return row

    def _checked(self, values):
        kept = {}
        for name, value in values.items():
            field = self.definitions[name]
            kept[name] = fields.parsed(field, None if value in ("", None) else str(value))
            fields.check(field, kept[name])
        return kept
