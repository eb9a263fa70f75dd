"""CSV, TSV and Excel files as numbered lines of cells, and the line that is their header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from evaluations.exchange.files import MAX_BYTES, BadFile, File
from evaluations.exchange.roles import Role, usual_role
from evaluations.exchange.spreadsheet import unguarded

DELIMITERS = [",", ";", "\t", "|"]
NO_DELIMITER = "\x1f"
HEADER_WITHIN = 30
MAX_SHEET_CELLS = 20_000_000

Line = tuple[int, list[str]]

csv.field_size_limit(MAX_BYTES)


def header_of(lines: list[Line]) -> int | None:
    """Its index among the lines: titles and notes may stand above it. None if there is none."""
    top = [cells for _, cells in lines[:HEADER_WITHIN]]
    usual_width = Counter(map(len, top)).most_common(1)[0][0]
    unknown = None
    for index, cells in enumerate(top):
        is_title = len(cells) < usual_width or sum(map(bool, cells)) < min(usual_width, 2)
        if is_title and _known_names(cells) < 2:
            continue
        is_prose = any(len(cell) > 60 or re.search(r"\w \w.*[.!?]$", cell) for cell in cells)
        is_data = is_prose or (unknown is not None and any(cell.isdecimal() for cell in cells))
        if _known_names(cells) and not is_data:
            return index
        if is_data and usual_width > 1 and unknown is not None:
            break
        if unknown is None and not is_data and (usual_width > 1 or index == 0):
            unknown = index
    return unknown


def delimited_lines(file: File) -> list[Line]:
    delimiter = max(DELIMITERS, key=lambda each: _fit(file, each))
    if _fit(file, delimiter)[1] == 1:
        delimiter = NO_DELIMITER  # One column: its commas are text.
    try:
        lines = list(_parse(file, delimiter, csv.QUOTE_MINIMAL))
    except BadFile:
        # Such files are often written with no quoting, and a sentence may open with a quote.
        if delimiter not in {"\t", NO_DELIMITER}:
            raise
        return list(_parse(file, delimiter, csv.QUOTE_NONE))
    # A quotation that opens in one row and closes in another would swallow those between.
    tabs = [line.count("\t") for line in file.text.split("\n") if line.strip()]
    if delimiter == "\t" and len(lines) < len(tabs) and len(set(tabs)) == 1:
        return list(_parse(file, delimiter, csv.QUOTE_NONE))
    return lines


def sheet_lines(file: File) -> list[Line]:
    """The sheet whose header has most of the usual names; the first, among equals."""
    from python_calamine import CalamineWorkbook

    try:
        _check_extent(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [list(_tidied(enumerate(s.to_python(skip_empty_area=False), 1))) for s in found]
    except BadFile:
        raise
    except Exception:  # The library raises almost anything on a damaged file.
        raise BadFile(file.name, "it is damaged, locked, or not really an .xlsx file") from None
    return max(
        filter(None, sheets),
        key=lambda lines: max(_known_names(cells) for _, cells in lines[:HEADER_WITHIN]),
        default=[],
    )


def _check_extent(file: File) -> None:
    """A sheet is read as a full grid, so one stray far cell would take gigabytes."""
    archive = file.archive()
    for name in [name for name in archive.namelist() if "worksheets/" in name]:
        cells = re.findall(rb'<c [^>]*?r="([A-Z]{1,3})(\d{1,9})"', archive.read(name))
        width = max((int(letters, 36) for letters in {each[0] for each in cells}), default=0)
        if width * max((int(row) for _, row in cells), default=0) > MAX_SHEET_CELLS:
            raise BadFile(file.name, "a sheet has cells very far from the rest; delete them")


def _fit(file: File, delimiter: str) -> tuple[int, int, int]:
    """How well a delimiter explains the top of the file: known names, width, lines that agree."""
    rows = csv.reader(
        io.StringIO(file.text[:2_000_000]), delimiter=delimiter, skipinitialspace=True
    )
    lines: list[Line] = []
    with suppress(csv.Error):
        lines.extend(islice(_tidied(enumerate(rows)), HEADER_WITHIN))
    if not lines:
        return 0, 0, 0
    header = header_of(lines)
    widths = Counter(len(cells) for _, cells in lines[header or 0 :])
    if header is not None and (known := _known_names(lines[header][1])):
        return known, len(lines[header][1]), 0
    width, agreeing = widths.most_common(1)[0]
    return 0, width if agreeing > 0.8 * widths.total() else 1, agreeing


def _parse(file: File, delimiter: str, quoting: Any) -> Iterator[Line]:
    # Spaces between a closing quote and the delimiter are stray ones.
    text = re.sub(rf'(?<!")" +(?={re.escape(delimiter)}|$)', '"', file.text, flags=re.MULTILINE)
    stream = io.StringIO(text)
    rows = csv.reader(
        stream, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            yield from _tidied([(number, cells)])
    except csv.Error:
        cause = 'a quotation mark is not closed, or is not doubled ("") inside a quoted cell'
        raise BadFile(file.name, cause, number + 1) from None


def _tidied(rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Line]:
    for number, row in rows:
        cells = [_as_text(cell) for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _as_text(cell: object) -> str:
    is_whole = isinstance(cell, float) and cell.is_integer()
    return unguarded((f"{cell:.0f}" if is_whole else str(cell)).replace("\r\n", "\n").strip())


def _known_names(cells: list[str]) -> int:
    return len({usual_role(cell)[0] for cell in cells if len(cell) < 40} - {Role.IGNORED})
