"""CSV that Excel and pandas both read rightly, and in which no cell runs as a formula."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

BYTE_ORDER_MARK = "\ufeff"  # Without it Excel takes UTF-8 for the system's code page.
FORMULA_STARTS = tuple("=+-@＝＋－＠")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    # Text is always quoted, so that a semicolon cannot open a new cell in a European Excel.
    writer = csv.writer(_Echo(), quoting=csv.QUOTE_NONNUMERIC)
    yield BYTE_ORDER_MARK + writer.writerow(map(_inert, columns))
    for row in rows:
        yield writer.writerow(_inert(row.get(column)) for column in columns)


def _inert(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 6)
    is_formula = isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula else value


def unguarded(cell: str) -> str:
    """A cell as it was before the guard against formulas."""
    return (
        cell[1:] if cell.startswith("'") and cell[1:].lstrip().startswith(FORMULA_STARTS) else cell
    )
