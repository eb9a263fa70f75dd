"""Who may see and change what in campaigns. What is not theirs is a 404."""

import uuid

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from campaigns.models import Assignment, Campaign, Rater
from evaluations import access
from evaluations.models import User


def visible_campaigns(user: User) -> QuerySet[Campaign]:
    return Campaign.objects.filter(study__in=access.visible_studies(user)).select_related(
        "study", "round"
    )


def campaign_to_read(user: User, pk: int) -> Campaign:
    return get_object_or_404(visible_campaigns(user), pk=pk)


def campaign_to_lead(user: User, pk: int) -> Campaign:
    campaign = campaign_to_read(user, pk)
    access.study_to_change(user, campaign.study_id)
    return campaign


def own_assignment(user: User, key: uuid.UUID) -> Assignment:
    assignment = assignment_to_answer(user, key)
    if assignment.rater.is_revoked:
        raise Http404
    return assignment


def assignment_to_answer(user: User, key: uuid.UUID) -> Assignment:
    """A revoked rater's too, to be refused later: on a 404 their browser would drop its answers."""
    own = Assignment.objects.filter(rater__user=user)
    return get_object_or_404(own.select_related("rater__campaign"), key=key)


def note_if_sighted(user: User, rater: Rater) -> None:
    """Someone who can open the study may know which system wrote what."""
    if (
        rater.is_blind
        and user.is_staff
        and visible_campaigns(user).filter(pk=rater.campaign_id).exists()
    ):
        Rater.objects.filter(pk=rater.pk).update(is_blind=False)
