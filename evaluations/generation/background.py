"""The loops that run beside the server, on its event loop."""

import asyncio
import contextvars

from evaluations.generation.analyst import Analyst
from evaluations.generation.dispatch import Dispatcher
from evaluations.generation.hints import publish_drafts
from evaluations.providers.http import open_client


class Engine:
    def __init__(self) -> None:
        self.analyst = Analyst()
        self.dispatcher = Dispatcher(open_client(), on_stored=self.analyst.wake)
        self.loop = asyncio.get_running_loop()
        # A clean context: a request's own would tie these tasks to a thread that ends with it.
        self._tasks = [
            asyncio.create_task(work, context=contextvars.Context())
            for work in [self.dispatcher.run(), self.analyst.run(), self._stream()]
        ]

    def wake(self) -> None:
        self.dispatcher.wake()
        self.analyst.wake()

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.dispatcher.stop()
        await self.dispatcher.client.aclose()

    async def _stream(self) -> None:
        while True:
            await publish_drafts((call.output, call.reply) for call in self.dispatcher.calls)


_engine: Engine | None = None


def start() -> None:
    global _engine
    _engine = _engine or Engine()


async def stop() -> None:
    if _engine:
        await _engine.stop()


def wake() -> None:
    """Act now on what was just stored. Safe from any thread."""
    if _engine:
        _engine.loop.call_soon_threadsafe(_engine.wake)
