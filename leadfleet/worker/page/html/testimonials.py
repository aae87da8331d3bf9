"""Finding the testimonials and visitors' comments on a page, from its markup."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.html.marks import Annotation
from leadfleet.worker.page.style.styles import elements_named

_HINTS = markup.words("speaker_hints")
_TESTIMONIAL, _TESTIMONIALS = markup.pattern("testimonial"), markup.pattern("testimonials")
_COMMENT, _COMMENTS = markup.pattern("comment"), markup.pattern("comments")
_BARE_COMMENT, _NOT_A_SPEAKER = markup.pattern("bare_comment"), markup.pattern("not_a_speaker")
_WORD_EDGE = re.compile(r"[-_]+|(?<=[a-z])(?=[A-Z])")
_MICRODATA = {
    Annotation.TESTIMONIAL: '[itemtype$="schema.org/Review"], [itemprop=review], '
    "[itemprop=reviewBody]",
    Annotation.COMMENT: '[itemtype$="/Comment"], [itemtype$="/UserComments"], [itemprop=comment]',
}
_ITEMS = "blockquote, q, article, figure, ol > li, .item, .card, [class$=-slide], .carousel-item"
_BYLINE = "time, cite, [class*=author], [class*=date], [class*=meta], [class*=user]"
_SECTION_PARTS = "body, main, h1, h2, textarea"
_MOST_LOOKED_AT = 1000


def find_speakers(tree: LexborHTMLParser, names: set[str]) -> dict[int, Annotation]:
    """Return the annotation for each element that holds someone else's words."""
    found = {}
    for node in elements_named(tree, names, _HINTS):
        found.update({item.mem_id: annotation for item, annotation in _by_name(node)})
    for quote in tree.css("blockquote")[:_MOST_LOOKED_AT]:
        figure = quote.parent if quote.parent and quote.parent.tag == "figure" else quote
        if figure.css_first("[cite], cite, footer, figcaption"):
            found.setdefault(figure.mem_id, Annotation.TESTIMONIAL)
    if tree.css_first("[itemtype], [itemprop]"):
        for annotation, selector in _MICRODATA.items():
            items = tree.css(selector)[:_MOST_LOOKED_AT]
            found.update({item.mem_id: annotation for item in items if not _is_a_section(item)})
    return found


def _by_name(node: LexborNode) -> Iterator[tuple[LexborNode, Annotation]]:
    """Yield the element if it is one person's words, or else the items of its section."""
    names = f"{node.attrs.sget('class')} {node.id or ''}".split()
    names = [_WORD_EDGE.sub("-", name) for name in names]
    names = [name for name in names if not _NOT_A_SPEAKER.search(name)]
    if any(map(_TESTIMONIAL.search, names)):
        annotation, is_one = Annotation.TESTIMONIAL, True
    elif any(map(_COMMENT.search, names)):
        annotation, is_one = Annotation.COMMENT, True
    elif any(map(_BARE_COMMENT.search, names)):
        annotation = Annotation.COMMENT
        is_one = node.tag in ("li", "article") or node.css_first(_BYLINE) is not None
    elif any(map(_TESTIMONIALS.search, names)):
        annotation, is_one = Annotation.TESTIMONIAL, False
    elif any(map(_COMMENTS.search, names)):
        annotation, is_one = Annotation.COMMENT, False
    else:
        return
    if is_one and not _is_a_section(node):
        yield node, annotation
    elif not node.css_first("body, main"):
        items = node.css(
            _ITEMS + (", li, .comment, .comment-text" if annotation is Annotation.COMMENT else "")
        )
        items += (p for p in node.css("p") if p.text().lstrip().startswith(tuple('"“„«「')))
        yield from (
            (item, annotation) for item in items if item != node and not _is_a_section(item)
        )


def _is_a_section(node: LexborNode) -> bool:
    """Tell whether the element also holds the company's own heading or copy."""
    if node.css_first(_SECTION_PARTS):
        return True
    return node.css_first("h3") is not None and len(node.css(_ITEMS)) > 2
