"""The loops that make and analyse outputs: in the server, a worker or `mutse run` alike."""

import asyncio
import contextvars
from contextlib import suppress

from channels.db import database_sync_to_async
from django.db import OperationalError

from evaluations.generation import claims
from evaluations.generation.analyst import Analyst
from evaluations.generation.dispatch import Dispatcher
from evaluations.generation.hints import publish_drafts
from evaluations.models import Study
from evaluations.providers.http import open_client

SECONDS_BETWEEN_READS = 0.15


class Engine:
    """Works on everyone's outputs, or on one study's alone."""

    def __init__(self, study: Study | None = None) -> None:
        self.analyst = Analyst(study)
        self.dispatcher = Dispatcher(open_client(), self.analyst.wake, study)
        # A clean context: a request's own would tie these tasks to a thread that ends with it.
        self._tasks = [
            asyncio.create_task(work, context=contextvars.Context())
            for work in [
                self.dispatcher.run(),
                self.analyst.run(),
                self._stream(),
                self._read_ahead(),
            ]
        ]

    def wake(self) -> None:
        self.dispatcher.wake()
        self.analyst.wake()

    async def has_work(self) -> bool:
        with suppress(OperationalError):  # With the database away, there is no telling.
            return (
                bool(self.dispatcher.calls)
                or await database_sync_to_async(claims.is_anything_left)()
            )
        return True

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.dispatcher.stop()
        await self.dispatcher.client.aclose()

    async def _stream(self) -> None:
        while True:
            await publish_drafts((call.output, call.reply) for call in self.dispatcher.calls)

    async def _read_ahead(self) -> None:
        """For single texts only: somebody is watching those."""
        while True:
            await asyncio.sleep(SECONDS_BETWEEN_READS)
            watched = [call for call in self.dispatcher.calls if not call.output.rank]
            if drafts := [(call.output.session, call.reply.answer) for call in watched]:
                await self.analyst.read_ahead(drafts)
