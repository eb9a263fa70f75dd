"""A text as blocks of plain text, with the offsets of their sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

from alignment.words import find_words

MAX_WORDS = 20_000
MAX_CHARACTERS = 300_000
MAX_SENTENCES = 4_000


class TextTooLarge(ValueError):
    """The message completes a sentence such as "The text …"."""


def refuse_above(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise TextTooLarge(f"has {count:,} {unit}; the limit is {limit:,}")


@dataclass(frozen=True)
class Block:
    """A paragraph, heading, list item, quotation or table row, without its Markdown marks."""

    text: str
    sentences: Sequence[tuple[int, int]]
    kind: str = "paragraph"
    depth: int = 0
    number: int | None = None
    emphasis: Sequence[tuple[int, int, str]] = field(default_factory=list)

    def runs(
        self, start: int, end: int, more: Iterable[tuple[int, int, str]] = ()
    ) -> Iterator[tuple[str, set[str]]]:
        """This part of the text in pieces, each with the names of the spans that it lies in."""
        spans = [span for span in [*self.emphasis, *more] if span[0] < end and span[1] > start]
        changes: defaultdict[int, list[tuple[str, int]]] = defaultdict(list)
        for first, last, name in spans:
            changes[max(first, start)].append((name, 1))
            changes[min(last, end)].append((name, -1))
        depths: Counter[str] = Counter()
        for left, right in pairwise(sorted({start, end, *changes})):
            for name, step in changes[left]:
                depths[name] += step
            yield self.text[left:right], {name for name, depth in depths.items() if depth}


@dataclass(frozen=True)
class Document:
    blocks: Sequence[Block]

    @classmethod
    def from_sentences(cls, sentences: Iterable[str]) -> Self:
        """Take a split made elsewhere as it is, so that its indexes stay valid."""
        return cls([Block(sentence, [(0, len(sentence))]) for sentence in sentences])

    @classmethod
    def from_json(cls, blocks: Iterable[dict[str, Any]]) -> Self:
        return cls([Block(**block) for block in blocks])

    def to_json(self) -> list[dict[str, Any]]:
        return [asdict(block) for block in self.blocks]

    @cached_property
    def sentences(self) -> list[str]:
        return [block.text[start:end] for block in self.blocks for start, end in block.sentences]

    @cached_property
    def text(self) -> str:
        return " ".join(self.sentences)

    @cached_property
    def plain(self) -> str:
        """As written, less its Markdown marks."""
        return "\n".join(block.text for block in self.blocks)

    @cached_property
    def words(self) -> list[str]:
        return find_words(self.text)

    def within_limits(self, max_words: int = MAX_WORDS) -> Self:
        refuse_above(MAX_CHARACTERS, len(self.text), "characters")
        refuse_above(max_words, len(self.words), "words")
        refuse_above(MAX_SENTENCES, len(self.sentences), "sentences")
        return self
