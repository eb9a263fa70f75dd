"""Testing that a provider or a model answers. Each check returns words, or raises ProviderError."""

from asgiref.sync import async_to_sync

from evaluations.generation.calls import ask
from evaluations.models import LanguageModel, Provider
from evaluations.providers.chat import ProviderError, Reply, Request
from evaluations.providers.http import list_models, open_client

NAMED_MODELS = 40
TEST_TOKENS = 16


def check_provider(provider: Provider) -> str:
    if provider.obstacle:
        raise ProviderError(provider.obstacle)
    if provider.is_builtin:
        return "it runs on this machine, and needs no connection."
    try:
        ids = _listed(provider)
    except ProviderError:
        if model := provider.language_models.filter(is_enabled=True).first():
            return check_model(model)  # Listing may fail where chat works.
        raise
    if not ids:
        return "connected, but it lists no models."
    more = ", …" if len(ids) > NAMED_MODELS else ""
    return f"connected. It lists {len(ids)} models: {', '.join(ids[:NAMED_MODELS])}{more}"


def check_model(model: LanguageModel) -> str:
    _chat(model.provider, Request(model.model_id, "Say OK.", TEST_TOKENS, model.options))
    return f"connected, and {model.model_id} answers."


@async_to_sync
async def _listed(provider: Provider) -> list[str]:
    async with open_client() as client:
        return await list_models(client, provider.endpoint())


@async_to_sync
async def _chat(provider: Provider, request: Request) -> None:
    async with open_client() as client:
        await ask(client, provider, request, Reply())
