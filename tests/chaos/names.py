"""The rows of a trial that have only a name, and the checks on their look-ups."""

import json
from collections import Counter

from leadfleet.ledger.jobs import audit
from leadfleet.records.journal import LeaseLost, ModelFault
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from tests.chaos.stage import site

LEAST_RESERVED = 1500  # micro-dollars, for any call of a look-up


def _site(name, address):
    links = {"Pricing": "/pricing", "Start free trial": "/signup"}
    home = page(name, "Do your best work, with less fuss.", address, links=links)
    return MadeUpSite(site().pages | {"/": home})


def set_up(world, count):
    """Return each name with its right domain, or "". Each has a namesake in another city."""
    right = {}
    for number in range(count):
        name = f"Maker {number}"
        way = ("guess", "model", "model", "search", "nowhere")[number % 5]
        domain = f"maker{number}.io" if way == "guess" else f"maker{number}.chaos.example"
        right[name] = "" if way == "nowhere" else domain
        if right[name]:
            world.web.sites[domain] = _site(name, "1 Mill Lane, Leeds LS1 4AB")
            world.web.sites[f"maker{number}.com"] = _site(name, "2 High Street, York YO1 7HY")
        world.api.websites.suggestions[name] = [domain] * (way == "model")
        world.api.websites.search_results[name] = [f"https://{domain}/"]
    return right


def write_list(path, domains, names):
    """Write a list in which the names are spread among the domains."""
    lines = [f"{domain},," for domain in domains]
    for number, name in enumerate(names):
        lines.insert(number * len(lines) // len(names), f",{name},Leeds")
    path.write_text("\n".join(("Website,Company,City", *lines)))


def is_of_a_lookup(request):
    return request["tools"][0]["name"] in ("suggest_websites", "web_search")


def checks(stage, right, rows):
    """Yield what each check says, and whether it passed."""
    by_name = {row["Company"]: row for row in rows}
    wrong = sum(
        (by_name[name]["lf_domain"], by_name[name]["lf_segment"] or by_name[name]["lf_reason"])
        != (domain, "fit" if domain else "no_website_found")
        for name, domain in right.items()
    )
    yield f"names that ended wrongly: {wrong} of {len(right)}", wrong == 0

    paid = [c.request for c in stage.world.api.calls if c.usage and is_of_a_lookup(c.request)]
    asked, repeated = Counter(), 0
    for request in paid:
        companies = json.loads(request["messages"][0]["content"][0]["text"])
        questions = [(request["tools"][0]["name"], company["name"]) for company in companies]
        repeated += any(asked[question] for question in questions)
        asked.update(questions)
    # A look-up's journal goes with it, so its lost calls show only in the run's doubtful spend.
    events = (e for domain in stage.run.domains() for e in audit.own_events(stage.run, domain))
    of_domains = sum(e.doubtful for e in events if isinstance(e, LeaseLost | ModelFault))
    lost_at_most = (stage.run.status().doubtful - of_domains) // LEAST_RESERVED
    yield (
        f"look-up calls: {len(paid)}, for {len(asked)} questions; repeated: {repeated}; lost with "
        f"a lease: at most {lost_at_most}",
        repeated <= lost_at_most and len(paid) > 0,
    )
