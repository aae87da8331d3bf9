"""Places that are meant for prices, jobs or certificates, and hold none that can be read."""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config.vocabulary import sign
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.page.detect.prices import has_price

PRICES, JOBS, CERTIFICATES = "prices", "jobs", "certificates"
PICTURES = "img:not([src*=logo i], [class*=logo i], [src*=icon i], header *, nav *, footer *)"
_FEW_WORDS_CHARS = 300
_MOST_LOOKED_AT = 50
_LONGEST_HEADING = 40
_SUBJECTS = {
    PRICES: re.compile(r"pric(?:ing|es)|plans|preis|tarif|precio|preço|prezzi|prijzen|цены|料金"),
    JOBS: re.compile(
        r"career|jobs|open (?:positions|roles)|openings|vacanc|karriere|stellen|emploi|empleo|採用"
    ),
}
NAME = re.compile(
    r"pricing|(?<![a-z])(prices?|plans|jobs?|careers|openings|positions|vacancies|grnhse|ashby)"
    r"(?![a-z])"
)
_NOT_A_SLOT = re.compile(
    r"icon|image|img|bg|background|line|divider|spacer|anchor|toggle|shape|(?<!plat)form|rounded-full"
)
_HOLDS_CONTENT = re.compile(r"table|list|grid|cards|container|widget|embed|root|app")
_LOADING = re.compile(
    r"^(loading|fetching)\b.*(pric|plan|job|position|role|opening)", re.IGNORECASE
)
_UNFILLED_TEXT = re.compile(r"\{\{.{1,60}\}\}")
_BOUND = (
    "[x-text], [v-text], [ng-bind], [data-price], [aria-busy=true], [class*=animate-pulse], "
    "[class*=skeleton], [class*=elfsight], template[x-if], template[x-for], template[data-dgst]"
)
_NAMED = {
    PRICES: "[id*=price i], [id*=preis i], [id*=tarif i], [id*=precio i], [id*=prezz i], "
    "span[class*=price], span[class*=amount]",
    JOBS: "[id*=bamboo i], [id^=whr_], [id*=personio i], [id*=recruitee i], [id*=stellen i], "
    "[id*=lever-], [class*=teamtailor]",
}
_PICTURE_SIGNS = {PRICES: "price_picture", JOBS: "job_picture", CERTIFICATES: "certificate_picture"}


def unanswered_subjects(page: Page) -> list[str]:
    """What the page's address or headings say that it is about; prices only if it names none."""
    labels = {link.label for link in page.links}
    headings = (x for x in page.body if len(x) <= _LONGEST_HEADING and x not in labels)
    names = " ".join((page.url.split("/", 3)[-1], page.title, *headings)).lower()
    subjects = [subject for subject, words in _SUBJECTS.items() if words.search(names)]
    return [s for s in subjects if not (s == PRICES and has_price(" ".join(page.body)))]


def pictures(tree: LexborHTMLParser, page: Page) -> Iterator[Unread]:
    """Yield each subject that the page may show only as a picture."""
    images = tree.css("img")
    names = "\n".join(f"{x.attrs.sget('alt')} {x.attrs.sget('src')[-60:]}" for x in images)
    subjects = [subject for subject, kind in _PICTURE_SIGNS.items() if sign(kind).search(names)]
    if _has_pictures_of_certificates(tree):
        subjects.append(CERTIFICATES)
    for subject in dict.fromkeys(subjects):
        yield Unread(Extent.ITEM, f"a picture of its {subject}", subject)
    if sum(map(len, page.body)) < _FEW_WORDS_CHARS and tree.css_first(PICTURES):
        # The page's path tells what they are about: /menu, /quality.
        yield Unread(
            Extent.PART, "what its pictures show", f"pictures {page.url.split('/', 3)[-1]}"
        )


def _has_pictures_of_certificates(tree: LexborHTMLParser) -> bool:
    """Tell whether a heading about certificates has a picture near it. Scans are seldom named."""
    for heading in tree.css("h1, h2, h3, h4"):
        if sign("certificate_picture").search(heading.text()):
            section = heading.parent and (heading.parent.parent or heading.parent)
            if section and section.css_first(PICTURES):
                return True
    return False


def left_to_scripts(
    tree: LexborHTMLParser, empty: Sequence[LexborNode], page: Page, subjects: Sequence[str]
) -> tuple[str, ...]:
    """The names of such places. `empty` are the page's named elements that have no text."""
    names = [name for element in empty if (name := _name_as_a_slot(element))]
    names += (line for line in page.body if len(line) < 50 and _LOADING.search(line))
    if names and has_price(" ".join(page.body)):
        names = [name for name in names if not re.search("pric|plan", name.lower())]
    for subject in subjects:
        places = tree.css(f"{_BOUND}, {_NAMED[subject]}")[:_MOST_LOOKED_AT]
        if any(map(_is_unfilled, places)) or any(map(_UNFILLED_TEXT.search, page.body)):
            names.append(subject)
    return tuple(dict.fromkeys(names))[:_MOST_LOOKED_AT]


def is_empty(node: LexborNode) -> bool:
    texts = (n for n in node.traverse(include_text=True) if n.is_text_node and n.parent)
    shown = (n for n in texts if n.parent and n.parent.tag not in ("script", "style", "noscript"))
    return not any(n.text().strip() for n in shown)


def _name_as_a_slot(element: LexborNode) -> str:
    attributes = element.attributes
    classes = (attributes.get("class") or "").lower()
    named = (element.tag, attributes.get("id"), _HOLDS_CONTENT.search(classes) and classes)
    name = " ".join(filter(None, named)).lower()
    is_a_slot = NAME.search(name) and not _NOT_A_SLOT.search(name) and not _is_an_anchor(element)
    return name.removeprefix("div ")[:80] if is_a_slot else ""


def _is_an_anchor(element: LexborNode) -> bool:
    """One that only marks where a link scrolls to stands right before its subject's heading."""
    after = element.next
    while after is not None and not after.is_element_node:
        after = after.next
    heading = after and after.css_first("h1, h2")
    return bool(heading and element.id and element.id.lower() in heading.text().lower())


def _is_unfilled(place: LexborNode) -> bool:
    if place.tag in ("img", "input", "link", "meta", "script", "style", "svg"):
        return False
    name = f"{place.id} {place.attrs.get('class')}".lower().replace("inline", "")
    return is_empty(place) and not (
        _NOT_A_SLOT.search(name.replace("bg-", "")) or place.css_first("img, svg, input")
    )
