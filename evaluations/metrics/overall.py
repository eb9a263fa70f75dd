"""One rater's weighted percentage for one output."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol


class Scale(Protocol):
    minimum: int
    maximum: int
    weight: float
    lower_is_better: bool


@dataclass(frozen=True)
class Overall:
    percent: float | None
    rated: int
    criteria: int

    @property
    def is_complete(self) -> bool:
        return 0 < self.rated == self.criteria

    def __str__(self) -> str:
        if self.percent is None:
            return "Not rated"
        partly = "" if self.is_complete else f" ({self.rated} of {self.criteria})"
        return f"{self.percent:.0f}%{partly}"


def overall_score(answers: Iterable[tuple[Scale, float | None]]) -> Overall:
    """Unrated criteria are left out of both sums: they never count as zero."""
    answers = list(answers)
    rated = [(scale, value) for scale, value in answers if value is not None]
    earned = sum(scale.weight * _fraction(scale, value) for scale, value in rated)
    possible = sum(scale.weight for scale, _ in rated)
    return Overall(100 * earned / possible if rated else None, len(rated), len(answers))


def _fraction(scale: Scale, value: float) -> float:
    fraction = (value - scale.minimum) / (scale.maximum - scale.minimum)
    return 1 - fraction if scale.lower_is_better else fraction
