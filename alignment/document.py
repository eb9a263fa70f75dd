"""A text as blocks of plain text, with the offsets of their sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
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
