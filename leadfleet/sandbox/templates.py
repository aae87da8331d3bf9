"""Builds pages and whole sites for made-up companies."""

import json
from collections.abc import Mapping
from html import escape

from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.web import MadeUpSite


def page(
    title: str, *lines: str, links: Mapping[str, str] | None = None, description: str = ""
) -> str:
    """Return an HTML page with a paragraph for each line. `links` maps labels to URLs."""
    menu = "".join(
        f'<li><a href="{escape(to)}">{escape(label)}</a></li>'
        for label, to in (links or {}).items()
    )
    text = "".join(f"<p>{escape(line)}</p>" for line in lines)
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta name="description" content="{escape(description)}"></head>'
        f"<body><nav>{menu}</nav><main>{text}</main></body></html>"
    )


def loading(html: str, *scripts: str) -> str:
    """Return the page with a script tag for each of these URLs."""
    tags = "".join(f'<script async src="{escape(address)}"></script>' for address in scripts)
    return html.replace("</head>", f"{tags}</head>")


def greenhouse(boards: Mapping[str, Mapping[str, str]]) -> MadeUpSite:
    """Return Greenhouse's public API for these boards, each of which maps job titles to places."""
    site = MadeUpSite()
    for name, jobs in boards.items():
        listed = [{"title": title, "location": {"name": place}} for title, place in jobs.items()]
        reply = Reply(json.dumps({"jobs": listed}), content_type="application/json")
        site.pages[f"/v1/boards/{name}/jobs"] = reply
    return site


def robots(*lines: str) -> Reply:
    """Return a robots.txt with these rules for every user agent."""
    return Reply("\n".join(("User-agent: *", *lines)), content_type="text/plain")


def self_serve(
    name: str, pitch: str, price: str, *, pricing: str = "/pricing", signup: str = "/signup"
) -> MadeUpSite:
    """Return the site of a software company that has public prices and a free trial."""
    links = {"Pricing": pricing, "Start free trial": signup, "Log in": "/login"}
    home = page(
        name, pitch, "Set up in an afternoon, with no training.", links=links, description=pitch
    )
    plans = page(f"Plans | {name}", "Starter", price, "Cancel at any time.", links=links)
    form = page(f"Join | {name}", "Create your account", "14 days free. No card needed.")
    return MadeUpSite(
        {"/": home, pricing: plans, signup: form, "/robots.txt": robots("Disallow: /admin")}
    )


def sales_only(name: str, pitch: str, *, pricing_page: bool = False) -> MadeUpSite:
    """Return the site of a software company that sells only through demos, and shows no price."""
    links = {"Request a demo": "/demo", "Customers": "/customers"}
    links |= {"Pricing": "/pricing"} if pricing_page else {}
    home = page(
        name, pitch, "Every rollout is led by one of our engineers.", links=links, description=pitch
    )
    quote = page(
        f"Pricing | {name}", "Each contract is different. Ask us for a quote.", links=links
    )
    return MadeUpSite(
        {"/": home, "/pricing": quote, "/demo": page("Demo", "Tell us about your project.")}
    )


def brochure(name: str, pitch: str, *lines: str) -> MadeUpSite:
    """Return a site that has only a home page and an About page."""
    links = {"About": "/about", "Contact": "/contact"}
    about = page(f"About | {name}", f"{name} has been independent since it was founded.")
    return MadeUpSite(
        {"/": page(name, pitch, *lines, links=links, description=pitch), "/about": about}
    )
