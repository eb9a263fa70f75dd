"""Saving a rater's click: the most frequent request, so it spends little on the ORM."""

import uuid
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db import connection, transaction

from campaigns import access
from campaigns.models import Campaign
from evaluations.models import Criterion, User
from evaluations.models.ratings import Answer
from evaluations.rating import Saved, save_answer

# A paused campaign still takes answers: they may have been given before the pause, offline.
_ENTER = """
    UPDATE campaigns_assignment SET seconds = CASE WHEN seconds < %s THEN %s ELSE seconds END
    WHERE id = %s AND EXISTS (
        SELECT 1 FROM campaigns_rater rater
        JOIN campaigns_campaign campaign ON campaign.id = campaign_id
        WHERE rater.id = rater_id AND NOT rater.is_revoked AND campaign.state <> %s
    )"""
_RECOUNT = """
    UPDATE campaigns_assignment SET rated = (
        SELECT COUNT(value) FROM evaluations_rating
        WHERE round_id = %s AND rater_id = %s AND showing = %s AND output_id IN ({outputs})
    ) WHERE id = %s"""


@dataclass(frozen=True)
class Seat:
    """What never changes about an assignment, and so can be remembered between requests."""

    assignment_id: int
    output_ids: list[int]
    scales: list[Criterion]
    answer_key: dict[str, int]


@lru_cache(maxsize=2_000)
def seat_of(user: User, key: uuid.UUID) -> Seat:
    assignment = access.assignment_to_answer(user, key)
    round_id = assignment.rater.campaign.round_id
    answer_key = {"round_id": round_id, "rater_id": user.pk, "showing": assignment.showing}
    scales = list(Criterion.objects.filter(round=round_id))
    return Seat(assignment.pk, assignment.output_ids, scales, answer_key)


@transaction.atomic
def record(seat: Seat, seconds: int, model: type[Answer], **answer: Any) -> Saved | None:
    """None if the campaign is closed or the rater's access revoked."""
    with connection.cursor() as cursor:
        # First, because it locks the row: two devices then count in turn.
        cursor.execute(_ENTER, [seconds, seconds, seat.assignment_id, Campaign.State.CLOSED.value])
        if not cursor.rowcount:
            return None
        saved = save_answer(model, **answer, **seat.answer_key)
        recount = _RECOUNT.format(outputs=", ".join(["%s"] * len(seat.output_ids)))
        cursor.execute(recount, [*seat.answer_key.values(), *seat.output_ids, seat.assignment_id])
    return saved
