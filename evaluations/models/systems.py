import hashlib
import json
import re
from typing import Any

from django.db import models

from alignment.languages import LANGUAGES
from evaluations.models.catalogue import LanguageModel, Prompt, Provider
from evaluations.providers.chat import ProviderError, Request

PLACEHOLDER = re.compile(r"\{(text|level|language)\}")


def fill_prompt(instruction: str, text: str, level: str, language: str) -> str:
    template = instruction if "{text}" in instruction else instruction + "\n\n{text}"
    values = {"text": text, "level": level, "language": LANGUAGES[language]}
    # One pass, so that braces in the source are not taken for placeholders.
    return PLACEHOLDER.sub(lambda match: values[match[1]], template)


class SystemManager(models.Manager["System"]):
    def runnable(self) -> models.QuerySet["System"]:
        return self.exclude(provider=None).order_by("pk")

    def imported(self, name: str) -> "System":
        return self.holding(model_label=name, max_tokens=0)

    def of(self, prompt: Prompt, model: LanguageModel) -> "System":
        """The copy of this pair as it stands now, made if there is none yet."""
        return self.holding(
            prompt_name=prompt.name,
            instruction=prompt.instruction.replace("\r\n", "\n"),
            level=prompt.level,
            refine_rounds=prompt.refine_rounds,
            model_label=model.label,
            model_id=model.model_id,
            max_tokens=model.max_tokens,
            options=model.options,
            provider_name=model.provider.name,
            provider_id=model.provider_id,
            language_model_id=model.pk,
            prompt_id=prompt.pk,
        )

    def holding(self, **fields: Any) -> "System":
        fingerprint = hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()
        return self.get_or_create(fingerprint=fingerprint, defaults=fields)[0]


class System(models.Model):
    """What made an output. It is never changed, so the catalogue cannot rewrite history."""

    fingerprint = models.CharField(max_length=64, unique=True)
    prompt_name = models.CharField(max_length=200)
    instruction = models.TextField()
    level = models.CharField(max_length=2, blank=True)
    refine_rounds = models.PositiveSmallIntegerField(default=0)
    model_label = models.CharField(max_length=200)
    model_id = models.CharField(max_length=200)
    max_tokens = models.PositiveIntegerField()
    options = models.JSONField(default=dict)
    provider_name = models.CharField(max_length=200)

    provider = models.ForeignKey(Provider, models.SET_NULL, null=True, related_name="+")
    prompt = models.ForeignKey(Prompt, models.SET_NULL, null=True, related_name="+")
    language_model = models.ForeignKey(LanguageModel, models.SET_NULL, null=True, related_name="+")

    objects = SystemManager()

    def __str__(self) -> str:
        return " · ".join(filter(None, [self.prompt_name, self.model_label]))

    def group(self, by: str) -> str:
        """Its prompt's or its model's name; nothing when grouping is by system."""
        return {"prompt": self.prompt_name or "imported", "model": self.model_label}.get(by, "")

    def partner(self, by: str) -> str:
        """The other half of the pair: its model when grouping by prompt, and the reverse."""
        return self.group({"prompt": "model", "model": "prompt"}.get(by, ""))

    @property
    def most_calls(self) -> int:
        return 1 + self.refine_rounds

    @property
    def needs_level(self) -> bool:
        return "{level}" in self.instruction and not self.level

    def request(self, text: str, language: str, level: str = "") -> Request:
        if self.needs_level and not level:
            raise ProviderError("The prompt uses {level}. Give it a CEFR target in Settings.")
        message = fill_prompt(self.instruction, text, self.level or level, language)
        return Request(self.model_id, message, self.max_tokens, self.options)

    def cost(self, prompt_tokens: int | None, completion_tokens: int | None) -> float | None:
        model = self.language_model
        if not model or prompt_tokens is None or completion_tokens is None:
            return None
        if model.prompt_price is None and model.completion_price is None:
            return None
        sent, received = model.prompt_price or 0, model.completion_price or 0
        return (prompt_tokens * sent + completion_tokens * received) / 1e6

    def with_current_model(self) -> "System":
        """The same prompt under the model's settings of today."""
        if not self.language_model:
            return self
        prompt = Prompt(
            pk=self.prompt_id,
            name=self.prompt_name,
            instruction=self.instruction,
            level=self.level,
            refine_rounds=self.refine_rounds,
        )
        return System.objects.of(prompt, self.language_model)
