from functools import cached_property
from typing import Any

import numpy as np
from django.db import models
from django.db.models import F, Q

from alignment.document import Document
from alignment.similarity import Similarity, Tier
from evaluations.models.catalogue import Provider
from evaluations.models.sessions import EvaluationSession
from evaluations.models.studies import Study
from evaluations.models.systems import System

MATRIX_TYPE = "<i2"


class OutputQuerySet(models.QuerySet["Output"]):
    def results(self) -> "OutputQuerySet":
        return self.filter(origin__in=Output.RESULT_ORIGINS)

    def of_study(self, study: Study) -> "OutputQuerySet":
        return self.results().filter(session__study=study)

    def shown(self) -> "OutputQuerySet":
        return self.exclude(origin__in=Output.HIDDEN_ORIGINS)

    def unfinished(self) -> "OutputQuerySet":
        return self.filter(state__in=Output.UNFINISHED)

    def retryable(self) -> "OutputQuerySet":
        return self.filter(state__in=Output.RETRYABLE).exclude(origin=Output.Origin.IMPORTED)

    def change(self, **fields: Any) -> int:
        """An update that open pages will pick up."""
        return self.update(version=F("version") + 1, **fields)


class Output(models.Model):
    class State(models.TextChoices):
        PENDING = "pending", "Waiting"
        RUNNING = "running", "Running"
        DONE = "done", "Done"
        CUT_OFF = "cut off", "Cut off"
        FAILED = "failed", "Failed"
        CANCELLED = "cancelled", "Cancelled"

    class Origin(models.TextChoices):
        GENERATED = "generated"
        IMPORTED = "imported"
        REFINED = "refined"
        EDITED = "edited"
        CHECK = "attention check"
        GLOSSARY = "glossary"
        QUESTIONS = "questions"

    # What a system gave by itself. Only these count as its results.
    RESULT_ORIGINS = (Origin.GENERATED, Origin.IMPORTED)
    # Never columns: checks exist for raters alone, and the other two for a handout.
    HIDDEN_ORIGINS = (Origin.CHECK, Origin.GLOSSARY, Origin.QUESTIONS)
    UNFINISHED = (State.PENDING, State.RUNNING)
    RETRYABLE = (State.CUT_OFF, State.FAILED, State.CANCELLED)

    session = models.ForeignKey(EvaluationSession, models.CASCADE, related_name="outputs")
    system = models.ForeignKey(System, models.PROTECT, related_name="outputs")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    origin = models.CharField(max_length=20, choices=Origin, default=Origin.GENERATED)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    version = models.PositiveIntegerField(default=0)
    needs_analysis = models.BooleanField(default=False)

    # The system's provider once more, so that each provider's queue is one range of an index.
    provider = models.ForeignKey(Provider, models.SET_NULL, null=True, related_name="outputs")
    # The place in queues: 0 for a single text, so that no study keeps a person waiting. A study's
    # outputs rank by their text's position, so that studies advance side by side.
    rank = models.PositiveIntegerField(default=0)
    is_held = models.BooleanField(default=False)
    times_requeued = models.PositiveSmallIntegerField(default=0)
    claim = models.UUIDField(null=True)
    lease_ends = models.DateTimeField(null=True)

    error = models.TextField(blank=True)
    finish_reason = models.CharField(max_length=200, blank=True)
    base_url = models.CharField(max_length=500, blank=True)
    served_model = models.CharField(max_length=200, blank=True)
    prompt_tokens = models.PositiveIntegerField(null=True)
    completion_tokens = models.PositiveIntegerField(null=True)
    cost = models.FloatField(null=True)
    seconds = models.FloatField(null=True)
    finished_at = models.DateTimeField(null=True)

    text = models.TextField(blank=True)
    blocks = models.JSONField(default=list)
    reasoning = models.TextField(blank=True)
    raw_reply = models.TextField(blank=True)
    message = models.TextField(blank=True)  # sent in place of the system's prompt
    earlier_drafts = models.JSONField(default=list)  # under "refine until on target"

    objects = OutputQuerySet.as_manager()

    class Meta:
        ordering = ("id",)
        indexes = (
            models.Index(
                fields=["state", "provider", "is_held", "rank", "id"], name="output_queue"
            ),
            models.Index(
                fields=["rank", "id"], condition=Q(needs_analysis=True), name="output_unanalysed"
            ),
        )
        constraints = (
            models.UniqueConstraint(
                fields=["session", "system"], condition=Q(parent=None), name="one_output_a_system"
            ),
        )

    def __str__(self) -> str:
        return str(self.system)

    @cached_property
    def document(self) -> Document:
        return Document.from_json(self.blocks)

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def is_unfinished(self) -> bool:
        return self.state in self.UNFINISHED

    @property
    def is_retryable(self) -> bool:
        return self.state in self.RETRYABLE


class Analysis(models.Model):
    """What is computed from an output. It can be made again; the output cannot."""

    output = models.OneToOneField(Output, models.CASCADE, primary_key=True)
    tier = models.CharField(max_length=10, choices=[(tier.value, tier.value) for tier in Tier])
    embedding_model = models.CharField(max_length=300, blank=True)
    metrics = models.JSONField()
    tallies = models.JSONField(default=dict)  # counts for the reference scores
    links = models.JSONField()  # by the auto method
    flags = models.JSONField()
    obstacles = models.JSONField()
    output_sentences = models.PositiveIntegerField()
    matrix = models.BinaryField()

    class Meta:
        indexes = (
            models.Index(
                fields=["output"], condition=Q(embedding_model=""), name="fallback_analyses"
            ),
        )

    def __str__(self) -> str:
        return f"Analysis of output {self.pk}"

    @cached_property
    def similarity(self) -> Similarity:
        cells = np.frombuffer(self.matrix, dtype=MATRIX_TYPE)
        shape = (len(cells) // max(self.output_sentences, 1), self.output_sentences)
        return Similarity(Tier(self.tier), cells.reshape(shape))
