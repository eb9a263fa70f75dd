"""The statistics of one criterion's ratings. Raters are averaged first; the text is the unit."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np

from evaluations.stats.agreement import Alpha, Level, krippendorff_alpha
from evaluations.stats.intervals import Estimate, matched, mean_of, row_means
from evaluations.stats.paired import RESAMPLES, Comparison, compare_all, holm

SIGNIFICANT = 0.05
MAX_RESAMPLES = 100_000
PAIRS_AT_ONCE = 500


# A system's group, and its partner within that group.
Grouping = Callable[[str], tuple[str, str]]


def by_system(name: str) -> tuple[str, str]:
    return name, name


class Given(NamedTuple):
    text: str
    system: str
    rater: str
    value: float


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    test: Comparison
    p_holm: float | None

    @property
    def differs(self) -> bool:
        return self.p_holm is not None and self.p_holm < SIGNIFICANT


@dataclass(frozen=True)
class Ranking:
    means: dict[str, Estimate]
    pairs: list[Pair]


class Ratings:
    def __init__(self, given: Sequence[Given]) -> None:
        self.given = given
        self.texts, self.text_of = _coded(each.text for each in given)
        self.systems, self.system_of = _coded(each.system for each in given)
        self.raters, self.rater_of = _coded(each.rater for each in given)
        self.values = np.array([each.value for each in given], float)
        self.unit_of = self.text_of * len(self.systems) + self.system_of

    def alpha(self, level: Level) -> Alpha:
        return krippendorff_alpha(self.text_of, self.unit_of, self.values, level)

    def standardised(self) -> Self:
        """Each rater's values as z-scores, which evens out strict and lenient raters."""
        deviations = self.values - _means(self.rater_of, self.values)[self.rater_of]
        spreads = np.sqrt(_means(self.rater_of, deviations**2))[self.rater_of]
        scores = np.divide(deviations, spreads, out=np.zeros(len(spreads)), where=spreads > 1e-12)
        return type(self)(
            [each._replace(value=z) for each, z in zip(self.given, scores, strict=True)]
        )

    @cached_property
    def by_output(self) -> Any:
        """Mean ratings by text and system, NaN where there is none."""
        shape = len(self.texts), len(self.systems)
        return _means(self.unit_of, self.values, shape[0] * shape[1]).reshape(shape)

    def means(self, group_of: Grouping = by_system) -> dict[str, Estimate]:
        means = {name: mean_of(values) for name, values in self._by_text(group_of).items()}
        return {name: mean for name, mean in means.items() if mean.n}

    def _by_text(self, group_of: Grouping) -> dict[str, Any]:
        groups, partners = zip(*map(group_of, self.systems), strict=True)
        cells = matched(self.by_output, partners)
        return {
            name: row_means(cells[:, np.array(groups) == name]) for name in dict.fromkeys(groups)
        }

    def ranking(self, group_of: Grouping = by_system) -> Ranking:
        by_text = self._by_text(group_of)
        pairs = list(combinations(by_text, 2))
        # Enough resamples for the smallest p to outlast Holm's correction.
        resamples = min(max(RESAMPLES, 100 * len(pairs)), MAX_RESAMPLES)
        tests = [
            test
            for start in range(0, len(pairs), PAIRS_AT_ONCE)
            for test in compare_all(
                np.stack(
                    [by_text[a] - by_text[b] for a, b in pairs[start : start + PAIRS_AT_ONCE]], 1
                ),
                resamples,
            )
        ]
        corrected = holm([test.p for test in tests])
        return Ranking(
            self.means(group_of),
            [Pair(a, b, test, p) for (a, b), test, p in zip(pairs, tests, corrected, strict=True)],
        )

    def with_the_rest(self) -> dict[str, Estimate]:
        """How each rater's values rank-correlate with the others' mean on the same outputs."""
        others = np.bincount(self.unit_of)[self.unit_of] - 1
        sums = np.bincount(self.unit_of, self.values)[self.unit_of] - self.values
        rest = sums / np.where(others, others, np.nan)
        masks = {rater: self.rater_of == code for code, rater in enumerate(self.raters)}
        return {rater: spearman(self.values[own], rest[own]) for rater, own in masks.items()}


def spearman(a: Any, b: Any) -> Estimate:
    from scipy.stats import spearmanr

    known = ~np.isnan(a + b)
    a, b = a[known], b[known]
    varies = len(a) > 2 and np.ptp(a) > 0 and np.ptp(b) > 0
    return Estimate(len(a), float(spearmanr(a, b).statistic) if varies else None)


def summary(ratings: Ratings, level: Level) -> dict[str, Any]:
    """What `mutse report --json` prints for a criterion."""
    alpha, ranking = ratings.alpha(level), ratings.ranking()
    return {
        "level": level,
        "alpha": alpha.value,
        "alpha_ci": alpha.interval,
        "alpha_undefined": alpha.why_undefined,
        "ratings": len(ratings.given),
        "raters": len(ratings.raters),
        "systems": [
            {"name": name, "n": mean.n, "mean": mean.value, "ci": mean.interval}
            for name, mean in ranking.means.items()
        ],
        "comparisons": [
            {
                "a": pair.a,
                "b": pair.b,
                "n": pair.test.difference.n,
                "difference": pair.test.difference.value,
                "ci": pair.test.difference.interval,
                "effect_size": pair.test.effect,
                "p": pair.test.p,
                "p_holm": pair.p_holm,
            }
            for pair in ranking.pairs
        ],
    }


def _coded(labels: Iterable[str]) -> tuple[list[str], Any]:
    """In sorted order, so that the order of a file's rows cannot change a seeded result."""
    labels = list(labels)
    names = sorted(set(labels))
    codes = {name: code for code, name in enumerate(names)}
    return names, np.array([codes[label] for label in labels], np.int64)


def _means(codes: Any, values: Any, size: int = 0) -> Any:
    counts = np.bincount(codes, minlength=size)
    return np.bincount(codes, values, size) / np.where(counts, counts, np.nan)
