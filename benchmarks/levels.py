"""Fits the CEFR estimate, and measures it on excerpts of about 100 words."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

from alignment.document import Document
from alignment.embedding import Embedder
from alignment.parsing import parse_source
from alignment.words import find_words
from benchmarks.common import arguments, print_table, read_lines
from evaluations.metrics.level import estimate
from evaluations.metrics.level.features import mean_vector, surface_features
from evaluations.metrics.level.scale import CEFR_LEVELS, level_name, level_number
from evaluations.metrics.readability import count, readability

EXCERPT_WORDS = 90  # An excerpt ends with the sentence that passes this.
FOLDS = 5
PENALTY = 33
EMBEDDING_SPREAD = 8  # of all its dimensions together; each surface feature has 1


@dataclass(frozen=True)
class Excerpt:
    document: int
    level: int
    weight: float  # Each document counts once, however many excerpts it gives.
    surface: dict[str, float]
    vector: Any

    def score(self, fitted: dict[str, Any]) -> float:
        return estimate.level_score(self.surface, self.vector, fitted)


def cut_up(sentences: Sequence[str]) -> Iterator[list[str]]:
    piece: list[str] = []
    for sentence in sentences:
        piece.append(sentence)
        if len(find_words(" ".join(piece))) >= EXCERPT_WORDS:
            yield piece
            piece = []


def measured(
    parts: Sequence[Sequence[str]], document: int, level: int, embedder: Embedder
) -> list[Excerpt]:
    return [
        Excerpt(document, level, 1 / len(parts), surface_features(p), mean_vector(p, embedder))
        for p in parts
    ]


def fit(excerpts: Sequence[Excerpt], embedder: Embedder) -> dict[str, Any]:
    surface = np.array([list(each.surface.values()) for each in excerpts])
    vectors, weights = (
        np.array([e.vector for e in excerpts]),
        np.array([e.weight for e in excerpts]),
    )
    shrinking = EMBEDDING_SPREAD / np.linalg.norm(vectors.std(axis=0))
    scales = np.r_[1 / surface.std(axis=0), np.full(vectors.shape[1], shrinking)]
    features, levels = np.c_[surface, vectors], np.array([each.level for each in excerpts])
    centre = features.mean(axis=0)
    boundaries = [
        LogisticRegression(C=1 / PENALTY, max_iter=500).fit(
            (features - centre) * scales, levels > level, np.sqrt(weights)
        )
        for level in range(1, len(CEFR_LEVELS))
    ]
    slopes = np.array([each.coef_[0] * scales for each in boundaries]).round(3)
    intercepts = np.array([each.intercept_[0] for each in boundaries]) - slopes @ centre
    fitted = {
        "embedding_model": Path(embedder.name).name,
        "intercepts": intercepts.round(3).tolist(),
        "surface": dict(zip(excerpts[0].surface, slopes.T.tolist(), strict=False)),
        "embedding": slopes[:, surface.shape[1] :].tolist(),
    }
    # An expectation shrinks towards the middle. Cutting it where each level gets its true share
    # undoes that, but makes more misses of two levels, so the cuts go half of the way.
    expected = [estimate.expected_level(each.surface, each.vector, fitted) for each in excerpts]
    by_share = np.quantile(expected, np.arange(7) / 6, weights=weights, method="inverted_cdf")
    return fitted | {"knots": ((by_share + estimate.KNOT_SCORES) / 2).round(3).tolist()}


def cross_validate(
    excerpts: list[Excerpt], wholes: list[Excerpt], embedder: Embedder
) -> list[list[object]]:
    folds = [fit([e for e in excerpts if e.document % FOLDS != k], embedder) for k in range(FOLDS)]

    def scores(some: Sequence[Excerpt]) -> Any:
        return np.array([each.score(folds[each.document % FOLDS]) for each in some])

    def accuracy(name: str, some: Sequence[Excerpt], weights: Any = None) -> list[object]:
        errors = [
            abs(level_number(level_name(s)) - e.level)
            for s, e in zip(scores(some), some, strict=True)
        ]
        shares = (100 * np.average(np.less_equal(errors, most), weights=weights) for most in [0, 1])
        return [name, "{:.1f}% exact, {:.1f}% within one".format(*shares)]

    firsts = list({each.document: each for each in reversed(excerpts)}.values())[::-1]
    long = np.array([each.weight <= 1 / 3 for each in firsts])
    shift = (scores(firsts) - scores(wholes))[long].mean()
    return [
        accuracy("Excerpts, each document counting once", excerpts, [e.weight for e in excerpts]),
        accuracy("Excerpts, each counting once", excerpts),
        accuracy("Each document's first excerpt", firsts),
        accuracy("Whole documents", wholes),
        [
            f"Score after cutting {long.sum()} long documents to their first excerpt",
            f"{shift:+.2f}",
        ],
    ]


def outside_checks(data: Path, embedder: Embedder) -> list[list[object]]:
    def score(document: Document) -> float:
        return float(estimate.estimate_level(document, "en", embedder)["cefr_score"])

    articles: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row in read_lines(data / "levels/onestop.jsonl"):
        articles[row["id"]][row["label"]] = score(parse_source(row["text"], "en"))
    ordered = np.mean([each["ele"] < each["int"] < each["adv"] for each in articles.values()])
    rows = read_lines(data / "levels/clear.jsonl")
    texts, hardness = (
        [parse_source(r["text"], "en") for r in rows],
        [-float(r["label"]) for r in rows],
    )
    grades = [readability(count(each, "en"))["fkgl"] for each in texts]
    ours, theirs = (
        spearmanr(values, hardness).statistic for values in [[*map(score, texts)], grades]
    )
    return [
        ["OneStopEnglish articles with all three versions in order", f"{ordered:.1%}"],
        ["Spearman with the CLEAR teachers", f"{ours:.2f} (Flesch-Kincaid: {theirs:.2f})"],
    ]


def main() -> None:
    options = arguments(__doc__, fit="first fit on all the data, and write parameters.json")
    from evaluations.analysis import embedder

    excerpts, wholes = [], []
    for index, row in enumerate(read_lines(options.data / "levels/levelled.jsonl")):
        sentences, level = parse_source(row["text"], "en").sentences, level_number(row["label"])
        excerpts += measured(list(cut_up(sentences)) or [sentences], index, level, embedder())
        wholes += measured([sentences], index, level, embedder())
    if options.fit:
        text = json.dumps(fit(excerpts, embedder()), indent=2)
        estimate.PARAMETERS_FILE.write_text(
            re.sub(r"\n +(?=-?\d)|(?<=\d)\n +(?=])", " ", text) + "\n"
        )
    rows = cross_validate(excerpts, wholes, embedder()) + outside_checks(options.data, embedder())
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
