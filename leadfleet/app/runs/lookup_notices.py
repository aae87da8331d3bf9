"""Words what a user is told about looking up websites, before any look-up starts."""

from leadfleet.errors import GiveOption, Message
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


def columns_sent(header: list[str]) -> str:
    """Name the columns of a list from which a look-up may send anything to the model."""
    return ", ".join(f'"{tidy(name)}"' for name in CompanyColumns(header).sent_to_the_model())


def search_cost(price: Price) -> Micros:
    """Return what one web search usually costs, with the tokens of its results."""
    return price.of(_USUAL_SEARCH)
