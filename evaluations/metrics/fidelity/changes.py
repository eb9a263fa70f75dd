"""What happened to the source's sentences, counted from the links and flags."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from alignment.embedding import Embedder
from alignment.linearity import Link
from alignment.words import find_words, fold
from evaluations.metrics.fidelity.flags import Flag, Kind, Links
from evaluations.metrics.readability import Metrics

FATES = ["kept", "reworded", "split", "merged", "dropped"]
FLAG_COUNTS = [f"{kind}_flags" for kind in Kind if kind not in {Kind.ADDED, Kind.DROPPED}]
CHANGE_METRICS = ["coverage", *FATES, "added", *FLAG_COUNTS, "flag_count"]


def count_changes(
    source: Sequence[str], output: Sequence[str], pairs: Iterable[Link], flags: Sequence[Flag]
) -> Metrics:
    """Each source sentence has exactly one of the FATES."""
    links = Links(pairs)

    def fate(i: int) -> str:
        targets = links.outputs_of[i]
        if len(targets) != 1:
            return "split" if targets else "dropped"
        if len(links.sources_of[targets[0]]) > 1:
            return "merged"
        before, after = ([*map(fold, find_words(each))] for each in [source[i], output[targets[0]]])
        return "kept" if before == after else "reworded"

    counts = Counter(map(fate, range(len(source))))
    counts.update("added" if f["kind"] == Kind.ADDED else f"{f['kind']}_flags" for f in flags)
    covered = sum(len(sentence) for i, sentence in enumerate(source) if links.outputs_of[i])
    return {name: counts[name] for name in CHANGE_METRICS} | {
        "coverage": covered / max(sum(map(len, source)), 1),
        "flag_count": len(flags),
    }


def meaning_kept(
    source: Sequence[str], output: Sequence[str], pairs: Iterable[Link], embedder: Embedder
) -> float:
    """The cosine between each group of linked sentences' two sides, weighed by source length.

    A dropped sentence counts as 0. Sides are summed first, so a split or a merge costs little.
    """
    before, after = embedder.embed(source), embedder.embed(output)
    total = 0.0
    for sources, outputs in Links(pairs).groups():
        a, b = before[sources].sum(axis=0), after[outputs].sum(axis=0)
        cosine = float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b)))
        total += max(cosine, 0) * sum(len(source[i]) for i in sources)
    return total / sum(map(len, source))
