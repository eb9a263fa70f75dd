"""Rows of source and output, split into sentences, for the commands that only measure."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from alignment.document import Document
from alignment.languages import detect_language, language_code, output_language
from alignment.parsing import parse_source
from evaluations.analysis import MAX_OUTPUT_WORDS, read_output
from evaluations.exchange.tables import BadFile, read_rows


@dataclass(frozen=True)
class Pair:
    id: Any
    language: str
    output_language: str
    source: Document | None
    output: Document
    references: list[Document]


def read_pairs(path: Path, *, needs_source: bool) -> list[Pair]:
    pairs = []
    for position, row in enumerate(read_rows(path)):
        try:
            pairs.append(_pair(row.cells, position + 1, needs_source))
        except ValueError as error:
            raise BadFile(path.name, str(error), row.number) from None
    return pairs


def _pair(cells: dict[str, Any], position: int, needs_source: bool) -> Pair:
    source, output = cells.get("source"), cells.get("output", cells.get("text"))
    if output is None or (needs_source and source is None):
        raise ValueError(f"it has no {'output' if output is None else 'source'}")
    language = language_code(cells.get("lang") or detect_language(str(source or output)))
    if not language:
        raise ValueError(f"“{cells['lang']}” is not a language that MuTSE knows")
    before = None if source is None else _document(source, language, parse_source)
    after = _document(output, language, read_output)
    written_in = output_language(after.text, before.text, language) if before else language
    references = [_document(each, language, read_output) for each in cells.get("references", [])]
    return Pair(cells.get("id", position), language, written_in, before, after, references)


def _document(value: Any, language: str, parse: Callable[[str, str], Document]) -> Document:
    if isinstance(value, str):
        return parse(value, language).within_limits(MAX_OUTPUT_WORDS)
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        return Document.from_sentences(value).within_limits(MAX_OUTPUT_WORDS)
    raise ValueError("a text must be a string or a list of sentences")
