"""Finds the testimonials and visitors' comments on a page from its markup."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.html.marks import Annotation
from leadfleet.worker.page.style.styles import elements_named

_HINTS = markup.words("speaker_hints")
_TESTIMONIAL = markup.pattern("testimonial")
_TESTIMONIALS = markup.pattern("testimonials")
_COMMENT = markup.pattern("comment")
_COMMENTS = markup.pattern("comments")
_BARE_COMMENT = markup.pattern("bare_comment")
_NOT_A_SPEAKER = markup.pattern("not_a_speaker")
_OPENING_QUOTES = tuple('"“„«「')
_WORD_EDGE = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_MICRODATA = {
    Annotation.TESTIMONIAL: '[itemtype$="schema.org/Review"], [itemprop=review], '
    "[itemprop=reviewBody]",
    Annotation.COMMENT: '[itemtype$="/Comment"], [itemtype$="/UserComments"], [itemprop=comment]',
}
_ITEMS = "blockquote, q, article, figure, ol > li, .item, .card, [class$=-slide], .carousel-item"
_BYLINE = "time, cite, [class*=author], [class*=date], [class*=meta], [class*=user]"
_SECTION_PARTS = "body, main, h1, h2, textarea"
_MAX_ELEMENTS = 1000


def find_third_party_text(tree: LexborHTMLParser, names: set[str]) -> dict[int, Annotation]:
    """Return the annotation for each element that holds someone else's words, by `mem_id`.

    `names` are the classes and ids on the page.
    """
    found = {}
    for node in elements_named(tree, names, _HINTS):
        found.update({item.mem_id: annotation for item, annotation in _annotate_by_name(node)})
    for quote in tree.css("blockquote")[:_MAX_ELEMENTS]:
        figure = quote.parent if quote.parent and quote.parent.tag == "figure" else quote
        if figure.css_first("[cite], cite, footer, figcaption"):
            found.setdefault(figure.mem_id, Annotation.TESTIMONIAL)
    if tree.css_first("[itemtype], [itemprop]"):
        for annotation, selector in _MICRODATA.items():
            items = tree.css(selector)[:_MAX_ELEMENTS]
            found.update({item.mem_id: annotation for item in items if not _is_a_section(item)})
    return found


def _annotate_by_name(node: LexborNode) -> Iterator[tuple[LexborNode, Annotation]]:
    """Yield the element if it is one person's words, or else the items of its section."""
    names = f"{node.attrs.sget('class')} {node.id or ''}".split()
    names = [_WORD_EDGE.sub("-", name) for name in names]
    names = [name for name in names if not _NOT_A_SPEAKER.search(name)]
    if any(map(_TESTIMONIAL.search, names)):
        annotation = Annotation.TESTIMONIAL
        is_one_item = True
    elif any(map(_COMMENT.search, names)):
        annotation = Annotation.COMMENT
        is_one_item = True
    elif any(map(_BARE_COMMENT.search, names)):
        annotation = Annotation.COMMENT
        is_one_item = node.tag in ("li", "article") or node.css_first(_BYLINE) is not None
    elif any(map(_TESTIMONIALS.search, names)):
        annotation = Annotation.TESTIMONIAL
        is_one_item = False
    elif any(map(_COMMENTS.search, names)):
        annotation = Annotation.COMMENT
        is_one_item = False
    else:
        return
    if is_one_item and not _is_a_section(node):
        yield node, annotation
    elif not node.css_first("body, main"):
        for item in _items_of(node, annotation):
            yield item, annotation


def _items_of(section: LexborNode, annotation: Annotation) -> list[LexborNode]:
    """Return the single testimonials or comments in a section of them."""
    selector = _ITEMS
    if annotation is Annotation.COMMENT:
        selector += ", li, .comment, .comment-text"
    items = section.css(selector)
    items += [p for p in section.css("p") if p.text().lstrip().startswith(_OPENING_QUOTES)]
    return [item for item in items if item != section and not _is_a_section(item)]


def _is_a_section(node: LexborNode) -> bool:
    """Tell whether the element also holds the company's own heading or copy."""
    if node.css_first(_SECTION_PARTS):
        return True
    return node.css_first("h3") is not None and len(node.css(_ITEMS)) > 2
