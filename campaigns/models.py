import secrets
import uuid
from datetime import datetime, timedelta

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from evaluations.models import Criterion, EvaluationSession, Output, Round, Study, User
from evaluations.models.ratings import FIRST_SHOWING
from evaluations.models.users import user_anonymised

LINK_LIFETIME = timedelta(days=30)


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def link_expiry() -> datetime:
    return timezone.now() + LINK_LIFETIME


class Campaign(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    study = models.ForeignKey(Study, models.CASCADE, related_name="campaigns")
    round = models.OneToOneField(Round, models.CASCADE, related_name="campaign")
    title = models.CharField(max_length=200, help_text="Raters see it, so name no model or prompt.")
    guidelines = models.TextField(blank=True, help_text="Raters have them one key away.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    raters_per_text = models.PositiveSmallIntegerField(default=3)
    checks = models.PositiveSmallIntegerField(default=0)
    repeats = models.PositiveSmallIntegerField(default=0)
    shows_aids = models.BooleanField(default=False)
    seed = models.CharField(max_length=32, default=new_secret)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ("-id",)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])


class Rater(models.Model):
    """A user's part in one campaign."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="raters")
    user = models.ForeignKey(User, models.PROTECT, related_name="campaign_parts")
    name = models.CharField(max_length=100)  # for the lead's eyes only
    pseudonym = models.CharField(max_length=10)
    is_blind = models.BooleanField(default=True)
    is_revoked = models.BooleanField(default=False)
    has_left = models.BooleanField(default=False)  # Their texts were handed on, so they take none.
    # A link is this, signed: the database alone does not give it away.
    link_nonce = models.CharField(max_length=32, default=new_secret, unique=True)
    link_expires = models.DateTimeField(default=link_expiry)

    class Meta:
        ordering = ("id",)
        constraints = (
            models.UniqueConstraint(fields=["campaign", "user"], name="one_part_a_user"),
        )

    def __str__(self) -> str:
        return self.name


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def current(self) -> "AssignmentQuerySet":
        return self.filter(is_handed_on=False)

    def counted(self) -> "AssignmentQuerySet":
        return self.current().filter(showing=FIRST_SHOWING)

    def unfinished(self) -> "AssignmentQuerySet":
        return self.current().filter(rated__lt=models.F("to_rate"), skip_reason="")


class Assignment(models.Model):
    """One text, shown to one rater."""

    class Showing(models.IntegerChoices):
        PRACTICE = 0
        FIRST = FIRST_SHOWING
        REPEAT = 2

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # the only id that a rater sees
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments")
    session = models.ForeignKey(EvaluationSession, models.CASCADE, related_name="assignments")
    showing = models.PositiveSmallIntegerField(choices=Showing)
    position = models.PositiveIntegerField()
    output_ids = models.JSONField()  # in the order shown
    to_rate = models.PositiveIntegerField()
    rated = models.PositiveIntegerField(default=0)
    seconds = models.PositiveIntegerField(default=0)
    skip_reason = models.CharField(max_length=500, blank=True)
    # Kept rather than deleted: an offline browser may still hold answers for it.
    is_handed_on = models.BooleanField(default=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        ordering = ("position",)
        indexes = (models.Index(fields=["rater", "position"], name="rater_order"),)
        constraints = (
            models.UniqueConstraint(fields=["rater", "session", "showing"], name="one_assignment"),
        )

    def __str__(self) -> str:
        return f"Text {self.position} of {self.rater}"

    def get_absolute_url(self) -> str:
        return reverse("assignment", args=[self.key])

    @property
    def status(self) -> str:
        if self.rated >= self.to_rate:
            return "done"
        return "skipped" if self.skip_reason else "started" if self.rated else "not started"


class FinalValue(models.Model):
    """The lead's own value for a disputed output. It stands beside the ratings, never for them."""

    output = models.ForeignKey(Output, models.CASCADE, related_name="+")
    criterion = models.ForeignKey(Criterion, models.CASCADE, related_name="final_values")
    value = models.FloatField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["output", "criterion"], name="one_final_value"),
        )

    def __str__(self) -> str:
        return f"{self.criterion}: {self.value}"


@receiver(post_delete, sender=Rater)
def close_link_account(instance: Rater, **kwargs: object) -> None:
    made_for_it = User.objects.filter(pk=instance.user_id, role=User.Role.RATER).exclude(alias="")
    made_for_it.update(is_active=False)


@receiver(user_anonymised)
def forget_names(user: User, **kwargs: object) -> None:
    user.campaign_parts.update(name=models.F("pseudonym"), is_revoked=True)
