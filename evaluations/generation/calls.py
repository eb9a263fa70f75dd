"""One model call for one output, and what is stored of it."""

import asyncio
import logging
import time
from typing import Any

import httpx

from alignment.document import TextTooLarge
from evaluations.analysis import read_output
from evaluations.models import Output, Provider
from evaluations.providers import http, local
from evaluations.providers.chat import ProviderError, Reply, Request

logger = logging.getLogger(__name__)


async def ask(
    client: httpx.AsyncClient, provider: Provider, request: Request, reply: Reply
) -> None:
    if obstacle := provider.obstacle:
        raise ProviderError(f"{obstacle} An administrator can change that in Settings.")
    if provider.is_builtin:
        await local.complete(request, reply)
    else:
        await http.complete(client, provider.endpoint(), request, reply)


async def generate(client: httpx.AsyncClient, output: Output, reply: Reply) -> dict[str, Any]:
    """The output's fields after the call. A failure is a result too."""
    assert output.provider, "only outputs with a provider are claimed"
    session, started = output.session, time.monotonic()
    try:
        request = output.system.request(session.text, session.language, session.level)
        await ask(client, output.provider, request, reply)
        verdict = await asyncio.to_thread(_judge, reply, session.language)
    except ProviderError as error:
        verdict = _failed(str(error)) | {"may_pass": not error.permanent}
    except Exception:  # Left running, the output would be taken over and paid for without end.
        logger.exception("Output %s failed", output.pk)
        verdict = _failed("Something went wrong in MuTSE. The server's log has the details.")
    return verdict | {
        "raw_reply": reply.raw,
        "reasoning": reply.reasoning,
        "finish_reason": reply.finish_reason,
        "base_url": output.provider.base_url,
        "served_model": reply.served_model,
        "prompt_tokens": reply.prompt_tokens,
        "completion_tokens": reply.completion_tokens,
        "cost": output.system.cost(reply.prompt_tokens, reply.completion_tokens),
        "seconds": round(time.monotonic() - started, 3),
    }


def _judge(reply: Reply, language: str) -> dict[str, Any]:
    if reply.fault and not reply.is_cut_off:
        return _failed(reply.fault)
    try:
        document = read_output(reply.answer, language)
    except TextTooLarge as error:
        return _failed(f"The reply {error}.")
    if not (document.sentences or reply.is_cut_off):
        return _failed("The model's answer has no words.")
    return {
        "state": Output.State.CUT_OFF if reply.is_cut_off else Output.State.DONE,
        "error": reply.fault,
        "text": reply.answer,
        "blocks": document.to_json(),
        "needs_analysis": bool(document.sentences),
    }


def _failed(error: str) -> dict[str, Any]:
    return {"state": Output.State.FAILED, "error": error}
