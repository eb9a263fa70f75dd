"""The model calls for one output, and what is stored of them."""

import asyncio
import logging
import time
from dataclasses import replace
from typing import Any

import httpx

from alignment.document import TextTooLarge
from evaluations.analysis import analyse, read_output
from evaluations.metrics.level.estimate import is_above_target
from evaluations.models import Output, Provider
from evaluations.providers import http, local
from evaluations.providers.chat import ProviderError, Reply, Request
from evaluations.teaching import requests

logger = logging.getLogger(__name__)

Fields = dict[str, Any]


async def ask(
    client: httpx.AsyncClient, provider: Provider, request: Request, reply: Reply
) -> None:
    if obstacle := provider.obstacle:
        raise ProviderError(f"{obstacle} An administrator can change that in Settings.")
    if provider.is_builtin:
        await local.complete(request, reply)
    else:
        await http.complete(client, provider.endpoint(), request, reply)


async def generate(client: httpx.AsyncClient, output: Output, reply: Reply) -> Fields:
    """The output's fields after its calls. A failure is a result too."""
    assert output.provider, "only outputs with a provider are claimed"
    started = time.monotonic()
    earlier: list[Fields] = []
    try:
        verdict = await _rounds(client, output.provider, output, reply, earlier)
    except ProviderError as error:
        verdict = _failed(str(error)) | {"may_pass": not error.permanent}
    except Exception:  # Left running, the output would be taken over and paid for without end.
        logger.exception("Output %s failed", output.pk)
        verdict = _failed("Something went wrong in MuTSE. The server's log has the details.")
    tokens = {
        name: None if None in counts else sum(counts)
        for name in ["prompt_tokens", "completion_tokens"]
        for counts in [[getattr(reply, name), *(each[name] for each in earlier)]]
    }
    return (
        verdict
        | tokens
        | {
            "earlier_drafts": [each["text"] for each in earlier],
            "raw_reply": reply.raw,
            "reasoning": reply.reasoning,
            "finish_reason": reply.finish_reason,
            "base_url": output.provider.base_url,
            "served_model": reply.served_model,
            "cost": output.system.cost(**tokens),
            "seconds": round(time.monotonic() - started, 3),
        }
    )


async def _rounds(
    client: httpx.AsyncClient,
    provider: Provider,
    output: Output,
    reply: Reply,
    earlier: list[Fields],
) -> Fields:
    """One call; under "refine until on target", more while the text reads above its target."""
    session, system = output.session, output.system
    request = system.request(session.text, session.language, session.level)
    message = output.message or requests.keeping(session) + request.message
    most_rounds = system.refine_rounds if output.origin == Output.Origin.GENERATED else 0
    while True:
        await ask(client, provider, replace(request, message=message), reply)
        verdict = await asyncio.to_thread(_judge, reply, output)
        if verdict["state"] != Output.State.DONE or len(earlier) == most_rounds:
            return verdict
        reply.activity = "Checking the level"
        draft = Output(system=system, text=verdict["text"], blocks=verdict["blocks"])
        analysis = await asyncio.to_thread(analyse, draft, session)
        if not is_above_target(analysis.metrics):
            return verdict
        earlier.append(vars(reply) | {"text": draft.text})
        reply.restart()
        message = requests.refinement(session, draft, analysis)


def _judge(reply: Reply, output: Output) -> Fields:
    if reply.fault and not reply.is_cut_off:
        return _failed(reply.fault)
    try:
        document = read_output(reply.answer, output.session.language)
    except TextTooLarge as error:
        return _failed(f"The reply {error}.")
    if not (document.sentences or reply.is_cut_off):
        return _failed("The model's answer has no words.")
    return {
        "state": Output.State.CUT_OFF if reply.is_cut_off else Output.State.DONE,
        "error": reply.fault,
        "text": reply.answer,
        "blocks": document.to_json(),
        "needs_analysis": bool(document.sentences) and output.origin not in Output.HIDDEN_ORIGINS,
    }


def _failed(error: str) -> Fields:
    return {"state": Output.State.FAILED, "error": error}
