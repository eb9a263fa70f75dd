"""One client for every service that speaks OpenAI's chat completions."""

import asyncio
import json
import random
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from typing import Any

import httpx
from httpx_sse import EventSource
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt

from evaluations.providers.chat import (
    MAX_REPLY_CHARACTERS,
    ProviderError,
    Reply,
    Request,
    storable,
)
from evaluations.providers.http_errors import error_from_event, error_from_response, find_error

TRIES = 4
CONNECT_SECONDS = 10
MAX_ERROR_CHARACTERS = 600
MAX_BODY_BYTES = 20_000_000


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    key: str = field(default="", repr=False)
    cap_field: str = "max_tokens"
    headers: Mapping[str, str] = field(default_factory=dict)
    silence_seconds: float = 120
    total_seconds: float = 600


def open_client() -> httpx.AsyncClient:
    """Callers bound concurrency, so nothing queues in the pool. Redirects are never followed."""
    return httpx.AsyncClient(limits=httpx.Limits(max_connections=None))


async def complete(
    client: httpx.AsyncClient, endpoint: Endpoint, request: Request, reply: Reply
) -> None:
    def announce(state: RetryCallState) -> None:
        reply.activity = f"{_error_of(state)} Trying again in {state.upcoming_sleep:.0f} s"

    attempts = AsyncRetrying(
        retry=retry_if_exception(lambda e: isinstance(e, ProviderError) and not e.permanent),
        stop=stop_after_attempt(TRIES),
        wait=_pause,
        before_sleep=announce,
        reraise=True,
    )
    try:
        # Keep-alive comments reset the read timeout, so only a deadline ends an idle stream.
        async with asyncio.timeout(endpoint.total_seconds):
            await attempts(_stream, client, endpoint, request, reply)
    except TimeoutError:
        message = f"The reply was not finished after {endpoint.total_seconds:g} s, its time limit."
        raise ProviderError(message) from None
    _refuse_if_truncated(request.message, reply.prompt_tokens)


async def list_models(client: httpx.AsyncClient, endpoint: Endpoint) -> list[str]:
    headers = _headers(endpoint)
    with _in_plain_words(endpoint):
        if httpx.URL(endpoint.base_url).host == "api.anthropic.com":
            headers |= {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
        response = await client.get(f"{endpoint.base_url}/models", headers=headers, timeout=20)
        if not response.is_success:
            raise error_from_response(response.status_code, response.headers, response.text)
        body = _checked(response.text)
        models = body if isinstance(body, list) else body["data"] or []
        chat_models = (model for model in models if model.get("type") in {None, "chat", "model"})
        return sorted(model["id"].removeprefix("models/") for model in chat_models)


async def _stream(
    client: httpx.AsyncClient, endpoint: Endpoint, request: Request, reply: Reply
) -> None:
    reply.restart()
    reply.activity = "Waiting for the model"
    payload = {
        **request.options,
        "model": request.model_id,
        "messages": [{"role": "user", "content": request.message}],
        endpoint.cap_field: request.max_tokens,
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    url = f"{endpoint.base_url}/chat/completions"
    timeout = httpx.Timeout(endpoint.silence_seconds, connect=CONNECT_SECONDS)
    size = 0
    with _in_plain_words(endpoint):
        call = client.stream("POST", url, json=payload, headers=_headers(endpoint), timeout=timeout)
        try:
            async with call as response:
                async for event in _events(response):
                    size += _take_in(_checked(event), reply)
                    if size > MAX_REPLY_CHARACTERS:
                        raise ProviderError(
                            f"The reply passed {MAX_REPLY_CHARACTERS:,} characters."
                        )
        except httpx.TransportError:
            if not reply.finish_reason:  # Past that only the token counts are lost.
                raise
    if not reply.finish_reason:
        raise ProviderError("The reply broke off before the model had finished.", permanent=False)


async def _events(response: httpx.Response) -> AsyncIterator[str]:
    if not response.is_success:
        raise error_from_response(response.status_code, response.headers, await _read(response))
    if "text/event-stream" not in response.headers.get("content-type", ""):
        yield await _read(response)
        return
    async with aclosing(EventSource(response).aiter_sse()) as events:
        async for event in events:
            if event.data.strip() == "[DONE]":
                return
            if event.data.strip():
                yield event.data


async def _read(response: httpx.Response) -> str:
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise ProviderError(f"The provider sent more than {MAX_BODY_BYTES // 10**6} MB.")
    return body.decode(errors="replace")


def _checked(text: str) -> Any:
    body = json.loads(text)
    if error := find_error(body):
        raise error_from_event(error)
    return body


def _take_in(event: Any, reply: Reply) -> int:
    """Add one event to the reply, and say how many characters it brought."""
    reply.served_model = storable(event.get("model") or reply.served_model)[:200]
    if usage := event.get("usage"):
        reply.prompt_tokens = _token_count(usage.get("prompt_tokens"))
        reply.completion_tokens = _token_count(usage.get("completion_tokens"))
    choice = (event.get("choices") or [{}])[0]
    if choice.get("error"):
        raise error_from_event(choice["error"])
    delta = choice.get("delta") or choice.get("message") or {}
    pieces = [
        (reply.reasoning_parts, delta.get("reasoning") or delta.get("reasoning_content")),
        (reply.content_parts, delta.get("content")),
        (reply.refusal_parts, delta.get("refusal")),
    ]
    for parts, piece in pieces:
        if piece and not isinstance(piece, str):
            raise TypeError(piece)
        if piece:
            parts.append(piece)
            reply.activity = ""
    reply.finish_reason = storable(choice.get("finish_reason") or reply.finish_reason)[:200]
    return sum(len(piece) for _, piece in pieces if piece)


def _token_count(value: Any) -> int | None:
    return value if isinstance(value, int) and 0 <= value < 2**31 else None


def _refuse_if_truncated(message: str, prompt_tokens: int | None) -> None:
    """Ollama drops the start of a long prompt and says nothing; only its token count tells."""
    fewest_possible = max(0.9 * len(message.split()), sum(map(str.isalnum, message)) / 6)
    smallest_window_kept = 256  # A lower count is a placeholder, not a measurement.
    if prompt_tokens and smallest_window_kept <= prompt_tokens < fewest_possible:
        raise ProviderError(
            f"The text is too long for this model: the provider read only {prompt_tokens:,} tokens "
            "of it. For Ollama, raise OLLAMA_CONTEXT_LENGTH on its server."
        )


def _headers(endpoint: Endpoint) -> dict[str, str]:
    authorization = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    return {**endpoint.headers, **authorization}


def _error_of(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _pause(state: RetryCallState) -> float:
    told: float | None = getattr(_error_of(state), "wait", None)
    backoff = 0.5 * 2.0 ** (state.attempt_number - 1)
    return (backoff if told is None else told) + random.uniform(0, backoff / 2)


@contextmanager
def _in_plain_words(endpoint: Endpoint) -> Iterator[None]:
    """Every failure leaves as a ProviderError, and never with the key in its text."""
    try:
        yield
    except ProviderError as error:
        text = str(error).replace(endpoint.key, "[key]") if endpoint.key else str(error)
        text = text[:MAX_ERROR_CHARACTERS]
        raise ProviderError(text, permanent=error.permanent, wait=error.wait) from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
        raise ProviderError("The provider's base URL, key or headers are not valid.") from None
    except (httpx.ConnectError, httpx.ConnectTimeout):
        message = "The provider could not be reached. Check that it is running, and its base URL."
        raise ProviderError(message, permanent=False) from None
    except httpx.TimeoutException:
        raise ProviderError("The provider went silent for too long.", permanent=False) from None
    except httpx.HTTPError:
        raise ProviderError("The connection to the provider broke.", permanent=False) from None
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        message = "The answer was not in the OpenAI chat format. Check the base URL."
        raise ProviderError(message) from None
