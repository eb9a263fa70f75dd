"""95% intervals, with the text as the unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

JACKKNIFE_GROUPS = 50


@dataclass(frozen=True)
class Estimate:
    n: int
    value: float | None = None
    margin: float | None = None

    @property
    def interval(self) -> tuple[float, float] | None:
        if self.value is None or self.margin is None:
            return None
        return self.value - self.margin, self.value + self.margin


def mean_of(values: Any) -> Estimate:
    """With Student's t interval. NaN stands for a text with no value."""
    known = values[~np.isnan(values)]
    if len(known) < 2:
        return Estimate(len(known), float(known[0]) if len(known) else None)
    error = known.std(ddof=1) / np.sqrt(len(known))
    return Estimate(len(known), float(known.mean()), _margin(error, len(known)))


def pooled(counts: Any, statistic: Callable[[Any], float]) -> Estimate:
    """A statistic of counts summed over texts (rows), with a delete-a-group jackknife interval."""
    total, groups = counts.sum(axis=0), min(len(counts), JACKKNIFE_GROUPS)
    if groups < 2:
        return Estimate(groups, statistic(total) if groups else None)
    without = [statistic(total - counts[start::groups].sum(axis=0)) for start in range(groups)]
    error = np.sqrt((groups - 1) * np.var(without))
    return Estimate(len(counts), statistic(total), _margin(error, groups))


def row_means(matrix: Any) -> Any:
    """NaN where a row has no value, and no warning about it."""
    known = (~np.isnan(matrix)).sum(axis=1)
    return np.nansum(matrix, axis=1) / np.where(known, known, np.nan)


def matched(matrix: Any, partners: Sequence[str]) -> Any:
    """Blanks a text in all columns of one partner, such as a model, where any of them lacks it.

    Otherwise a prompt that fails with the weakest model would look better for failing.
    """
    names, kept = np.array(partners), matrix.copy()
    for partner in {each for each in partners if partners.count(each) > 1}:
        own = names == partner
        kept[np.ix_(np.isnan(matrix[:, own]).any(axis=1), own)] = np.nan
    return kept


def _margin(error: float, size: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(size - 1, 0.975) * error)
