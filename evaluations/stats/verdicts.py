"""Rankings in plain sentences."""

import math
from collections.abc import Sequence

from evaluations.stats.intervals import Estimate
from evaluations.stats.ratings import SIGNIFICANT, Pair, Ranking


def best_first(means: dict[str, Estimate], lower_is_better: bool = False) -> dict[str, Estimate]:
    sign = 1 if lower_is_better else -1
    return dict(sorted(means.items(), key=lambda item: sign * (item[1].value or 0)))


def pair_verdict(pair: Pair, lower_is_better: bool = False) -> str:
    if not pair.test.difference.n:
        return f"{pair.a} and {pair.b} share no text"
    if not pair.differs:
        return f"{pair.a} and {pair.b} cannot be told apart"
    return "{} is ahead of {}".format(*_ordered(pair, lower_is_better))


def verdict(ranking: Ranking, lower_is_better: bool = False) -> str:
    """How the one with the best mean stands against each of the others."""
    if not (ranking.pairs and ranking.means):
        return "There is nothing to compare yet."
    leader = next(iter(best_first(ranking.means, lower_is_better)))
    own = [pair for pair in ranking.pairs if leader in {pair.a, pair.b}]
    won = [pair for pair in own if pair.differs and _ordered(pair, lower_is_better)[0] == leader]
    tied = [pair for pair in own if pair.test.difference.n and not pair.differs]
    parts = [pair_verdict(pair, lower_is_better) for pair in own if pair not in [*won, *tied]]
    if tied:
        parts.insert(0, f"{leader} cannot be told apart from {_others(tied, leader, 'or')}")
    if won:
        parts.insert(0, f"{leader} is ahead of {_others(won, leader, 'and')}")
    return "; ".join(parts) + "." + _too_few_texts(ranking.pairs)


def _too_few_texts(pairs: Sequence[Pair]) -> str:
    """On n texts no permutation test gives a p below 2 / 2ⁿ, and Holm's method multiplies it."""
    tested = [pair.test.difference.n for pair in pairs if pair.p_holm is not None]
    needed = int(math.log2(max(len(tested), 1) / SIGNIFICANT)) + 2
    if max(tested, default=0) >= needed:
        return ""
    return f" No gap, however large, can pass the test on fewer than {needed} shared texts."


def _ordered(pair: Pair, lower_is_better: bool) -> tuple[str, str]:
    a_is_higher = (pair.test.difference.value or 0) > 0
    return (pair.a, pair.b) if a_is_higher != lower_is_better else (pair.b, pair.a)


def _others(pairs: Sequence[Pair], leader: str, conjunction: str) -> str:
    *first, last = [pair.b if pair.a == leader else pair.a for pair in pairs]
    return f"{', '.join(first)} {conjunction} {last}" if first else last
