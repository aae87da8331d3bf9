"""Finds the places that are meant for prices, jobs or certificates, and hold no readable text.

Either a script has yet to fill them, or they show their content as a picture.
"""

import re
from collections.abc import Iterator, Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern
from leadfleet.config.vocabulary import sign
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.page.detect.prices import has_price

PRICES = "prices"
JOBS = "jobs"
CERTIFICATES = "certificates"
PICTURES = "img:not([src*=logo i], [class*=logo i], [src*=icon i], header *, nav *, footer *)"
_FEW_WORDS_CHARS = 300
_MAX_ELEMENTS = 50
_LONGEST_HEADING = 40
_SUBJECTS = {
    PRICES: FilteredPattern(markup.case_sensitive_pattern("prices_heading")),
    JOBS: FilteredPattern(markup.case_sensitive_pattern("jobs_heading")),
}
PLACEHOLDER_NAME = markup.case_sensitive_pattern("placeholder_name")
_PRICE_NAME = markup.case_sensitive_pattern("price_placeholder_name")
_DECORATION = markup.case_sensitive_pattern("decoration_name")
_HOLDS_CONTENT = markup.case_sensitive_pattern("container_class")
_LOADING = markup.filtered_pattern("loading_prices_or_jobs")
_TEMPLATE_VARIABLE = re.compile(r"\{\{.{1,60}\}\}")
_SCRIPT_FILLED = markup.selector("script_filled")
_NAMED_FOR = {PRICES: markup.selector("price_element"), JOBS: markup.selector("job_element")}
_PICTURE_SIGNS = {PRICES: "price_picture", JOBS: "job_picture", CERTIFICATES: "certificate_picture"}


def unanswered_subjects(page: Page) -> list[str]:
    """Return the subjects that the page's path, title or headings announce: prices, jobs or both.

    Prices are left out if the page names one.
    """
    labels = {link.label for link in page.links}
    headings = (line for line in page.body if len(line) <= _LONGEST_HEADING and line not in labels)
    names = " ".join((_path_of(page), page.title, *headings)).lower()
    subjects = [subject for subject, words in _SUBJECTS.items() if words.search(names)]
    if PRICES in subjects and has_price(" ".join(page.body)):
        subjects.remove(PRICES)
    return subjects


def unread_pictures(tree: LexborHTMLParser, page: Page) -> Iterator[Unread]:
    """Yield an unread part for each subject that the page may show only as a picture."""
    images = (image.attrs for image in tree.css("img"))
    names = "\n".join(f"{image.sget('alt')} {image.sget('src')[-60:]}" for image in images)
    subjects = [subject for subject, kind in _PICTURE_SIGNS.items() if sign(kind).search(names)]
    if _has_pictures_of_certificates(tree):
        subjects.append(CERTIFICATES)
    for subject in dict.fromkeys(subjects):
        yield Unread(Extent.ITEM, f"a picture of its {subject}", subject)
    if sum(map(len, page.body)) < _FEW_WORDS_CHARS and tree.css_first(PICTURES):
        # The page's path tells what they are about: /menu, /quality.
        yield Unread(Extent.PART, "what its pictures show", f"pictures {_path_of(page)}")


def _path_of(page: Page) -> str:
    return page.url.split("/", 3)[-1]


def _has_pictures_of_certificates(tree: LexborHTMLParser) -> bool:
    """Tell whether a heading about certificates has a picture near it. Scans are seldom named."""
    for heading in tree.css("h1, h2, h3, h4"):
        parent = heading.parent
        if parent and sign("certificate_picture").search(heading.text()):
            section = parent.parent or parent
            if section.css_first(PICTURES):
                return True
    return False


def left_to_scripts(
    tree: LexborHTMLParser, empty: Sequence[LexborNode], page: Page, subjects: Sequence[str]
) -> tuple[str, ...]:
    """Return the names of the placeholders for prices or jobs that a script has yet to fill.

    `empty` are the page's named elements that have no text, and `subjects` come from
    `unanswered_subjects`.
    """
    names = [name for name in map(_placeholder_name, empty) if name]
    names += _LOADING.matching([line for line in page.body if len(line) < 50])
    if names and has_price(" ".join(page.body)):
        names = [name for name in names if not _PRICE_NAME.search(name.lower())]
    for subject in subjects:
        places = tree.css(f"{_SCRIPT_FILLED}, {_NAMED_FOR[subject]}")[:_MAX_ELEMENTS]
        if any(map(_is_unfilled, places)) or any(map(_TEMPLATE_VARIABLE.search, page.body)):
            names.append(subject)
    return tuple(dict.fromkeys(names))[:_MAX_ELEMENTS]


def is_empty(node: LexborNode) -> bool:
    """Tell whether the element has no text outside its scripts, styles and <noscript>."""
    for child in node.traverse(include_text=True):
        if not child.is_text_node or child.parent is None:
            continue
        if child.parent.tag not in ("script", "style", "noscript") and child.text().strip():
            return False
    return True


def _placeholder_name(element: LexborNode) -> str:
    """Return an empty element's name if it says that prices or jobs belong there, or else ""."""
    attributes = element.attributes
    parts = [element.tag, attributes.get("id")]
    classes = (attributes.get("class") or "").lower()
    if _HOLDS_CONTENT.search(classes):
        parts.append(classes)
    name = " ".join(filter(None, parts)).lower()
    if not PLACEHOLDER_NAME.search(name) or _DECORATION.search(name) or _is_an_anchor(element):
        return ""
    return name.removeprefix("div ")[:80]


def _is_an_anchor(element: LexborNode) -> bool:
    """Tell whether the element is only a scroll target, right before a heading with its name."""
    after = element.next
    while after is not None and not after.is_element_node:
        after = after.next
    heading = after.css_first("h1, h2") if after else None
    return bool(heading and element.id and element.id.lower() in heading.text().lower())


def _is_unfilled(place: LexborNode) -> bool:
    if place.tag in ("img", "input", "link", "meta", "script", "style", "svg"):
        return False
    # The utility classes "inline" and "bg-white" do not name a line or a background.
    name = f"{place.id} {place.attrs.get('class')}".lower().replace("inline", "").replace("bg-", "")
    return is_empty(place) and not (_DECORATION.search(name) or place.css_first("img, svg, input"))
