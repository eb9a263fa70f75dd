import math
from functools import cached_property
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from evaluations.models.outputs import Output
from evaluations.models.studies import Study
from evaluations.models.users import User

FIRST_SHOWING = 1  # Only these count. A repeat is the second; practice comes before the first.
MAX_STEPS = 1_000
MAX_BUTTONS = 11
MAX_NOTE_CHARACTERS = 10_000


class RoundManager(models.Manager["Round"]):
    def workbench(self) -> "Round":
        return self.get(is_workbench=True)


class Round(models.Model):
    """What ratings are made under: a set of criteria, with their scales and weights."""

    name = models.CharField(max_length=200)
    is_workbench = models.BooleanField(default=False)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="rounds")
    pseudonyms = models.JSONField(default=dict)  # by user id
    excluded_raters = models.ManyToManyField(User, related_name="+")

    objects: ClassVar[RoundManager] = RoundManager()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["is_workbench"], condition=Q(is_workbench=True), name="one_workbench_round"
            ),
        )

    def __str__(self) -> str:
        return self.name

    def name_of(self, rater: User) -> str:
        return str(self.pseudonyms.get(str(rater.pk), rater.public_name))


class CriterionQuerySet(models.QuerySet["Criterion"]):
    def of_workbench(self) -> "CriterionQuerySet":
        return self.filter(round__is_workbench=True)

    def in_use(self) -> "CriterionQuerySet":
        return self.filter(is_enabled=True)


class Criterion(models.Model):
    SCALE_FIELDS = ("minimum", "maximum", "step", "lower_is_better")

    round = models.ForeignKey(Round, models.CASCADE, related_name="criteria", editable=False)
    name = models.CharField(max_length=60)
    guideline = models.TextField(blank=True, help_text="The question that a rater answers.")
    minimum = models.SmallIntegerField(default=1)
    maximum = models.SmallIntegerField(default=5)
    step = models.FloatField(
        default=1,
        validators=[MinValueValidator(0.01)],
        help_text=f"Up to {MAX_BUTTONS} points are shown as buttons, more as a slider.",
    )
    labels = models.TextField(
        blank=True, help_text="One a line: either for the two ends, or for every point."
    )
    lower_is_better = models.BooleanField(default=False)
    weight = models.FloatField(
        default=1,
        validators=[MinValueValidator(0.1), MaxValueValidator(10)],
        help_text="From 0.1 to 10: its share in the weighted percentage.",
    )
    is_enabled = models.BooleanField(
        "enabled", default=True, help_text="Untick to stop asking for it and keep its ratings."
    )

    objects = CriterionQuerySet.as_manager()

    class Meta:
        ordering = ("id",)
        verbose_name_plural = "criteria"
        constraints = (
            models.UniqueConstraint(fields=["round", "name"], name="criterion_name_once_a_round"),
        )

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.maximum <= self.minimum:
            raise ValidationError("The maximum must be above the minimum.")
        if self.step <= 0 or not self.accepts(self.maximum):
            raise ValidationError("Whole steps must lead from the minimum to the maximum.")
        if self.point_count > MAX_STEPS + 1:
            raise ValidationError(f"A scale can have {MAX_STEPS:,} steps at most.")
        if len(self.label_list) not in {0, 2, self.point_count}:
            raise ValidationError(
                f"Give 2 labels, one for each of {self.point_count} points, or none."
            )
        if (
            Criterion.objects.filter(round=self.round_id, name=self.name)
            .exclude(pk=self.pk)
            .exists()
        ):
            raise ValidationError("There is a criterion of this name already.")

    def accepts(self, value: float) -> bool:
        steps = (value - self.minimum) / self.step
        in_range = self.minimum <= value <= self.maximum
        return in_range and math.isclose(steps, round(steps), abs_tol=1e-6)

    @property
    def point_count(self) -> int:
        return round((self.maximum - self.minimum) / self.step) + 1

    @property
    def is_slider(self) -> bool:
        return self.point_count > MAX_BUTTONS

    @property
    def label_list(self) -> list[str]:
        return [line.strip() for line in self.labels.splitlines() if line.strip()]

    @cached_property
    def description(self) -> str:
        labelled = "; ".join(f"{value:g} = {label}" for value, label in self.points if label)
        direction = " Lower is better." if self.lower_is_better else ""
        scale = labelled or f"{self.minimum} to {self.maximum}"
        return f"{self.guideline} ({scale}){direction}".strip()

    @cached_property
    def points(self) -> list[tuple[float, str]]:
        labels = self.label_list or ["", ""]
        if len(labels) != self.point_count:
            labels = [labels[0], *[""] * (self.point_count - 2), labels[-1]]
        return [(round(self.minimum + i * self.step, 6), label) for i, label in enumerate(labels)]


class Answer(models.Model):
    """Something one rater said of one output. A write counts only if its revision is higher."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="%(class)ss")
    output = models.ForeignKey(Output, models.CASCADE, related_name="%(class)ss")
    rater = models.ForeignKey(User, models.PROTECT, related_name="%(class)ss")
    showing = models.PositiveSmallIntegerField(default=FIRST_SHOWING)
    revision = models.PositiveBigIntegerField()
    updated_at = models.DateTimeField(default=timezone.now)

    value: Any

    class Meta:
        abstract = True


class Rating(Answer):
    criterion = models.ForeignKey(Criterion, models.RESTRICT, related_name="ratings")
    # A cleared rating stays as a row, so that its revision still outranks a late write.
    value = models.FloatField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["round", "output", "rater", "criterion", "showing"], name="one_rating"
            ),
        )

    def __str__(self) -> str:
        return f"{self.criterion}: {self.value}"


class Note(Answer):
    value = models.TextField(blank=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["round", "output", "rater", "showing"], name="one_note"
            ),
        )

    def __str__(self) -> str:
        return self.value
