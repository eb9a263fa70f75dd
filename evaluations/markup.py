"""A Document as HTML, each sentence an element of its own. All its text is escaped."""

from collections.abc import Iterator
from html import escape
from itertools import count, groupby, pairwise

from django.utils.safestring import SafeString, mark_safe

from alignment.document import Block, Document

DEEPEST_INDENT = 4


def document_html(document: Document) -> SafeString:
    indexes = count()
    html = []
    for container, blocks in groupby(document.blocks, _container):
        inner = "".join(_block_html(block, indexes) for block in blocks)
        html.append(f"<{container}>{inner}</{container}>" if container else inner)
    return mark_safe("".join(html))


def _container(block: Block) -> str:
    if block.kind == "item":
        return "ul" if block.number is None else "ol"
    return "blockquote" if block.kind == "quote" else ""


def _block_html(block: Block, indexes: Iterator[int]) -> str:
    html, position = [], 0
    for start, end in block.sentences:
        html.append(escape(block.text[position:start]))
        html.append(
            f'<span data-sentence="{next(indexes)}">{_emphasised(block, start, end)}</span>'
        )
        position = end
    html.append(escape(block.text[position:]))
    tag = "li" if block.kind == "item" else "p"
    number = "" if block.number is None else f' value="{block.number:d}"'
    classes = f"{escape(block.kind)} depth-{min(block.depth, DEEPEST_INDENT):d}"
    return f'<{tag} class="{classes}" dir="auto"{number}>{"".join(html)}</{tag}>'


def _emphasised(block: Block, start: int, end: int) -> str:
    spans = [span for span in block.emphasis if span[0] < end and span[1] > start]
    edges = {start, end, *(edge for span in spans for edge in span[:2] if start < edge < end)}
    html = []
    for left, right in pairwise(sorted(edges)):
        piece = escape(block.text[left:right])
        for tag in ["strong", "em", "s"]:
            if any(first <= left < last for first, last, name in spans if name == tag):
                piece = f"<{tag}>{piece}</{tag}>"
        html.append(piece)
    return "".join(html)
