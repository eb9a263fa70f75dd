import hashlib
import json
import re
from typing import Any

from django.db import models

from alignment.languages import LANGUAGES
from evaluations.models.catalogue import LanguageModel, Prompt, Provider
from evaluations.providers.chat import Request

PLACEHOLDER = re.compile(r"\{(text|level|language)\}")


class SystemManager(models.Manager["System"]):
    def of(self, prompt: Prompt, model: LanguageModel) -> "System":
        """The copy of this pair as it stands now, made if there is none yet."""
        return self.holding(
            prompt_name=prompt.name,
            instruction=prompt.instruction.replace("\r\n", "\n"),
            level=prompt.level,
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
        return f"{self.prompt_name} · {self.model_label}"

    def request(self, text: str, language: str) -> Request:
        template = self.instruction
        if "{text}" not in template:
            template += "\n\n{text}"
        values = {"text": text, "level": self.level, "language": LANGUAGES[language]}
        # One pass, so that braces in the source are not taken for placeholders.
        message = PLACEHOLDER.sub(lambda match: values[match[1]], template)
        return Request(self.model_id, message, self.max_tokens, self.options)

    def with_current_model(self) -> "System":
        """The same prompt under the model's settings of today."""
        if not self.language_model:
            return self
        prompt = Prompt(self.prompt_id, self.prompt_name, self.instruction, self.level)
        return System.objects.of(prompt, self.language_model)
