"""A table as the texts of a study, each with the outputs that came with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from evaluations.exchange.files import BadFile
from evaluations.exchange.mapping import Entry, Roles, entries, joined, require
from evaluations.exchange.roles import Role
from evaluations.exchange.tables import Table

MAX_TEXTS = 10_000
MAX_OUTPUTS = 200_000


@dataclass
class CorpusText:
    id: str  # empty where the file gives none
    first: Entry
    source: str = ""
    references: list[str] = field(default_factory=list)
    outputs: dict[str, str] = field(default_factory=dict)  # by system


def read_corpus(table: Table, roles: Roles) -> list[CorpusText]:
    """Outputs or references alone will do, where an id says which text each belongs to."""
    if Role.ID not in roles.values() or not {Role.OUTPUT, Role.REFERENCE} & {*roles.values()}:
        require(table, roles, Role.SOURCE)
    found = list(entries(table, roles))
    is_long = Role.SYSTEM in roles.values()
    ids_name_texts = not (is_long and _ids_name_rows(found))
    texts: dict[object, CorpusText] = {}
    for entry in found:
        if entry.id is None and entry.source is None:
            raise entry.row.error("it has no source")
        identifier = str(entry.id) if ids_name_texts and entry.id is not None else ""
        key = identifier or (joined(entry.source or "") if is_long else id(entry),)
        _merge(texts.setdefault(key, CorpusText(identifier, entry)), entry, is_long)
    check_study_size(table.name, len(texts), sum(len(text.outputs) for text in texts.values()))
    return list(texts.values())


def check_study_size(name: str, texts: int, outputs: int) -> None:
    for count, limit, what in [(texts, MAX_TEXTS, "texts"), (outputs, MAX_OUTPUTS, "outputs")]:
        if count > limit:
            raise BadFile(name, f"that makes {count:,} {what}; the limit is {limit:,} a study")


def _ids_name_rows(found: Sequence[Entry]) -> bool:
    """Each row has an id of its own, while several systems share a source."""
    sources = {joined(entry.source or "") for entry in found}
    is_distinct = len({entry.id for entry in found}) == len(found)
    return (
        is_distinct
        and "" not in sources
        and len(sources) <= len(found) / 2
        and len({e.system for e in found}) > 1
    )


def _merge(text: CorpusText, entry: Entry, is_long: bool) -> None:
    source = joined(entry.source or "")
    if source and text.source and source.split() != text.source.split():
        first = text.first.row.number or text.first.row.file
        raise entry.row.error(f"the id “{text.id}” has another source than in row {first}")
    text.source = text.source or source
    # One row may repeat a reference, as two people may have written the same.
    text.references += [each for each in entry.references if each not in set(text.references)]
    if is_long and entry.outputs and not entry.system:
        raise entry.row.error("it names no system")
    for column, output in entry.outputs.items():
        names = [entry.system, column if len(entry.outputs) > 1 or not entry.system else ""]
        system = " ".join(filter(None, names))[:200]
        if system in text.outputs:
            raise entry.row.error(f"this text has an output from “{system}” already")
        text.outputs[system] = joined(output)
