"""Rows of source and output, split into sentences, for the commands that only measure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from alignment.document import Document, TextTooLarge
from alignment.languages import detect_language, output_language
from alignment.parsing import parse_output, parse_source
from evaluations.analysis import MAX_OUTPUT_WORDS
from evaluations.exchange.mapping import (
    Entry,
    Text,
    column_for,
    entries,
    guess_roles,
    joined,
    require,
    usual_language,
)
from evaluations.exchange.roles import Role
from evaluations.exchange.tables import Table


@dataclass(frozen=True)
class Pair:
    keys: dict[str, Any]  # the id, and the system where the file names one
    language: str
    output_language: str
    source: Document | None
    output: Document
    references: list[str]


def read_pairs(table: Table, *, needs_source: bool) -> list[Pair]:
    roles = {c: Role.IGNORED if r == Role.LEVEL else r for c, r in guess_roles(table).items()}
    if needs_source:
        require(table, roles, Role.SOURCE)
    # A lone text is measured as it stands, and its author may have wrapped its lines.
    lone = not needs_source and Role.OUTPUT not in roles.values() and column_for(roles, Role.SOURCE)
    if lone:
        roles[lone] = Role.OUTPUT
    column = require(table, roles, Role.OUTPUT)
    if not needs_source:
        _fill_from_text(table, column)
    found = list(entries(table, roles))
    likely = usual_language([entry.source or entry.outputs[column] for entry in found])
    pairs: list[Pair] = []
    for position, entry in enumerate(found, 1):
        if needs_source and entry.source is None:
            raise entry.row.error("it has no source")
        if len(entry.outputs) == 1 and entry.row.cells.get(column) is None and _is_json(entry):
            raise entry.row.error("it has no output")
        try:
            pairs += _pairs(entry, position, likely, parse_source if lone else parse_output)
        except TextTooLarge as error:
            raise entry.row.error(f"a text {error}") from None
    return pairs


def _fill_from_text(table: Table, column: str) -> None:
    """Rows of one JSON file may differ in whether they say `output` or `text`."""
    for row in table.rows:
        if column not in row.cells and "text" in row.cells:
            row.cells[column] = row.cells.pop("text")


def _is_json(entry: Entry) -> bool:
    """There a missing key is a slip; in a grid, an empty cell is an empty output."""
    return "json" in entry.row.file.lower()


def _pairs(
    entry: Entry, position: int, likely: str, parse: Callable[[str, str], Document]
) -> Iterator[Pair]:
    language = entry.language or detect_language(
        joined(entry.source or next(iter(entry.outputs.values()))), likely
    )
    source = None if entry.source is None else _document(entry.source, language, parse_source)
    for column, text in entry.outputs.items():
        output = _document(text, language, parse)
        written_in = output_language(output.text, source.text, language) if source else language
        system = column if len(entry.outputs) > 1 else entry.system
        keys = {"id": position if entry.id is None else entry.id} | (
            {"system": system} if system else {}
        )
        yield Pair(keys, language, written_in, source, output, entry.references)


def _document(text: Text, language: str, parse: Callable[[str, str], Document]) -> Document:
    document = parse(text, language) if isinstance(text, str) else Document.from_sentences(text)
    return document.within_limits(MAX_OUTPUT_WORDS)
