"""Markdown or plain text in, a Document out."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import sentencex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from alignment.document import MAX_CHARACTERS, Block, Document, TextTooLarge, refuse_above
from alignment.words import WORD

MAX_NESTING = 40
LONGEST_QUOTATION = 250
WIDEST_MARGIN = 130

# Indented code and link definitions are off: in prose they would swallow ordinary lines.
MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING + 2})
    .enable(["table", "strikethrough"])
    .disable(["code", "reference"])
)
TYPED_BULLET = re.compile(r"^([ \t]*)[•◦▪‣●][ \t]*", re.MULTILINE)
YEAR_OPENING_A_LINE = re.compile(r"^([ \t]*\d{4,})([.)])", re.MULTILINE)
# Between two letters or digits, asterisks are arithmetic.
INNER_ASTERISKS = re.compile(r"(?<=\b\w)\*\*?(?=\w\b)|(?<=\d)\*\*?(?=\d)")
FENCE_AROUND_ALL = re.compile(r"\s*```\w*\n((?:(?!```).)*)```\s*", re.DOTALL)
NUMBERING = re.compile(r"\s*\d{1,2}(\.\d{1,2})*[.)]\s+(?=\D)")
ORDINAL_DATE = re.compile(
    r"^(\d\d?)\.(?= (Jan|Feb|Mär|Apr|Mai|Jun|Jul|Aug|Sep|Okt|Nov|Dez))", re.MULTILINE
)
# Asterisks hugging a word that CommonMark did not pair, as in "**Note:**text" or a cut-off reply.
UNPAIRED_BOLD = re.compile(r"(?<!\w)\*\*(?=\w)|(?<=[:.!?])\*\*|(?<=\w)\*\*(?!\w)")
QUOTE_MARK = re.compile(r'["“”„«»]')
QUOTED = re.compile(rf"{QUOTE_MARK.pattern}.*{QUOTE_MARK.pattern}")


def parse_source(text: str, language: str) -> Document:
    return _parse(text, language, maybe_wrapped=True)


def parse_output(text: str, language: str) -> Document:
    """Models do not wrap lines, so each line break of theirs ends a sentence."""
    return _parse(text, language, maybe_wrapped=False)


def _parse(text: str, language: str, *, maybe_wrapped: bool) -> Document:
    refuse_above(MAX_CHARACTERS, len(text), "characters")
    blocks = []
    for kind, depth, number, inline in _leaves(MARKDOWN.parse(_protect_prose(text))):
        plain, emphasis = _strip_marks(inline)
        if maybe_wrapped and kind != "row":
            plain = _unwrap(plain)
        if plain.strip():
            blocks.append(Block(plain, _split(plain, language), kind, depth, number, emphasis))
    return Document(blocks)


def _protect_prose(text: str) -> str:
    fenced = FENCE_AROUND_ALL.fullmatch(text)
    text = TYPED_BULLET.sub(r"\1- ", unicodedata.normalize("NFC", fenced[1] if fenced else text))
    text = ORDINAL_DATE.sub(r"\1\\.", YEAR_OPENING_A_LINE.sub(r"\1\\\2", text))
    return INNER_ASTERISKS.sub(lambda marks: r"\*" * len(marks[0]), text)


def _leaves(tokens: Sequence[Token]) -> Iterator[tuple[str, int, int | None, list[Token]]]:
    """Each run of inline tokens, with its block's kind, list depth and list number."""
    opened: list[Token] = []
    marker: Token | None = None
    row: list[Token] = []
    for token in tokens:
        if token.level > MAX_NESTING:
            raise TextTooLarge(f"nests lists or quotations more than {MAX_NESTING // 2} deep")
        if token.nesting == 1:
            opened.append(token)
            marker = token if token.type == "list_item_open" else marker
        elif token.nesting == -1:
            marker = None if opened.pop() is marker else marker
        if token.type == "tr_close":
            yield "row", 0, None, row[:-1]
            row = []
        elif token.type == "inline" and opened[-1].tag in {"th", "td"}:
            row += [*(token.children or []), Token("softbreak", "", 0)]
        elif token.type in {"inline", "fence"}:
            tags = [parent.tag for parent in opened]
            number = int(marker.info) if marker and marker.info else None
            inline = [token] if token.type == "fence" else token.children or []
            yield _kind(tags, opens_item=marker is not None), tags.count("li"), number, inline
            marker = None


def _kind(tags: Sequence[str], *, opens_item: bool) -> str:
    if opens_item:
        return "item"
    if any(tag.startswith("h") for tag in tags):
        return "heading"
    return "quote" if "blockquote" in tags else "paragraph"


def _strip_marks(tokens: Iterable[Token]) -> tuple[str, list[tuple[int, int, str]]]:
    text = ""
    starts, emphasis = [], []
    for token in tokens:
        if token.type in {"softbreak", "hardbreak"}:
            text += "\n"
        elif token.tag not in {"strong", "em", "s"}:
            text += UNPAIRED_BOLD.sub("", token.content)
        elif token.nesting == 1:
            starts.append(len(text))
        else:
            emphasis.append((starts.pop(), len(text), token.tag))
    return text.rstrip(), emphasis


def _unwrap(text: str) -> str:
    """Turn into spaces the line breaks that only a page margin explains. Offsets do not move."""
    lines = text.split("\n")
    width = max(map(len, lines))
    has_margin = 30 <= width <= WIDEST_MARGIN or (
        width < 30 and any(s[:1].islower() for s in lines[1:])
    )
    pieces = [lines[0]]
    for line, following in pairwise(lines):
        is_full = has_margin and len(line) + len(following.partition(" ")[0]) >= 0.75 * width
        runs_on = following[:1].islower() or line.endswith(",")
        pieces += [" " if is_full or runs_on else "\n", following]
    return "".join(pieces)


def _split(text: str, language: str) -> list[tuple[int, int]]:
    spans = []
    for line in re.finditer(r"[^\n]+", text):
        # A heading's own number, as in "**1. Background**", is a list marker too.
        number = not ORDINAL_DATE.match(line[0]) and NUMBERING.match(line[0])
        rest = line[0][number.end() :] if number else line[0]
        for start, end in _boundaries(rest, language):
            sentence = rest[start:end]
            if WORD.search(sentence):
                start += line.end() - len(rest)
                indent = len(sentence) - len(sentence.lstrip())
                spans.append((start + indent, start + len(sentence.rstrip())))
    return spans


def _boundaries(line: str, language: str) -> Iterator[tuple[int, int]]:
    """sentencex keeps a quotation whole, but models put entire answers in quotation marks."""
    for found in sentencex.get_sentence_boundaries(language, line):
        start, sentence = found["start_index"], found["text"]
        is_all_quoted = sentence == line and QUOTED.fullmatch(line.strip())
        if is_all_quoted or len(sentence) > LONGEST_QUOTATION:
            inner = sentencex.get_sentence_boundaries(language, QUOTE_MARK.sub(" ", sentence))
            cuts = [each["start_index"] for each in inner[1:]]
            # Masked marks went with the sentence before; an opening one belongs to the next.
            cuts = [
                cut - (sentence[cut - 2 : cut - 1].isspace() and not sentence[cut - 1].isspace())
                for cut in cuts
            ]
            yield from pairwise(start + cut for cut in [0, *cuts, len(sentence)])
        else:
            yield start, found["end_index"]
