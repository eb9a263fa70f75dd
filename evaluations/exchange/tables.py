"""A file as rows of named cells."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class BadFile(Exception):
    """Names the file, the row where there is one, and the cause."""

    def __init__(self, name: str, cause: str, row: int | None = None) -> None:
        super().__init__(f"{name}, row {row}: {cause}" if row else f"{name}: {cause}")


@dataclass(frozen=True)
class Row:
    number: int
    cells: dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise BadFile(path.name, str(error)) from None
    rows = []
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                cells = {name.strip().lower(): cell for name, cell in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError):
                raise BadFile(path.name, "it is not a JSON object", number) from None
            rows.append(Row(number, cells))
    return rows
