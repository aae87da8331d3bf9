from leadfleet.worker.page.contacts.ownership import CompanySite
from leadfleet.worker.page.html.extract import extract


def site_of(domain, home="We make tools.", **pages):
    """A site with a page at each of these paths, whose lines may hold HTML."""

    def parsed(path, text):
        body = "".join(f"<div>{line}</div>" for line in text.split("\n"))
        return extract(f"<title>Acme</title>{body}", f"https://{domain}/{path}", "").page

    return CompanySite(domain, [parsed("", home), *map(parsed, pages, pages.values())])
