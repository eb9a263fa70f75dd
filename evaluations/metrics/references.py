"""Scores against references. Each keeps counts for a text, which add up to a corpus's."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from alignment.document import Document
from evaluations.metrics.readability import Metrics
from evaluations.metrics.sari import sari, tally_sari

REFERENCE_SCORES = ["sari", "bleu", "chrf"]

Tallies = dict[str, list[int]]


def tally(source: Document | None, output: Document, references: Sequence[str]) -> Tallies:
    if not references:
        return {}
    # sacrebleu's own significance tests sum these counts in the same way.
    streams = [[reference] for reference in references]
    tallies = {
        name: _sacrebleu(name)._extract_corpus_statistics([output.plain], streams)[0]
        for name in ["bleu", "chrf"]
    }
    if source:
        tallies["sari"] = tally_sari(source.plain, output.plain, references).ravel().tolist()
    return tallies


def score(name: str, counts: Any) -> float:
    if name == "sari":
        return sari(np.reshape(counts, (-1, 3, 3)))
    return float(_sacrebleu(name)._compute_score_from_stats(np.asarray(counts).tolist()).score)


def reference_scores(tallies: Sequence[Tallies]) -> Metrics:
    counts = {name: [each[name] for each in tallies if name in each] for name in REFERENCE_SCORES}
    return {
        name: score(name, np.sum(rows, axis=0)) if rows else None for name, rows in counts.items()
    }


@cache
def _sacrebleu(name: str) -> Any:
    from sacrebleu.metrics import BLEU, CHRF

    return BLEU(force=True) if name == "bleu" else CHRF()
