"""What the benchmarks share: their data folder, the embedding model, and a way to print."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import django

from alignment.hub import fetch_model

Rows = list[dict[str, Any]]


class Line(NamedTuple):
    what: str
    value: float
    baseline: float
    unit: str
    against: str


def scratch_installation() -> tempfile.TemporaryDirectory[str]:
    """Sets Django up on a data folder of its own, which lasts as long as the result does."""
    folder = tempfile.TemporaryDirectory(prefix="mutse-benchmark-")
    os.environ |= {"MUTSE_DATA_DIR": folder.name, "DJANGO_SETTINGS_MODULE": "mutse.settings"}
    os.environ |= {"DATABASE_URL": "", "REDIS_URL": ""}
    django.setup()
    return folder


def arguments(description: str | None, **switches: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder described in docs/figures.md")
    for name, meaning in switches.items():
        parser.add_argument(f"--{name}", action="store_true", help=meaning)
    parsed = parser.parse_args()
    parsed.scratch = scratch_installation()
    return parsed


def stock_model(name: str) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(fetch_model(name, print), device="cpu")


def read_lines(path: Path) -> Rows:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header)]:
        print(f"| {' | '.join(row)} |")
    for cells in rows:
        texts = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
        print(f"| {' | '.join(texts)} |", flush=True)
    print()
