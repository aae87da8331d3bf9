"""Sites to measure on: saved whole ones, or made-up ones of real size."""

import itertools
import json
import random
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from benchmarks.saved import rows_of
from benchmarks.whole_sites import FOLDERS, WebRoot, web_root
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.templates import page, robots
from leadfleet.sandbox.web import MadeUpSite

PITCH = "Planning software for design teams."
_LINKS = '<a href="/pricing">Pricing</a><a href="/signup">Start free trial</a>'
_FORM = page("Sign up", "Create your account", "Work e-mail", "Password", "14 days free.")


def small() -> list[MadeUpSite]:
    """For the long runs, which measure the ledger and the queue rather than parsing."""
    home = page("Acme", PITCH, "$19 per month, after a free trial.", description=PITCH)
    return [MadeUpSite({"/": home, "/robots.txt": robots("Disallow: /admin")})]


def generated(count: int = 20) -> list[MadeUpSite]:
    """Sized like the median saved page: 200 KB of HTML, 9,000 characters of text, 130 links."""
    dice = random.Random(1)
    syllables = [a + b for a in "bcdfglmnprstvw" for b in ("a", "e", "i", "o", "u", "an", "er")]
    vocabulary = ["".join(dice.choices(syllables, k=dice.randint(1, 3))) for _ in range(1500)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]

    def words(count: int) -> str:
        return " ".join(dice.choices(vocabulary, weights, k=count)).capitalize()

    def links(count: int) -> str:
        item = '<li class="menu-item"><a class="menu-link" href="/{}"><span>{}</span></a></li>'
        paths = (words(3).lower().replace(" ", "/", 1).replace(" ", "-") for _ in range(count))
        return "".join(item.format(path, words(2)) for path in paths)

    def html(menu: str, footer: str, lines: list[str]) -> str:
        icon = '<svg viewBox="0 0 24 24"><path d="' + "M1 2 L3 4 " * 60 + '"/></svg>'
        card = '<div class="card grid-item"><div class="inner">{}<h3>{}</h3><p>{}</p></div></div>'
        cards = "".join(card.format(icon, words(4), line) for line in lines)
        script = "window.state=" + "".join(f'{{"key{n}":"{words(6)}"}},' for n in range(2200))
        return (
            f"<!doctype html><meta charset=utf-8><title>{words(6)}</title><script>{script}</script>"
            f"<nav>{_LINKS}<ul>{menu}</ul></nav><h1>{PITCH}</h1>{cards}<footer>{footer}</footer>"
        )

    sites = []
    for _ in range(count):
        menu, footer = links(70), links(60)
        plans = [f"${9 * n} per month" if n % 9 == 1 else words(20) for n in range(60)]
        home = html(menu, footer, [words(20) for _ in range(60)])
        sites.append(_site(Reply(home.encode()), Reply(html(menu, footer, plans).encode())))
    return sites


def whole(data: Path) -> list[MadeUpSite]:
    """Return the saved whole sites, with their links made relative to serve under any name."""
    return [site for name in FOLDERS for site in in_folder(data / name)]


def in_folder(folder: Path) -> list[MadeUpSite]:
    """Return the whole sites of one folder, as `whole` does."""
    return [_UnderAnyName(root=web_root(folder, row)) for row in rows_of(folder / "sites.csv")]


def apps() -> list[MadeUpSite]:
    """A made-up site that is empty without scripts."""
    cards = "".join(f"<h3>Feature {n}</h3><p>{PITCH}</p>" for n in range(200))
    content = json.dumps(f"<nav>{_LINKS}</nav>{cards}<p>$19 per month</p>")
    script = f'root.innerHTML = "<h1>" + location.pathname + "</h1>" + {content}'
    shell = '<div id="root"></div><script src="/app.js"></script>'
    return [MadeUpSite({"*": shell, "/app.js": Reply(script, content_type="text/javascript")})]


def one_in_ten(apps: list[MadeUpSite], others: list[MadeUpSite]) -> list[MadeUpSite]:
    some, rest = itertools.cycle(apps), itertools.cycle(others)
    return [next(rest if number % 10 else some) for number in range(300)]


def _site(home: Reply, pricing: Reply) -> MadeUpSite:
    pages = {"/": home, "/pricing": pricing, "/robots.txt": robots("Disallow: /admin")}
    return MadeUpSite(pages | {"/signup": _FORM, "*": _FORM})


@dataclass(kw_only=True)
class _UnderAnyName(MadeUpSite):
    root: WebRoot
    replies: dict[str, Reply] = field(default_factory=dict)  # kept, since the cores are shared

    def reply(self, target: str) -> Reply:
        if target not in self.replies:
            reply = self.root.reply(target)
            if isinstance(reply.body, bytes):
                own_host = rb"https?://(www\.)?" + re.escape(self.root.name.encode())
                reply = replace(reply, body=re.sub(own_host, b"", reply.body))
            self.replies[target] = reply
        return self.replies[target]
