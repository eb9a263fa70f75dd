"""Saving a rater's answers, and reading them back as a sheet for each output."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count
from django.utils import timezone

from evaluations import activity
from evaluations.metrics.overall import Overall, overall_score
from evaluations.models import Criterion, Note, Rating, Round
from evaluations.models.outputs import OutputQuerySet
from evaluations.models.ratings import FIRST_SHOWING, Answer


class Saved(NamedTuple):
    value: Any
    revision: int


@dataclass(frozen=True)
class Sheet:
    """One rater's answers about one output."""

    ratings: Sequence[tuple[Criterion, Saved | None]]
    note: Saved | None

    @property
    def overall(self) -> Overall:
        return overall_score((scale, each.value if each else None) for scale, each in self.ratings)


def save_answer(model: type[Answer], value: Any, revision: int, **key: int) -> Saved:
    """The answer as it now stands: this one, unless a later revision got here first.

    In SQL, because the ORM has no conditional upsert, and one statement needs no lock.
    """
    activity.note_rating()
    table, now = model._meta.db_table, connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (value, revision, updated_at, {', '.join(key)})"
            f" VALUES (%s, %s, %s{', %s' * len(key)}) ON CONFLICT ({', '.join(key)}) DO UPDATE SET"
            " (value, revision, updated_at) ="
            " (excluded.value, excluded.revision, excluded.updated_at)"
            f" WHERE {table}.revision < excluded.revision",
            [value, revision, now, *key.values()],
        )
        if cursor.rowcount:
            return Saved(value, revision)
    stored = model._default_manager.get(**key)
    return Saved(stored.value, stored.revision)


def sheets_for(
    rater_id: int, round_id: int, output_ids: Iterable[int], showing: int = FIRST_SHOWING
) -> dict[int, Sheet]:
    output_ids = list(output_ids)
    criteria = list(Criterion.objects.filter(round=round_id).in_use())
    theirs = {"rater": rater_id, "round": round_id, "output__in": output_ids, "showing": showing}
    rated = Rating.objects.filter(**theirs).values_list("output", "criterion", *Saved._fields)
    noted = Note.objects.filter(**theirs).values_list("output", *Saved._fields)
    ratings = {(output, criterion): Saved(*answer) for output, criterion, *answer in rated}
    notes = {output: Saved(*answer) for output, *answer in noted}
    return {
        pk: Sheet([(each, ratings.get((pk, each.pk))) for each in criteria], notes.get(pk))
        for pk in output_ids
    }


def mean_ratings(outputs: OutputQuerySet) -> dict[int, float]:
    """By output: the mean weighted percentage of the raters who rated it fully, in any round."""
    criteria = defaultdict(list)
    for criterion in Criterion.objects.in_use():
        criteria[criterion.round_id].append(criterion)
    excluded = set(Round.objects.values_list("pk", "excluded_raters"))
    sheets: defaultdict[tuple[int, int, int], dict[int, float | None]] = defaultdict(dict)
    ratings = Rating.objects.filter(output__in=outputs, showing=FIRST_SHOWING)
    for output, round_id, rater, scale, value in ratings.values_list(
        "output", "round", "rater", "criterion", "value"
    ):
        sheets[output, round_id, rater][scale] = value
    percents = defaultdict(list)
    for (output, round_id, rater), values in sheets.items():
        overall = overall_score((each, values.get(each.pk)) for each in criteria[round_id])
        if overall.is_complete and (round_id, rater) not in excluded:
            percents[output].append(overall.percent or 0)
    return {output: fmean(found) for output, found in percents.items()}


def count_ratings(outputs: OutputQuerySet) -> dict[str, int]:
    ratings = Rating.objects.filter(output__in=outputs, value__isnull=False)
    return ratings.aggregate(ratings=Count("pk"), raters=Count("rater", distinct=True))
