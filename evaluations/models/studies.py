from collections import Counter

from django.db import models
from django.urls import reverse
from django.utils import timezone

from evaluations.models.systems import System
from evaluations.models.users import User


class Study(models.Model):
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="studies")
    is_shared = models.BooleanField(default=False)
    title = models.CharField(max_length=200)
    created_at = models.DateTimeField(default=timezone.now)
    is_paused = models.BooleanField(default=False)
    systems = models.ManyToManyField(System, related_name="studies")
    # Of the texts and systems that `mutse run` was given, so that the same command resumes.
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)

    class Meta:
        ordering = ("-id",)
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    def named_systems(self) -> dict[System, str]:
        """A prompt or model that was edited and added again gets a number after its name."""
        seen: Counter[str] = Counter()
        names = {}
        for system in self.systems.order_by("pk"):
            seen[str(system)] += 1
            names[system] = (
                f"{system} ({seen[str(system)]})" if seen[str(system)] > 1 else str(system)
            )
        return names


class Upload(models.Model):
    """A file between its upload and the confirmation of its preview."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="uploads")
    batch = models.UUIDField(db_index=True)
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="+")
    name = models.CharField(max_length=255)
    created_at = models.DateTimeField(default=timezone.now)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.name
