"""Prompts, models and users as the command line names them."""

from collections.abc import Sequence
from pathlib import Path

from django.core.exceptions import ValidationError

from evaluations.exchange.files import File
from evaluations.models import LanguageModel, Prompt, Provider, User

KEY_VARIABLE = "MUTSE_API_KEY"


def pick_prompts(names: Sequence[str]) -> list[Prompt]:
    catalogue = {prompt.name.lower(): prompt for prompt in Prompt.objects.all()}
    prompts = []
    for name in names:
        if name.lower() in catalogue:
            prompts.append(catalogue[name.lower()])
        elif len(name) < 250 and Path(name).is_file():
            prompts.append(
                Prompt(name=Path(name).stem[:100], instruction=File.at(Path(name)).text.strip())
            )
        else:
            known = ", ".join(map(str, catalogue.values()))
            raise ValidationError(
                f"“{name}” is neither a file nor a prompt in the catalogue ({known})."
            )
    return prompts


def pick_models(
    names: Sequence[str], base_url: str | None, concurrency: int | None
) -> list[LanguageModel]:
    if base_url:
        provider = _provider_at(base_url.rstrip("/"), concurrency)
        return [LanguageModel(provider=provider, model_id=name, label=name) for name in names]
    models = list(LanguageModel.objects.select_related("provider"))
    catalogue = {key.lower(): model for model in models for key in [model.model_id, model.label]}
    for name in names:
        if name.lower() not in catalogue:
            known = ", ".join(model.model_id for model in models)
            raise ValidationError(
                f"The catalogue has no model “{name}” ({known}). Or give --base-url."
            )
        if obstacle := catalogue[name.lower()].provider.obstacle:
            raise ValidationError(obstacle)
    return [catalogue[name.lower()] for name in names]


def pick_owner(name: str | None) -> User | None:
    owner = User.objects.filter(username=name).first()
    if name and not (owner and owner.is_staff):
        raise ValidationError(f"No researcher or administrator is called “{name}”.")
    return owner


def _provider_at(base_url: str, concurrency: int | None) -> Provider:
    """Hidden from Settings and from the server: only the command has its key."""
    provider = Provider.objects.filter(is_for_command=True, base_url=base_url).first()
    if not provider:
        provider = Provider(
            name=base_url[-100:], base_url=base_url, key_variable=KEY_VARIABLE, is_for_command=True
        )
        if preset := Provider.objects.filter(base_url=base_url).first():
            for name in ["concurrency", "silence_seconds", "total_seconds", "cap_field", "headers"]:
                setattr(provider, name, getattr(preset, name))
    provider.concurrency = provider.concurrency if concurrency is None else concurrency
    provider.full_clean()
    provider.save()
    return provider
