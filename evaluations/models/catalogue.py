"""Providers, models and prompts: what can be picked for a run."""

import os
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from evaluations.keys import read_key
from evaluations.metrics.level.scale import CEFR_LEVELS
from evaluations.providers.http import Endpoint

LEVEL_CHOICES = [(name, name) for name in CEFR_LEVELS]
OWN_REQUEST_FIELDS = {"model", "messages", "stream", "stream_options", "n"}


def validate_base_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        is_valid = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise ValidationError("Give an address that starts with http:// or https://.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise ValidationError(
            "Leave out passwords and anything after ? or #; a key has its own field."
        )


def validate_headers(headers: object) -> None:
    if not isinstance(headers, dict) or not all(isinstance(v, str) for v in headers.values()):
        raise ValidationError('Write a JSON object of texts, such as {"name": "value"}.')
    if any(word in name.lower() for name in headers for word in ["auth", "key", "token", "secret"]):
        raise ValidationError("Headers are stored in the database. Put a key in the API key field.")


def validate_request_fields(fields: object) -> None:
    if not isinstance(fields, dict):
        raise ValidationError('Write a JSON object, such as {"reasoning_effort": "low"}.')
    if taken := fields.keys() & OWN_REQUEST_FIELDS:
        raise ValidationError(f"MuTSE sets “{min(taken)}” itself.")


class Provider(models.Model):
    class CapField(models.TextChoices):
        MAX_TOKENS = "max_tokens", "max_tokens"
        MAX_COMPLETION_TOKENS = "max_completion_tokens", "max_completion_tokens"

    name = models.CharField(max_length=100, unique=True)
    # Made by `mutse run --base-url`, and called by that command alone.
    is_for_command = models.BooleanField(default=False, editable=False)
    is_builtin = models.BooleanField("built in", default=False, editable=False)
    is_enabled = models.BooleanField("enabled", default=True)
    base_url = models.CharField(
        "base URL",
        max_length=500,
        validators=[validate_base_url],
        help_text="The part before /chat/completions. Changing it forgets the key.",
    )
    needs_key = models.BooleanField(
        default=False, help_text="Its models are offered only once it has a key."
    )
    key_variable = models.CharField(
        max_length=100,
        blank=True,
        validators=[RegexValidator(r"^[A-Z0-9_]+_API_KEY\Z", "Give a name that ends in _API_KEY.")],
        help_text="The name of an environment variable that holds the key, not the key itself.",
    )
    concurrency = models.PositiveSmallIntegerField(
        default=20,
        validators=[MinValueValidator(1), MaxValueValidator(256)],
        help_text="Calls at once, across all users. Lower it if you see rate-limit errors.",
    )
    silence_seconds = models.PositiveIntegerField(
        "silence limit",
        default=180,
        validators=[MinValueValidator(1)],
        help_text="Seconds to wait for the next piece of a reply.",
    )
    total_seconds = models.PositiveIntegerField(
        "time limit",
        default=900,
        validators=[MinValueValidator(1)],
        help_text="Seconds for a whole reply, further tries included.",
    )
    cap_field = models.CharField(
        "token limit field",
        max_length=30,
        choices=CapField,
        default=CapField.MAX_TOKENS,
        help_text="OpenAI wants max_completion_tokens; the others want max_tokens.",
    )
    headers = models.JSONField(
        "extra headers",
        default=dict,
        blank=True,
        validators=[validate_headers],
        help_text='Such as {"anthropic-workspace-id": "…"}.',
    )

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).netloc

    @property
    def key(self) -> str:
        return read_key(self.pk, self.base_url) or os.environ.get(self.key_variable, "").strip()

    @property
    def obstacle(self) -> str:
        """Why no call can be made now; empty when one can."""
        if not self.is_enabled:
            return f"{self.name} is switched off."
        return f"{self.name} has no API key." if self.needs_key and not self.key else ""

    def endpoint(self) -> Endpoint:
        return Endpoint(
            self.base_url,
            self.key,
            self.cap_field,
            self.headers or {},
            self.silence_seconds,
            self.total_seconds,
        )


class LanguageModelQuerySet(models.QuerySet["LanguageModel"]):
    def available(self) -> "LanguageModelQuerySet":
        ready = [provider for provider in Provider.objects.all() if not provider.obstacle]
        return self.filter(is_enabled=True, provider__in=ready).select_related("provider")


class LanguageModel(models.Model):
    provider = models.ForeignKey(
        Provider,
        models.CASCADE,
        related_name="language_models",
        limit_choices_to={"is_for_command": False},
    )
    model_id = models.CharField(
        "model id",
        max_length=200,
        help_text="As the provider spells it. For the built-in provider, a Hugging Face id.",
    )
    label = models.CharField(
        max_length=200, unique=True, blank=True, help_text="Its name in MuTSE. By default, the id."
    )
    is_enabled = models.BooleanField("enabled", default=True)
    is_default = models.BooleanField(
        "for Adapt", default=True, help_text="The Adapt page uses the first three of these."
    )
    max_tokens = models.PositiveIntegerField(
        "token limit",
        default=8192,
        validators=[MinValueValidator(1)],
        help_text="The longest reply. Reasoning counts too, so give such models 8192 or more.",
    )
    temperature = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text="Sent only when set: many reasoning models refuse it.",
    )
    top_p = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="Sent only when set.",
    )
    prompt_price = models.FloatField(
        "price of input",
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="For a million tokens, in any one currency. Used for estimates and results.",
    )
    completion_price = models.FloatField(
        "price of output", null=True, blank=True, validators=[MinValueValidator(0)]
    )
    request_fields = models.JSONField(
        "extra request fields",
        default=dict,
        blank=True,
        validators=[validate_request_fields],
        help_text='Sent as they are, such as {"reasoning_effort": "low"}.',
    )

    objects = LanguageModelQuerySet.as_manager()

    class Meta:
        ordering = ("provider__is_builtin", "provider__name", "id")
        verbose_name = "model"

    def __str__(self) -> str:
        return self.label

    def clean(self) -> None:
        self.label = self.label or self.model_id

    @property
    def options(self) -> dict[str, Any]:
        sampling = {"temperature": self.temperature, "top_p": self.top_p}
        return (self.request_fields or {}) | {k: v for k, v in sampling.items() if v is not None}


class Prompt(models.Model):
    name = models.CharField(max_length=100, unique=True)
    instruction = models.TextField(
        max_length=50_000,
        help_text="{text}, {level} and {language} are replaced; other braces are plain text. "
        "With no {text}, the source follows the instruction.",
    )
    level = models.CharField(
        "CEFR target",
        max_length=2,
        blank=True,
        choices=LEVEL_CHOICES,
        help_text="With none, {level} is the target level that a study's file gives each text.",
    )
    refine_rounds = models.PositiveSmallIntegerField(
        "refine until on target",
        default=0,
        validators=[MaxValueValidator(5)],
        help_text="How many times, up to 5, an English output that reads above its target is sent "
        "back with its hard words, long sentences and dropped facts.",
    )
    is_enabled = models.BooleanField("enabled", default=True)
    is_default = models.BooleanField(
        "for Adapt", default=False, help_text="The Adapt page uses it for its target level."
    )

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name
