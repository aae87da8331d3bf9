"""Words what a user is told about looking up websites, before and after a run does so."""

from leadfleet.errors import GiveOption, Message
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.producer.plan import Plan
from leadfleet.records.clean_text import tidy
from leadfleet.records.journal import Usage
from leadfleet.records.money import Micros, usd
from leadfleet.records.price import Price

_USUAL_SEARCH = Usage(input_tokens=15_000, output_tokens=500, web_searches=1)


def about_skipped_names(leads: LeadList) -> list[Message]:
    """Return a message on the skipped rows that a look-up could help, if there are any."""
    if not leads.named_skips:
        return []
    fact = f"Rows with a company's name and no website: {leads.named_skips:,}."
    return [(fact, GiveOption("With {}, a run looks their websites up.", "find_domains"))]


def about_lookups(plan: Plan) -> list[str]:
    """Return sentences on what the plan's look-ups may send to the model, and may cost."""
    names = len(plan.leads.lookups.queries)
    if not names:
        return []
    notices = [
        f"Where a website cannot be guessed, the model is sent the row's "
        f"{columns_sent(plan.leads.header)}, and nothing else from the list."
    ]
    if plan.options.search_web:
        each = search_cost(plan.version.price)
        most = min(names, plan.size)
        notices.append(
            f"Each name that is still missing then gets one web search, at about {usd(each)}. "
            f"If all {most:,} need one, that is {usd(each * most)} of the budget."
        )
    return notices


def about_outcomes(run: Run) -> list[str]:
    """Return a sentence on how the look-ups of the run's list have ended, if it has any."""
    if not run.options().find_domains:
        return []
    websites = run.stored_list().websites().values()
    looked_up = [site for site in websites if not (site.is_typed or site.replaces)]
    entries = run.entries({site.domain for site in looked_up if site.match})
    decisions = {entry.domain: entry.override for entry in entries}
    missing = sum(site.match is None for site in looked_up)
    doubtful = sum(site.awaits_a_person(decisions.get(site.domain)) for site in looked_up)
    found = len(looked_up) - missing - doubtful
    counts = f"{found:,} found, {doubtful:,} to confirm, {missing:,} with no website"
    return [f"Looked up by name: {counts}."] if looked_up else []


def columns_sent(header: list[str]) -> str:
    """Name the columns of a list from which a look-up may send anything to the model."""
    return ", ".join(f'"{tidy(name)}"' for name in CompanyColumns(header).sent_to_the_model())


def search_cost(price: Price) -> Micros:
    """Return what one web search usually costs, with the tokens of its results."""
    return price.of(_USUAL_SEARCH)
