"""An estimated CEFR level for English: an ordinal regression, fitted by benchmarks/levels.py."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from alignment.document import Document
from alignment.embedding import Embedder, EmbedderUnavailable
from evaluations.metrics.level.features import mean_vector, surface_features
from evaluations.metrics.level.scale import level_name, level_number
from evaluations.metrics.readability import Metrics

PARAMETERS_FILE = Path(__file__).with_name("parameters.json")
FEWEST_WORDS = 30
# The scores at the ends of the scale and between its levels; `knots` are the expected levels there.
KNOT_SCORES = [1, 1.5, 2.5, 3.5, 4.5, 5.5, 6]


def estimate_level(document: Document, language: str, embedder: Embedder) -> Metrics:
    """None for another language, a very short text, or without the model it was fitted on."""
    fitted, score = parameters(), None
    if language == "en" and len(document.words) >= FEWEST_WORDS:
        try:
            vector = mean_vector(document.sentences, embedder)
        except EmbedderUnavailable:
            vector = []
        if len(vector) and Path(embedder.name).name == fitted["embedding_model"]:
            score = level_score(surface_features(document.sentences), vector, fitted)
    return {"cefr": score and level_name(score), "cefr_score": score}


def against_target(level: Metrics, target: str) -> Metrics:
    if not (target and level["cefr"]):
        return {"target": target or None, "on_target": None}
    return {"target": target, "on_target": int(level["cefr"] == target)}


def is_above_target(metrics: Metrics) -> bool:
    level, target = metrics.get("cefr"), metrics.get("target")
    return bool(level and target and level_number(level) > level_number(target))


def level_score(
    surface: Mapping[str, float], vector: Sequence[float], fitted: Mapping[str, Any]
) -> float:
    return float(np.interp(expected_level(surface, vector, fitted), fitted["knots"], KNOT_SCORES))


def expected_level(
    surface: Mapping[str, float], vector: Sequence[float], fitted: Mapping[str, Any]
) -> float:
    """A1, and one more for each boundary between levels by the chance that the text is past it."""
    log_odds = (
        np.dot([surface[name] for name in fitted["surface"]], list(fitted["surface"].values()))
        + np.dot(fitted["embedding"], vector)
        + fitted["intercepts"]
    )
    return float(1 + np.exp(-np.logaddexp(0, -log_odds)).sum())


@cache
def parameters() -> dict[str, Any]:
    fitted: dict[str, Any] = json.loads(PARAMETERS_FILE.read_text(encoding="utf-8"))
    return fitted
