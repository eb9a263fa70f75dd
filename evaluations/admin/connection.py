"""The "test connection" actions."""

from collections.abc import Awaitable, Callable

import httpx
from asgiref.sync import async_to_sync
from django.contrib import messages
from django.http import HttpRequest

from evaluations.generation.calls import ask
from evaluations.models import LanguageModel, Provider
from evaluations.providers.chat import ProviderError, Reply, Request
from evaluations.providers.http import list_models, open_client

NAMED_MODELS = 40
TEST_TOKENS = 16


def report_on_provider(request: HttpRequest, provider: Provider) -> None:
    model = provider.language_models.filter(is_enabled=True).first()

    async def check(client: httpx.AsyncClient) -> str:
        if provider.obstacle:
            raise ProviderError(provider.obstacle)
        if provider.is_builtin:
            return "it runs on this machine, and needs no connection."
        try:
            ids = await list_models(client, provider.endpoint())
        except ProviderError:
            if not model:
                raise
            return await _chat(client, provider, model)  # Listing may fail where chat works.
        more = ", …" if len(ids) > NAMED_MODELS else ""
        return f"connected. It lists {len(ids)} models: {', '.join(ids[:NAMED_MODELS])}{more}"

    _report(request, provider.name, check)


def report_on_model(request: HttpRequest, model: LanguageModel) -> None:
    provider = model.provider
    _report(request, model.label, lambda client: _chat(client, provider, model))


async def _chat(client: httpx.AsyncClient, provider: Provider, model: LanguageModel) -> str:
    await ask(
        client, provider, Request(model.model_id, "Say OK.", TEST_TOKENS, model.options), Reply()
    )
    return f"connected, and {model.model_id} answers."


def _report(
    request: HttpRequest, name: str, check: Callable[[httpx.AsyncClient], Awaitable[str]]
) -> None:
    async def run() -> str:
        async with open_client() as client:
            return await check(client)

    try:
        messages.success(request, f"{name}: {async_to_sync(run)()}")
    except ProviderError as error:
        messages.error(request, f"{name}: {error}")
