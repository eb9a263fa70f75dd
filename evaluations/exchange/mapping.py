"""A table's rows as entries, once each column has a role."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from alignment.document import MAX_CHARACTERS
from alignment.languages import detect_language, language_code
from evaluations.exchange.files import BadFile
from evaluations.exchange.roles import Role, usual_role
from evaluations.exchange.tables import Row, Table
from evaluations.metrics.level.scale import CEFR_LEVELS

SEVERAL = {Role.REFERENCE, Role.OUTPUT, Role.IGNORED}
MAX_NAME = 200
SAMPLE_ROWS = 50
NOT_OUTPUTS = ("title", "url", "link", "note", "comment", "prompt", "instruction", "topic", "error")

Roles = Mapping[str, Role]
Text = str | list[str]  # A list holds sentences that are taken as split.


@dataclass(frozen=True)
class Entry:
    row: Row
    id: str | int | None
    source: Text | None
    language: str
    level: str
    references: list[str]
    system: str
    outputs: dict[str, Text]  # by column


def joined(text: Text) -> str:
    return text if isinstance(text, str) else " ".join(text)


def guess_roles(table: Table) -> dict[str, Role]:
    if table.roles:
        return dict(table.roles)
    roles = dict.fromkeys(table.columns, Role.IGNORED)
    for column in sorted(table.columns, key=lambda each: usual_role(each)[1]):
        role = usual_role(column)[0]
        if role in SEVERAL or role not in roles.values():
            roles[column] = role
    words = {column: _mean_words(table, column) for column in table.columns}
    unknown = [column for column, role in roles.items() if role == Role.IGNORED]
    source = column_for(roles, Role.SOURCE)
    text = next((each for each in unknown if usual_role(each)[0] == Role.SOURCE), None)
    if source and text and words[source] < 3 and words[text] > 3 * words[source]:
        # "source" names where the text is from.
        roles |= {source: Role.IGNORED, text: Role.SOURCE}
    elif source and Role.OUTPUT not in roles.values():
        for column in unknown:
            is_prose = words[column] > max(1.5, 0.25 * words[source]) or column == text
            if is_prose and not any(word in column.lower() for word in NOT_OUTPUTS):
                roles[column] = Role.OUTPUT
    return roles


def column_for(roles: Roles, role: Role) -> str | None:
    return next((column for column, each in roles.items() if each == role), None)


def require(table: Table, roles: Roles, role: Role) -> str:
    if column := column_for(roles, role):
        return column
    found = ", ".join(table.columns[:12])
    name = "text_id" if role == Role.ID else role
    raise BadFile(table.name, f"no column is called “{name}”; it has {found}", table.rows[0].number)


def entries(table: Table, roles: Roles) -> Iterator[Entry]:
    for role in set(Role) - SEVERAL:
        if list(roles.values()).count(role) > 1:
            raise BadFile(table.name, f"only one column can hold the {role}")
    single = {role: column for column, role in roles.items()}
    outputs, references = (
        [column for column, each in roles.items() if each == role]
        for role in [Role.OUTPUT, Role.REFERENCE]
    )
    for row in table.rows:
        cells = {role: row.cells.get(column) for role, column in single.items()}
        identifier = cells.get(Role.ID)
        yield Entry(
            row,
            id=identifier if type(identifier) is int else name_in(row, identifier) or None,
            source=_text(row, cells.get(Role.SOURCE)) or None,
            language=_language(row, name_in(row, cells.get(Role.LANGUAGE))),
            level=_level(row, name_in(row, cells.get(Role.LEVEL))),
            references=[each for column in references for each in _references(row, column)],
            system=name_in(row, cells.get(Role.SYSTEM)),
            outputs={column: _text(row, row.cells.get(column)) for column in outputs},
        )


def usual_language(texts: list[Text]) -> str:
    """Of the whole file: it settles rows too short to tell by themselves."""
    spread = texts[:: max(len(texts) // SAMPLE_ROWS, 1)]
    return detect_language(" ".join(joined(text)[: 4_000 // len(spread)] for text in spread))


def name_in(row: Row, cell: Any) -> str:
    name = "" if cell is None else " ".join(str(cell).split())
    if isinstance(cell, dict | list) or len(name) > MAX_NAME:
        raise row.error(f"“{name[:40]}…” is too long for an id, a name or a code")
    return name


def _text(row: Row, cell: Any) -> Text:
    if isinstance(cell, list) and all(isinstance(each, str) for each in cell):
        text: Text = cell
    elif isinstance(cell, dict | list):
        raise row.error("a text must be a string, or a list of sentences")
    else:
        text = "" if cell is None else str(cell).replace("\r\n", "\n").strip()
    if len(joined(text)) > MAX_CHARACTERS:
        raise row.error(f"a text has more than {MAX_CHARACTERS:,} characters, the limit")
    return text


def _references(row: Row, column: str) -> list[str]:
    cell = row.cells.get(column)
    texts = (joined(_text(row, each)) for each in (cell if isinstance(cell, list) else [cell]))
    return [text for text in texts if text]


def _language(row: Row, name: str) -> str:
    if name and not language_code(name):
        raise row.error(f"“{name}” is not a language that MuTSE knows; use a code such as en or de")
    return language_code(name) or ""


def _level(row: Row, name: str) -> str:
    if name and name.upper() not in CEFR_LEVELS:
        raise row.error(f"“{name}” is not a CEFR level (A1 to C2)")
    return name.upper()


def _mean_words(table: Table, column: str) -> float:
    cells = [row.cells.get(column) for row in table.rows[:SAMPLE_ROWS]]
    texts = [str(cell) for cell in cells if cell and isinstance(cell, str | list)]
    words = sum(any(map(str.isalpha, word)) for text in texts for word in text[:2_000].split())
    return words / max(len(texts), 1)
