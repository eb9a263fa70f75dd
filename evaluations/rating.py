"""Saving a rater's answers, and reading them back as a sheet for each output."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db import transaction

from evaluations.metrics.overall import Overall, overall_score
from evaluations.models import Criterion, Note, Rating, Round, User

AnswerT = TypeVar("AnswerT", Rating, Note)


@dataclass(frozen=True)
class Sheet:
    """One rater's answers about one output."""

    ratings: Sequence[tuple[Criterion, Rating | None]]
    note: Note | None

    @property
    def overall(self) -> Overall:
        return overall_score((scale, each.value if each else None) for scale, each in self.ratings)


@transaction.atomic
def save_answer(model: type[AnswerT], value: Any, revision: int, **key: Any) -> AnswerT:
    """The answer as it now stands: this one, unless a later revision got here first."""
    answer, _ = model.objects.select_for_update().get_or_create(
        **key, defaults={"value": value, "revision": revision}
    )
    if answer.revision < revision:
        answer.value, answer.revision = value, revision
        answer.save(update_fields=["value", "revision", "updated_at"])
    return answer


def sheets_for(rater: User, round_: Round, output_ids: Iterable[int]) -> dict[int, Sheet]:
    output_ids = list(output_ids)
    criteria = list(round_.criteria.in_use())
    theirs = {"rater": rater, "round": round_, "output__in": output_ids}
    ratings = {(r.output_id, r.criterion_id): r for r in Rating.objects.filter(**theirs)}
    notes = {note.output_id: note for note in Note.objects.filter(**theirs)}
    return {
        pk: Sheet([(each, ratings.get((pk, each.pk))) for each in criteria], notes.get(pk))
        for pk in output_ids
    }
