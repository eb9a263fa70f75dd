"""Keeps every provider as busy as it may be: a task for each claimed output."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

import httpx
from channels.db import database_sync_to_async
from django.db import OperationalError
from tenacity import before_sleep_log, retry, retry_if_exception_type, wait_exponential

from evaluations.generation import claims
from evaluations.generation.calls import generate
from evaluations.generation.hints import hint_changed
from evaluations.generation.loops import Loop
from evaluations.models import Output, Study
from evaluations.providers.chat import Reply

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Call:
    output: Output
    reply: Reply


class Dispatcher(Loop):
    def __init__(
        self, client: httpx.AsyncClient, on_stored: Callable[[], None], study: Study | None
    ) -> None:
        super().__init__()
        self.client = client
        self.on_stored = on_stored
        self.study = study
        self.recovery = claims.Recovery()
        self.calls: dict[Call, asyncio.Task[None]] = {}

    async def step(self) -> None:
        lost, claimed = await database_sync_to_async(self._settle_claims)(list(self.calls))
        for call in lost:
            if task := self.calls.pop(call, None):
                task.cancel()
        for output in claimed:
            call = Call(output, Reply())
            self.calls[call] = asyncio.create_task(self._complete(call))
        await hint_changed(output.session_id for output in claimed)

    async def stop(self) -> None:
        """Hand unfinished outputs back, so that the next start need not wait for their leases."""
        outputs, tasks = [call.output for call in self.calls], list(self.calls.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await database_sync_to_async(claims.release)(claims.held(outputs))

    def _settle_claims(self, calls: list[Call]) -> tuple[list[Call], list[Output]]:
        outputs = [call.output for call in calls]
        if outputs:
            claims.renew(outputs)
        still_held = set(claims.held(outputs).values_list("pk", "claim"))
        self.recovery.run()
        lost = [call for call in calls if (call.output.pk, call.output.claim) not in still_held]
        return lost, claims.claim_outputs(self.study)

    async def _complete(self, call: Call) -> None:
        result: dict[str, object] = {}
        try:
            result = await generate(self.client, call.output, call.reply)
            await _store(call.output, result)
        except Exception:
            logger.exception("Output %s could not be stored", call.output.pk)
        finally:
            self.calls.pop(call, None)
        self.wake()
        self.on_stored()
        # Otherwise its analysis sends the hint, and the column is drawn once, not twice.
        if not result.get("needs_analysis"):
            await hint_changed([call.output.session_id])


# The reply has been paid for, so it is kept until the database takes it.
@retry(
    retry=retry_if_exception_type(OperationalError),
    wait=wait_exponential(max=10),
    before_sleep=before_sleep_log(logger, logging.WARNING),
)
async def _store(output: Output, result: dict[str, object]) -> None:
    await database_sync_to_async(claims.finish)(output, result)
