"""The `auto` method, which sees splits, merges, moves and gaps. docs/methods.md explains it."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from alignment.chain import MAX_SPAN, Chain, Posterior
from alignment.evidence import Evidence, Features, Reading
from alignment.linearity import Link, link_by_linearity
from alignment.similarity import SCALE, Similarity, Tier

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
LIKELY = 0.5
LIKELY_AS_THE_BEST = 0.3
UNRELATED = 0.42
SHORT = 42
SAME_MEANING = 0.8

Weights = Mapping[str, float]


def link_auto(source: Sequence[str], output: Sequence[str], similarity: Similarity) -> list[Link]:
    if similarity.tier == Tier.POSITIONAL or not output:
        return link_by_linearity(similarity)
    return link_evidence(gather(source, output, similarity), fitted_weights())


@cache
def fitted_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights


def gather(source: Sequence[str], output: Sequence[str], similarity: Similarity) -> Evidence:
    cosines = np.ascontiguousarray(similarity.matrix.T, np.float32) / SCALE
    # TF-IDF cosines run lower than the embedding's, for which the weights were fitted.
    return Evidence(
        source, output, np.sqrt(cosines) if similarity.tier == Tier.LEXICAL else cosines
    )


def link_evidence(evidence: Evidence, weights: Weights) -> list[Link]:
    chances = Posterior(build_chain(second_reading(evidence, weights), weights)).links
    is_best = chances == chances.max(axis=1, keepdims=True)
    kept = (chances > LIKELY) | (is_best & (chances > LIKELY_AS_THE_BEST))
    kept &= ~_has_nothing_in_common(evidence)
    _link_twins_left_over(evidence.cosines, kept)
    return [(i, j) for j, i in np.argwhere(kept).tolist()]


def _link_twins_left_over(cosines: Any, kept: Any) -> None:
    """However far it has moved, a sentence is not both dropped and added. Repeats pair in order."""
    best = np.maximum(cosines.max(axis=0), cosines.max(axis=1, keepdims=True))
    are_twins, is_free = cosines >= np.maximum(best, SAME_MEANING), ~kept.any(axis=0)
    for j in np.flatnonzero(~kept.any(axis=1)):
        first = np.flatnonzero(are_twins[j] & is_free)[:1]
        kept[j, first], is_free[first] = True, False


def _has_nothing_in_common(evidence: Evidence) -> Any:
    """The right place can carry a short sentence, but not a whole one on another topic."""
    letters = evidence.overlap.shared[1] / evidence.overlap.output_mass
    return (evidence.cosines + 3 * letters < UNRELATED) & (evidence.output_lengths > SHORT)


def second_reading(evidence: Evidence, weights: Weights) -> Reading:
    return Reading(evidence, Posterior(build_chain(Reading(evidence), weights)))


def build_chain(reading: Reading, weights: Weights) -> Chain:
    def potential(features: Features) -> Any:
        return np.exp(sum(weights[name] * values for name, values in features))

    outputs, sources = reading.evidence.cosines.shape
    spans = np.zeros((outputs, MAX_SPAN, sources))
    for size in reading.evidence.sizes:
        spans[:, size - 1, : sources - size + 1] = potential(reading.span_features(size))
    return Chain(
        spans,
        potential(reading.unlinked_features()),
        potential(reading.move_features()),
        far_move=np.exp(weights["far move"]) / sources,
        unlinked_again=np.exp(weights["unlinked again"]),
    )
