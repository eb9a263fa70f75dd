from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from alignment.document import Document
from alignment.languages import LANGUAGES
from evaluations.models.users import User

LANGUAGE_CHOICES = sorted(LANGUAGES.items(), key=lambda pair: pair[1])


def language_choices() -> list[tuple[str, str]]:
    """A callable, so that a new language needs no migration."""
    return LANGUAGE_CHOICES


class EvaluationSession(models.Model):
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="sessions")
    is_shared = models.BooleanField(default=False)
    title = models.CharField(max_length=200)
    language = models.CharField(max_length=8, choices=language_choices)
    created_at = models.DateTimeField(default=timezone.now)
    metrics = models.JSONField()
    text = models.TextField()
    # Split once and stored: links and corrections refer to sentences by their index.
    blocks = models.JSONField()

    class Meta:
        ordering = ("-id",)
        verbose_name = "session"

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @cached_property
    def document(self) -> Document:
        return Document.from_json(self.blocks)
