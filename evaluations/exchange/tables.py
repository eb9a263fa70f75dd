"""The one reader: any files in, one table of named cells out."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Any

from evaluations.exchange.documents import DOCUMENT_SUFFIXES, read_document
from evaluations.exchange.files import BadFile, File
from evaluations.exchange.grids import Line, delimited_lines, header_of, sheet_lines
from evaluations.exchange.roles import Role

MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
FILLED_LINE = re.compile(r"[^\s,;|].*")
SOURCE_FILE = re.compile(r"(?<![a-z])(orig(inal)?|src|source|complex|norm(al)?)(?![a-z])", re.I)
REFERENCE_FILE = re.compile(r"(?<![a-z])(ref(erence)?s?|simp|turk|tgt|dst|gold)(?![a-z])", re.I)
PARTNER_FILE = re.compile(rf"{REFERENCE_FILE.pattern}|out|sys|pred|hyp|simpl|target", re.I)
OTHER_FORMATS = {".xls", ".ods", ".numbers", ".doc", ".odt", ".rtf", ".pages", ".zip", ".gz"}


@dataclass(frozen=True)
class Row:
    file: str
    number: int | None  # as a spreadsheet or an editor shows it
    cells: dict[str, Any]

    def error(self, cause: str) -> BadFile:
        return BadFile(self.file, cause, self.number)


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[str]
    rows: list[Row]
    roles: dict[str, Role] = field(default_factory=dict)  # those that the format itself tells


def read_table(files: Sequence[File], *, by_line: bool | None = None) -> Table:
    """`by_line` says whether plain files hold a text a line; by default their names decide."""
    name = files[0].name + (f" and {len(files) - 1} more" if files[1:] else "")
    if is_line_parallel(files) if by_line is None else by_line:
        table = _parallel(name, files)
    else:
        rows = [row for file in files for row in _rows(file)]
        table = Table(name, list(dict.fromkeys(key for row in rows for key in row.cells)), rows)
    if not table.rows:
        raise BadFile(name, "it has no rows")
    _check_columns(name, len(table.columns))
    _check_rows(name, table.rows)
    return table


def are_plain(files: Sequence[File]) -> bool:
    return all(f.suffix not in {*_READERS, *OTHER_FORMATS, ".docx", ".pdf"} for f in files)


def is_line_parallel(files: Sequence[File]) -> bool:
    sources = [file for file in files if SOURCE_FILE.search(file.name)]
    if not are_plain(files) or len(sources) != 1:
        return False
    others = [file for file in files if file not in sources]
    are_marked = others and all(PARTNER_FILE.search(file.name) for file in others)
    return bool(are_marked) or sources[0].suffix not in DOCUMENT_SUFFIXES


def parse_json(file: File, text: str, line: int | None = None) -> Any:
    try:
        value = json.loads(text, parse_constant=lambda name: None)
        if "\\u" in text and "\\u0000" in json.dumps(value, ensure_ascii=False).encode().decode():
            raise UnicodeError
    except json.JSONDecodeError as error:
        raise BadFile(
            file.name, f"it is not valid JSON ({error.msg})", line or error.lineno
        ) from None
    except RecursionError:
        raise BadFile(file.name, "its JSON is nested too deeply", line) from None
    except ValueError:
        raise BadFile(file.name, "it holds a broken character or number", line) from None
    return value


def _check_columns(name: str, count: int) -> None:
    if count > MAX_COLUMNS:
        raise BadFile(name, f"it has more than {MAX_COLUMNS} columns")


def _check_rows(name: str, rows: Iterable[object]) -> None:
    if list(islice(rows, MAX_ROWS, MAX_ROWS + 1)):
        raise BadFile(name, f"it has more than {MAX_ROWS:,} rows or lines")


def _check_lines(file: File) -> None:
    """Before parsing, which takes many times a short line's size in memory."""
    _check_rows(file.name, FILLED_LINE.finditer(file.text))


def _rows(file: File) -> Iterable[Row]:
    if file.suffix in DOCUMENT_SUFFIXES:
        return [Row(file.name, None, {"id": PurePath(file.name).stem, "text": read_document(file)})]
    if file.suffix in OTHER_FORMATS:
        raise BadFile(file.name, "save it as .xlsx, .csv, .docx or .txt first")
    if file.suffix in _READERS:
        return _READERS[file.suffix](file)
    return _json_rows(file) if file.text.lstrip().startswith(("{", "[")) else _csv_rows(file)


def _csv_rows(file: File) -> Iterator[Row]:
    _check_lines(file)
    return _named(file, delimited_lines(file))


def _sheet_rows(file: File) -> Iterator[Row]:
    return _named(file, sheet_lines(file))


def _named(file: File, lines: list[Line]) -> Iterator[Row]:
    if not lines:
        return
    header = header_of(lines)
    names = [] if header is None else lines[header][1]
    body = lines[0 if header is None else header + 1 :]
    width = len(names) or max(len(cells) for _, cells in body)
    _check_columns(file.name, width)
    columns = _distinct([*names, *[""] * (width - len(names))])
    for number, cells in body:
        if len(cells) > width:
            cause = (
                f"it has {len(cells)} cells under {width} headings; is a text missing its quotes?"
            )
            raise BadFile(file.name, cause, number)
        if cells != names:  # Joined files repeat their header.
            yield Row(file.name, number, dict(zip(columns, cells, strict=False)))


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    columns = []
    for place, name in enumerate(names, 1):
        seen[name] += 1
        columns.append(
            f"{name} {seen[name]}" if name and seen[name] > 1 else name or f"Column {place}"
        )
    return columns


def _json_rows(file: File) -> Iterator[Row]:
    """JSON Lines, an array of objects, or an object around one such array."""
    first, _, rest = file.text.strip().partition("\n")
    is_by_line = not first
    with suppress(ValueError, RecursionError):
        is_by_line |= bool(rest) and isinstance(json.loads(first), dict)
    if is_by_line:
        _check_lines(file)
        lines = enumerate(file.text.split("\n"), 1)
        items = [(n, parse_json(file, line, n)) for n, line in lines if line.strip()]
    else:
        items = list(enumerate(_objects(file), 1))
    spellings: dict[str, str] = {}
    for number, item in items:
        if not isinstance(item, dict):
            raise BadFile(file.name, "it is not a JSON object", number)
        cells = {spellings.setdefault(k.strip().lower(), k.strip()): v for k, v in item.items()}
        yield Row(file.name, number, cells)


def _objects(file: File) -> list[Any]:
    value = parse_json(file, file.text)
    if isinstance(value, list):
        _check_rows(file.name, value)
        return [{"text": each} if isinstance(each, str) else each for each in value]
    inner = (
        [each for each in value.values() if isinstance(each, list)]
        if isinstance(value, dict)
        else []
    )
    is_wrapper = len(inner) == 1 and inner[0] and isinstance(inner[0][0], dict)
    return inner[0] if is_wrapper else [value]


def _parallel(name: str, files: Sequence[File]) -> Table:
    columns = _distinct([file.name.removesuffix(".txt") for file in files])
    for file in files:
        _check_lines(file)
    lines = [file.text.rstrip("\n").split("\n") for file in files]
    for file, own in zip(files, lines, strict=True):
        if len(own) != len(lines[0]):
            cause = f"it has {len(own):,} lines, but {files[0].name} has {len(lines[0]):,}"
            raise BadFile(file.name, f"{cause}; line-parallel files need the same number")
    rows = [
        Row(name, number, dict(zip(columns, cells, strict=True)))
        for number, cells in enumerate(zip(*lines, strict=True), 1)
        if any(map(str.strip, cells))
    ]
    source = next(filter(SOURCE_FILE.search, columns), columns[0])
    roles = {
        each: Role.REFERENCE if REFERENCE_FILE.search(each) else Role.OUTPUT for each in columns
    }
    return Table(name, columns, rows, roles | {source: Role.SOURCE})


_READERS = {
    **dict.fromkeys([".csv", ".tsv", ".tab"], _csv_rows),
    **dict.fromkeys([".xlsx", ".xlsm"], _sheet_rows),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], _json_rows),
}
