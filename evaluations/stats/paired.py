"""Two systems compared on the texts that both have."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from evaluations.stats.intervals import Estimate, mean_of

RESAMPLES = 9_999
MAX_SIGNS = 3_000_000  # in memory at once
EXACT_UP_TO = 13  # texts: every one of their sign patterns is tried
SEED = 0


@dataclass(frozen=True)
class Comparison:
    difference: Estimate  # a − b
    p: float | None  # two-sided paired permutation test
    effect: float | None  # Cohen's d_z


def compare(a: Any, b: Any, resamples: int = RESAMPLES) -> Comparison:
    return compare_all((a - b)[:, None], resamples)[0]


def compare_all(differences: Any, resamples: int = RESAMPLES) -> list[Comparison]:
    """For each column of differences by text, NaN where a text is not shared."""
    filled = np.nan_to_num(differences)
    observed = np.abs(filled.sum(axis=0)) - 1e-9 * np.abs(filled).sum(axis=0)
    extreme = np.zeros(filled.shape[1])
    chance = np.random.default_rng(SEED)
    at_once = max(MAX_SIGNS // max(*filled.shape, 1), 1)
    for start in range(0, resamples, at_once):
        signs = (
            chance.integers(0, 2, (min(at_once, resamples - start), len(filled)), np.int8) * 2.0 - 1
        )
        extreme += (np.abs(signs @ filled) >= observed).sum(axis=0)
    comparisons = []
    for column, count, least in zip(differences.T, extreme, observed, strict=True):
        known = column[~np.isnan(column)]
        p = (count + 1) / (resamples + 1)
        if len(known) <= EXACT_UP_TO:
            p = np.mean(np.abs(_every_sign(len(known)) @ known) >= least)
        spread = known.std(ddof=1) if len(known) > 1 else 0
        effect = float(known.mean() / spread) if spread > 1e-12 else None
        comparisons.append(Comparison(mean_of(column), float(p) if len(known) else None, effect))
    return comparisons


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down correction (1979), over the tests that could be made."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, index) in enumerate(ranked):
        adjusted[index] = floor = min(max(floor, (len(ranked) - rank) * p), 1.0)
    return adjusted


@lru_cache(maxsize=EXACT_UP_TO + 1)
def _every_sign(size: int) -> Any:
    return ((np.arange(2**size)[:, None] >> np.arange(size)) & 1) * 2.0 - 1
