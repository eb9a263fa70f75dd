"""Krippendorff's α (Content Analysis, 2004), in memory that grows with the ratings alone."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

RESAMPLES = 1_000
SEED = 0
LONGEST_ORDINAL_SCALE = 11


class Level(StrEnum):
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    INTERVAL = "interval"


@dataclass(frozen=True)
class Alpha:
    value: float | None = None
    interval: tuple[float, float] | None = None
    why_undefined: str | None = None


def level_of_scale(points: int) -> Level:
    if points <= 2:
        return Level.NOMINAL
    return Level.ORDINAL if points <= LONGEST_ORDINAL_SCALE else Level.INTERVAL


def level_of_values(values: Any) -> Level:
    """The level of the shortest evenly stepped scale that holds these values."""
    distinct = np.unique(values)
    if len(distinct) <= 2:
        return Level.NOMINAL
    step = min(np.diff(distinct).min(), 1)
    steps = (distinct - distinct[0]) / step
    is_even = np.allclose(steps, np.rint(steps))
    return level_of_scale(round(steps[-1]) + 1) if is_even else Level.INTERVAL


def krippendorff_alpha(texts: Any, units: Any, values: Any, level: Level) -> Alpha:
    """One entry a rating in each array. The interval resamples whole texts."""
    from scipy.sparse import csr_array

    _, unit_of, sizes = np.unique(units, return_inverse=True, return_counts=True)
    pairable = sizes[unit_of] > 1
    if not pairable.any():
        return Alpha(why_undefined="no output has been rated by two raters")
    distinct, value_of = np.unique(values[pairable], return_inverse=True)
    if len(distinct) == 1:
        return Alpha(why_undefined="every rating that can be compared has the same value")
    _, first, unit_of = np.unique(units[pairable], return_index=True, return_inverse=True)
    counts = csr_array((np.ones(len(value_of)), (unit_of, value_of)))
    text_of = np.unique(texts[pairable][first], return_inverse=True)[1]
    alpha = _Coincidences(counts, distinct, level).alpha
    chance, text_count = np.random.default_rng(SEED), text_of.max() + 1
    draws = (
        np.bincount(chance.integers(text_count, size=text_count), minlength=text_count)
        for _ in range(RESAMPLES if text_count > 1 else 0)
    )
    resampled = [each for drawn in draws if (each := alpha(drawn[text_of])) is not None]
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist() if resampled else (0, 0)
    return Alpha(alpha(np.ones(len(first))), (low, high) if resampled else None)


class _Coincidences:
    def __init__(self, counts: Any, distinct: Any, level: Level) -> None:
        self.counts, self.level = counts, level  # by unit and value
        self.centred = distinct - distinct.mean()
        self.sizes = counts.sum(axis=1)
        self.equal_pairs = counts.power(2).sum(axis=1)

    def alpha(self, weights: Any) -> float | None:
        """With each unit counted as often as its weight says."""
        totals = weights @ self.counts
        total = totals.sum()
        if np.count_nonzero(totals) < 2:
            return None
        if self.level == Level.NOMINAL:
            within, between = self.sizes**2 - self.equal_pairs, total**2 - totals @ totals
        else:
            # The ordinal distance is the interval distance between mid-ranks.
            x = self.centred if self.level == Level.INTERVAL else totals.cumsum() - totals / 2
            within = self.sizes * (self.counts @ x**2) - (self.counts @ x) ** 2
            between = total * (totals @ x**2) - (totals @ x) ** 2
        return float(1 - (total - 1) * (weights @ (within / (self.sizes - 1))) / between)
