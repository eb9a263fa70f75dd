"""Charts as SVG, the same in a page and as a download. Templates escape every label."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from evaluations.stats.intervals import Estimate

LETTER_WIDTH = 7
LONGEST_LABEL = 42
ROW_HEIGHT = 26
LIGHTEST, DARKEST = np.array([236, 247, 248]), np.array([8, 76, 85])
NOT_IN_XML = re.compile(r"[\x00-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Cell:
    value: float
    text: str
    link: str


@dataclass(frozen=True)
class Point:
    name: str
    x: Estimate
    y: Estimate
    link: str = ""


class Axis:
    def __init__(self, estimates: Sequence[Estimate], start: float, end: float) -> None:
        edges = [edge for each in estimates for edge in each.interval or [each.value or 0]] or [0]
        extent = (max(edges) - min(edges)) or 1
        unit = 10 ** math.floor(math.log10(extent / 5))
        step = next(unit * k for k in [1, 2, 5, 10] if extent / (unit * k) <= 7)
        first, last = math.floor(min(edges) / step), math.floor(max(edges) / step) + 1
        self._low, self._high, self._start, self._end = first * step, last * step, start, end
        self.ticks = [
            (self.at(k * step), f"{k * step:g}".replace("-", "−")) for k in range(first, last + 1)
        ]

    def at(self, value: float) -> int:
        share: float = (value - self._low) / (self._high - self._low)
        return round(self._start + share * (self._end - self._start))

    def place(self, estimate: Estimate) -> dict[str, int]:
        value = estimate.value or 0
        low, high = estimate.interval or (value, value)
        return {"at": self.at(value), "low": self.at(low), "high": self.at(high)}


def heat_map(
    title: str, cells: Mapping[tuple[str, str], Cell], higher_is_better: bool
) -> SafeString:
    """Cells are keyed by row and column; the better a value, the darker."""
    rows, columns = (list(dict.fromkeys(key[side] for key in cells)) for side in [0, 1])
    left, cell_width = _width(rows) + 20, max(_width(columns) + 10, 84)
    low, high = (extreme(cell.value for cell in cells.values()) for extreme in [min, max])
    boxes = []
    for (row, column), cell in cells.items():
        share = (cell.value - low) / (high - low) if high > low else 0.5
        share = share if higher_is_better else 1 - share
        # The middle is skipped: neither black nor white text reads well on it.
        shade = 0.45 * share / 0.5 if share < 0.5 else 0.72 + 0.28 * (share - 0.5) / 0.5
        colour = bytes(np.rint(LIGHTEST + shade * (DARKEST - LIGHTEST)).astype(np.uint8)).hex()
        x, y = left + columns.index(column) * cell_width, 58 + rows.index(row) * ROW_HEIGHT
        boxes.append({"x": x, "y": y, "fill": f"#{colour}", "is_dark": share >= 0.5, "cell": cell})
    return _draw(
        "heat_map",
        title,
        width=left + len(columns) * cell_width + 12,
        height=70 + len(rows) * ROW_HEIGHT,
        boxes=boxes,
        box={"width": cell_width - 2, "middle": cell_width // 2, "height": ROW_HEIGHT - 2},
        rows=[(left - 8, 75 + i * ROW_HEIGHT, _label(name)) for i, name in enumerate(rows)],
        columns=[
            (left + i * cell_width + cell_width // 2, _label(c)) for i, c in enumerate(columns)
        ],
    )


def scatter(title: str, points: Sequence[Point], x_label: str, y_label: str) -> SafeString:
    """Points are numbered, with a key beside them: names on the plot would cover each other."""
    across, up = Axis([p.x for p in points], 64, 500), Axis([p.y for p in points], 350, 44)
    marks = [
        {
            "name": _label(p.name),
            "link": p.link,
            "x": across.place(p.x),
            "y": up.place(p.y),
            "key_y": 54 + 19 * i,
        }
        for i, p in enumerate(points)
    ]
    width, height = 560 + _width([p.name for p in points]), max(400, 50 + 19 * len(points))
    axes = {"across": across, "up": up, "x_label": x_label, "y_label": y_label}
    return _draw("scatter", title, width=width, height=height, marks=marks, **axes)


def ranking(title: str, estimates: Mapping[str, Estimate]) -> SafeString:
    left, bottom = _width(list(estimates)) + 24, 44 + len(estimates) * ROW_HEIGHT
    across = Axis(list(estimates.values()), left, left + 400)
    marks = [
        {"name": _label(name), "x": across.place(estimate), "y": 56 + i * ROW_HEIGHT}
        for i, (name, estimate) in enumerate(estimates.items())
    ]
    frame = {"left": left, "bottom": bottom, "across": across}
    return _draw("ranking", title, width=left + 430, height=bottom + 30, marks=marks, **frame)


def _draw(kind: str, title: str, *, width: int, **context: Any) -> SafeString:
    title = NOT_IN_XML.sub(" ", title)
    context |= {"title": title, "width": max(width, LETTER_WIDTH * len(title) + 50)}
    return render_to_string(f"charts/{kind}.svg", context)


def _label(name: str) -> str:
    return Truncator(NOT_IN_XML.sub(" ", name)).chars(LONGEST_LABEL)


def _width(names: Sequence[str]) -> int:
    return LETTER_WIDTH * max((len(_label(name)) for name in names), default=0)
