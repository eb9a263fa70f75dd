"""A Document as HTML, each sentence an element of its own. All its text is escaped."""

from collections import defaultdict
from html import escape
from itertools import count, groupby

from django.utils.safestring import SafeString, mark_safe

from alignment.document import Block, Document
from evaluations.metrics.level.obstacles import Obstacles
from evaluations.metrics.level.scale import CEFR_LEVELS

DEEPEST_INDENT = 4
TAGS = {
    **{label: (f'<mark data-level="{label}">', "</mark>") for label in [*CEFR_LEVELS, "rare"]},
    **{tag: (f"<{tag}>", f"</{tag}>") for tag in ["strong", "em", "s"]},
}


def document_html(document: Document, obstacles: Obstacles | None = None) -> SafeString:
    writer, html = _Writer(obstacles or {}), []
    for container, blocks in groupby(document.blocks, _container):
        inner = "".join(map(writer.block, blocks))
        html.append(f"<{container}>{inner}</{container}>" if container else inner)
    return mark_safe("".join(html))


def _container(block: Block) -> str:
    if block.kind == "item":
        return "ul" if block.number is None else "ol"
    return "blockquote" if block.kind == "quote" else ""


class _Writer:
    def __init__(self, obstacles: Obstacles) -> None:
        self.indexes = count()
        self.long = set(obstacles.get("long_sentences", []))
        self.words = defaultdict(list)
        for sentence, start, word, label in obstacles.get("words", []):
            self.words[sentence].append((start, start + len(word), label))

    def block(self, block: Block) -> str:
        html, position = [], 0
        for start, end in block.sentences:
            html += [escape(block.text[position:start]), self._sentence(block, start, end)]
            position = end
        html.append(escape(block.text[position:]))
        tag = "li" if block.kind == "item" else "p"
        number = "" if block.number is None else f' value="{block.number:d}"'
        classes = f"{escape(block.kind)} depth-{min(block.depth, DEEPEST_INDENT):d}"
        return f'<{tag} class="{classes}" dir="auto"{number}>{"".join(html)}</{tag}>'

    def _sentence(self, block: Block, start: int, end: int) -> str:
        index, html = next(self.indexes), ""
        if not (block.emphasis or index in self.words):
            return self._span(index, escape(block.text[start:end]))
        marks = [(start + first, start + last, label) for first, last, label in self.words[index]]
        for text, names in block.runs(start, end, marks):
            piece = escape(text)
            for name in filter(names.__contains__, TAGS if names else ()):
                piece = piece.join(TAGS[name])
            html += piece
        return self._span(index, html)

    def _span(self, index: int, html: str) -> str:
        return f'<span data-sentence="{index}"{" data-long" * (index in self.long)}>{html}</span>'
