"""Defines a person whom a company's site names as its staff."""

from leadfleet.records.base import Record

MAX_PEOPLE = 5  # for one field


class Person(Record):
    """Holds a name with what the site gives beside it, and the words and page that show it."""

    name: str
    title: str = ""
    email: str = ""
    phone: str = ""  # in E.164 where its country is known
    quote: str = ""
    url: str = ""

    @property
    def details(self) -> tuple[str, str, str, str]:
        """Return what is known of the person, without the evidence for it."""
        return self.name, self.title, self.email, self.phone
