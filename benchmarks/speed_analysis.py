"""Analysis against the published design: stock float32, source and output encoded each column."""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import Any

import numpy as np

from alignment.hub import fetch_model
from alignment.similarity import SCALE, compare
from benchmarks.common import Line, Rows, stock_model, timed
from benchmarks.fixtures import by_text, joined
from evaluations import analysis, workbench
from evaluations.generation.analyst import LANES
from evaluations.models import EvaluationSession, Output, System
from tests.processes import Server, memory_mb, wait_until

STOCK_MEMORY = (
    "import sys; from sentence_transformers import SentenceTransformer as S;"
    "S(sys.argv[1], device='cpu').encode(sys.argv[2:]); print(flush=True); sys.stdin.read()"
)

Columns = list[tuple[EvaluationSession, Output]]


def measure(rows: Rows) -> Iterator[Line]:
    model = analysis.embedder().name
    stock, texts = stock_model(model), by_text(rows)
    small = _columns([joined(texts[:3])])
    analysis.warm_up()
    _timings(stock, _columns([joined(texts[-1:])]))
    sentences = len(small[0][0].document.sentences)
    cases = {
        f"{sentences} sentences × 12": small,
        "50 texts × 12": _columns([joined([t]) for t in texts]),
    }
    for name, columns in cases.items():
        published, matrices, everything, error = _timings(stock, columns)
        yield Line(f"Similarity matrices, {name}", matrices, published, "s", "the published design")
        yield Line(
            f"The same with links, flags and figures, {name}",
            everything,
            published,
            "s",
            "the same",
        )
    yield Line("Mean cosine error against float32", 1000 * error, 10, "‰", "the most allowed")
    yield _memory(fetch_model(model, print), small)


def _columns(texts: list[tuple[str, list[str]]]) -> Columns:
    return [
        (
            session,
            Output(system=System(), text=text, blocks=analysis.read_output(text, "en").to_json()),
        )
        for source, outputs in texts
        for session in [workbench.build_session(source, "en")]
        for text in outputs
    ]


def _timings(stock: Any, columns: Columns) -> tuple[float, float, float, float]:
    sessions, outputs = zip(*columns, strict=True)
    texts = [[each.document.sentences for each in side] for side in (sessions, outputs)]
    pairs = list(zip(*texts, strict=True))
    exact: list[Any] = []
    fast: list[Any] = []
    embedder = analysis.embedder()
    published = timed(
        lambda: exact.extend(stock.similarity(*map(stock.encode, p)).numpy() for p in pairs)
    )
    with ThreadPoolExecutor(LANES) as lanes:
        embedder.forget()
        matrices = timed(lambda: fast.extend(lanes.map(compare, *texts, repeat(embedder))))
        embedder.forget()
        everything = timed(lambda: list(lanes.map(analysis.analyse, outputs, sessions)))
    errors = np.concatenate(
        [np.abs(a - b.matrix / SCALE).ravel() for a, b in zip(exact, fast, strict=True)]
    )
    return published, matrices, everything, float(errors.mean())


def _memory(folder: str, columns: Columns) -> Line:
    session = columns[0][0]
    command = [sys.executable, "-c", STOCK_MEMORY, folder, *session.document.sentences]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as stock:
        assert stock.stdout
        stock.stdout.readline()
        baseline = memory_mb(stock.pid)
    session.save()
    workbench.add_pasted(session, "pasted", columns[0][1].text)
    with Server() as server:
        wait_until(lambda: not Output.objects.filter(needs_analysis=True).exists())
        used = memory_mb(server.process.pid)
    return Line(
        "Server memory after an analysis", used, baseline, "MB", "stock sentence-transformers alone"
    )
