"""A campaign's ratings, sorted into what counts and what only checks the raters."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import numpy as np

from campaigns.models import Assignment, Campaign, FinalValue, Rater
from evaluations.figures import Figure
from evaluations.metrics.overall import overall_score
from evaluations.models import Criterion, Output
from evaluations.stats.agreement import Alpha, Level, level_of_scale
from evaluations.stats.intervals import Estimate
from evaluations.stats.ratings import Given, Grouping, Ratings, spearman
from evaluations.studies.results import Results

OVERALL = "Overall %"
DISPUTES = 15
COMMENTS = 30
# A real output may be as poor as its scrambled copy, so a score this low passes a check anyway.
POOR_PERCENT = 25

Showing = Assignment.Showing


class Rated(NamedTuple):
    """An output, as the report names it."""

    text_id: str
    system: str
    session_id: int
    copy_of: int | None  # For an attention check: the real output.


class SheetKey(NamedTuple):
    output: int
    rater: Rater
    showing: int


@dataclass(frozen=True)
class Measure:
    """A criterion, or the weighted percentage over all of them."""

    name: str
    level: Level
    lower_is_better: bool
    ratings: Ratings

    @cached_property
    def alpha(self) -> Alpha:
        return self.ratings.alpha(self.level)


@dataclass(frozen=True)
class Dispute:
    output_id: int
    rated: Rated
    criterion: Criterion
    values: dict[str, float]
    final: float | None


class Report:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.criteria = list(campaign.round.criteria.all())
        self.raters = list(campaign.raters.all())
        excluded = set(campaign.round.excluded_raters.values_list("pk", flat=True))
        self.excluded = [rater for rater in self.raters if rater.user_id in excluded]
        self.systems = {name: system for system, name in campaign.study.named_systems().items()}
        self.sheets: defaultdict[SheetKey, dict[int, float]] = defaultdict(dict)
        by_user = {rater.user_id: rater for rater in self.raters}
        rows = campaign.round.ratings.filter(value__isnull=False).order_by("output", "rater")
        for output, user, showing, scale, value in rows.values_list(
            "output", "rater", "showing", "criterion", "value"
        ):
            self.sheets[SheetKey(output, by_user[user], showing)][scale] = value or 0
        names = {system.pk: name for name, system in self.systems.items()}
        outputs = Output.objects.filter(session__study=campaign.study)
        self.outputs = {
            pk: Rated(text_id, names.get(system, ""), session, parent)
            for pk, text_id, system, session, parent in outputs.values_list(
                "pk", "session__text_id", "system", "session", "parent"
            )
        }

    @cached_property
    def first_showings(self) -> dict[SheetKey, dict[int, float]]:
        """Of real outputs, by everyone."""
        return {
            key: values
            for key, values in self.sheets.items()
            if key.showing == Showing.FIRST and not self.outputs[key.output].copy_of
        }

    @cached_property
    def counted(self) -> dict[SheetKey, dict[int, float]]:
        return {
            key: values
            for key, values in self.first_showings.items()
            if key.rater not in self.excluded
        }

    @cached_property
    def measures(self) -> list[Measure]:
        measures = [
            Measure(
                each.name,
                level_of_scale(each.point_count),
                each.lower_is_better,
                self._ratings(self.counted, each),
            )
            for each in self.criteria
        ]
        if len(measures) > 1:
            measures.insert(0, Measure(OVERALL, Level.INTERVAL, False, self._ratings(self.counted)))
        return [measure for measure in measures if measure.ratings.given]

    @cached_property
    def final_values(self) -> dict[tuple[int, int], float]:
        rows = FinalValue.objects.filter(criterion__round=self.campaign.round)
        return {(row.output_id, row.criterion_id): row.value for row in rows}

    @cached_property
    def comments(self) -> dict[SheetKey, str]:
        """The latest first."""
        by_user = {rater.user_id: rater for rater in self.raters}
        return {
            SheetKey(note.output_id, by_user[note.rater_id], note.showing): note.value
            for note in self.campaign.round.notes.exclude(value="").order_by("-updated_at")
        }

    def latest_comments(self) -> list[tuple[SheetKey, Rated, str]]:
        latest = islice(self.comments.items(), COMMENTS)
        return [(key, self.outputs[key.output], comment) for key, comment in latest]

    def percent(self, values: dict[int, float]) -> float | None:
        overall = overall_score((each, values.get(each.pk)) for each in self.criteria)
        return overall.percent if overall.is_complete else None

    def grouping(self, by: str) -> Grouping:
        return lambda name: (
            self.systems[name].group(by) or name,
            self.systems[name].partner(by) or name,
        )

    def rater_rows(self) -> Iterator[dict[str, object]]:
        """Excluded raters are here too, so that the decision can be judged again."""
        agreement = [
            self._ratings(self.first_showings, each).with_the_rest() for each in self.criteria
        ]
        percents = {key: self.percent(values) for key, values in self.sheets.items()}
        checks, gaps = defaultdict(list), defaultdict(list)
        for key, percent in percents.items():
            real = self.outputs[key.output].copy_of
            other = percents.get(SheetKey(real or key.output, key.rater, Showing.FIRST))
            if percent is not None and other is not None and real:
                checks[key.rater].append(percent < other or percent <= POOR_PERCENT)
            elif percent is not None and other is not None and key.showing == Showing.REPEAT:
                gaps[key.rater].append(abs(percent - other))
        for rater in self.raters:
            yield {
                "rater": rater,
                "is_excluded": rater in self.excluded,
                "agreement": [each.get(rater.pseudonym, Estimate(0)) for each in agreement],
                "checks_passed": sum(checks[rater]),
                "checks": len(checks[rater]),
                "repeat_gap": fmean(gaps[rater]) if gaps[rater] else None,
            }

    def disputes(self) -> list[Dispute]:
        """The ratings that lie furthest apart, as a share of their scale."""
        given: defaultdict[tuple[int, int], dict[str, float]] = defaultdict(dict)
        for key, values in self.counted.items():
            for scale, value in values.items():
                given[key.output, scale][key.rater.pseudonym] = value
        criteria = {each.pk: each for each in self.criteria}

        def spread(key: tuple[int, int]) -> float:
            scale, values = criteria[key[1]], given[key].values()
            return (max(values) - min(values)) / (scale.maximum - scale.minimum)

        settled = [key for key in self.final_values if key in given]
        disputed = [key for key in given if spread(key) and key not in self.final_values]
        return [
            Dispute(
                key[0],
                self.outputs[key[0]],
                criteria[key[1]],
                given[key],
                self.final_values.get(key),
            )
            for key in [*sorted(disputed, key=spread, reverse=True)[:DISPUTES], *settled]
        ]

    def correlations(self) -> list[tuple[Figure, list[Estimate]]]:
        """Of each automatic figure with each measure's mean rating, over outputs."""
        results = Results(self.campaign.study)
        rated = [self.outputs.get(pk) for pk in results.output_ids.ravel().tolist()]
        means = []
        for measure in self.measures:
            ratings = measure.ratings
            units = [(text, system) for text in ratings.texts for system in ratings.systems]
            by_unit = dict(zip(units, ratings.by_output.ravel().tolist(), strict=True))
            means.append(
                np.array([by_unit.get(each[:2]) if each else None for each in rated], float)
            )
        return [
            (figure, [spearman(results.values[figure.key].ravel(), mean) for mean in means])
            for figure in results.figures
            if figure.key not in {"rating", "seconds", "tokens", "cost"}
        ]

    def _ratings(
        self, sheets: dict[SheetKey, dict[int, float]], criterion: Criterion | None = None
    ) -> Ratings:
        found = (
            (
                self.outputs[key.output],
                key.rater,
                values.get(criterion.pk) if criterion else self.percent(values),
            )
            for key, values in sheets.items()
        )
        return Ratings(
            [
                Given(each.text_id, each.system, rater.pseudonym, v)
                for each, rater, v in found
                if v is not None
            ]
        )
