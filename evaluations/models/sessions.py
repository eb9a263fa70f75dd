from functools import cached_property

from django.db import models
from django.urls import reverse
from django.utils import timezone

from alignment.document import Document
from alignment.languages import LANGUAGES
from alignment.words import find_words, fold
from evaluations.models.catalogue import LEVEL_CHOICES
from evaluations.models.studies import Study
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
    level = models.CharField("target level", max_length=2, blank=True, choices=LEVEL_CHOICES)
    keep_words = models.CharField(max_length=1_000, blank=True)
    is_adaptation = models.BooleanField(default=False)  # begun on the Adapt page

    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="sessions")
    text_id = models.CharField(max_length=200, blank=True)
    position = models.PositiveIntegerField(default=0)

    metrics = models.JSONField()
    text = models.TextField()
    # Split once and stored: links and corrections refer to sentences by their index.
    blocks = models.JSONField()
    references = models.JSONField(default=list)

    class Meta:
        ordering = ("-id",)
        verbose_name = "session"
        indexes = (models.Index(fields=["study", "position"], name="study_order"),)
        constraints = (models.UniqueConstraint(fields=["study", "text_id"], name="one_text_an_id"),)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("session", args=[self.pk])

    @cached_property
    def document(self) -> Document:
        return Document.from_json(self.blocks)

    def keeps(self, word: str) -> bool:
        """Whether it is one of the words to keep, or an inflection of one."""
        return any(
            fold(word).startswith(fold(kept))
            for kept in find_words(self.keep_words)
            if len(kept) > 2
        )
