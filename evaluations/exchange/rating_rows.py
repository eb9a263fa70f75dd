"""Ratings gathered anywhere, as rows of text, system, rater, criterion and value."""

import math
import re
from dataclasses import dataclass, field

from evaluations.exchange.files import BadFile
from evaluations.exchange.mapping import guess_roles, name_in, require
from evaluations.exchange.roles import Role
from evaluations.exchange.tables import Row, Table
from evaluations.stats.agreement import Level
from evaluations.stats.ratings import Given

KEYS = [Role.ID, Role.SYSTEM, Role.RATER, Role.CRITERION]
UNRATED = {"", "na", "n/a", "nan", "null", "none", "-"}
YES_OR_NO = {"yes": 1, "true": 1, "no": 0, "false": 0}
MAX_SYSTEMS = 200


@dataclass
class RatedCriterion:
    """MuTSE's own exports also say what its scale is like."""

    level: Level | None
    lower_is_better: bool
    given: list[Given] = field(default_factory=list)


def read_ratings(table: Table) -> dict[str, RatedCriterion]:
    """By criterion. Names that differ only in letter case are one name."""
    roles = guess_roles(table)
    columns = [require(table, roles, role) for role in KEYS]
    value_column = require(table, roles, Role.VALUE)
    has_rounds = (
        "showing" in table.columns and len({str(r.cells.get("round")) for r in table.rows}) > 1
    )
    spellings: dict[tuple[str, str], str] = {}
    seen: dict[tuple[str, ...], tuple[Row, float]] = {}
    for row in table.rows:
        value = _value(row, name_in(row, row.cells.get(value_column)))
        if value is None or not _counts(row):
            continue
        names = {column: name_in(row, row.cells.get(column)) for column in columns}
        if empty := [column for column, name in names.items() if not name]:
            raise row.error(f"its {empty[0]} is empty")
        if has_rounds:
            names[columns[-1]] += f" ({row.cells.get('round')})"
        text, *others = names.items()
        key = (
            text[1],
            *(spellings.setdefault((column, name.casefold()), name) for column, name in others),
        )
        earlier, earlier_value = seen.setdefault(key, (row, value))
        if earlier_value != value:
            raise row.error(f"“{key[2]}” gave this output another value in row {earlier.number}")
    if not seen:
        raise BadFile(table.name, "it has no ratings")
    if len({key[1] for key in seen}) > MAX_SYSTEMS:
        raise BadFile(table.name, f"it has more than {MAX_SYSTEMS} systems, the limit")
    found: dict[str, RatedCriterion] = {}
    for (text_id, system, rater, criterion), (row, given) in seen.items():
        if criterion not in found:
            level = Level.__members__.get(str(row.cells.get("measurement")).upper())
            found[criterion] = RatedCriterion(level, _is_true(row, "lower_is_better"))
        found[criterion].given.append(Given(text_id, system, rater, given))
    return found


def _counts(row: Row) -> bool:
    """MuTSE's own exports mark practice, repeats and excluded raters."""
    return str(row.cells.get("showing", 1)) == "1" and not _is_true(row, "excluded")


def _is_true(row: Row, column: str) -> bool:
    return str(row.cells.get(column)).lower() == "true"


def _value(row: Row, cell: str) -> float | None:
    cell = cell.lower().replace("−", "-")
    if cell in UNRATED or cell in YES_OR_NO:
        return YES_OR_NO.get(cell)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise row.error(f"“{cell}” may be a decimal or a thousand; write it with a point or none")
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if not abs(value) < 1e12:
        raise row.error(f"the value “{cell}” is not a number")
    return value
