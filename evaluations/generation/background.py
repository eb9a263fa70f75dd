"""The loops that run beside the server, on its event loop."""

import asyncio
import contextvars
from collections.abc import Collection

from evaluations.analysis import embedder
from evaluations.generation.analyst import Analyst
from evaluations.generation.dispatch import Dispatcher
from evaluations.generation.hints import hint_changed, publish_drafts
from evaluations.models import Output, Study
from evaluations.providers.http import open_client


class Engine:
    """Works on everyone's outputs, or on one study's alone."""

    def __init__(self, study: Study | None = None) -> None:
        self.analyst = Analyst(study)
        self.dispatcher = Dispatcher(open_client(), self.analyst.wake, study)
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


def wake(*changed_sessions: int) -> None:
    """Act now on what was just stored, and tell open pages. Safe from any thread."""
    if _engine:
        _engine.loop.call_soon_threadsafe(_engine.wake, context=contextvars.Context())
    if _engine and changed_sessions:
        # From the server's own loop: the in-memory channel layer is not thread-safe.
        sending = hint_changed(changed_sessions)
        contextvars.Context().run(asyncio.run_coroutine_threadsafe, sending, _engine.loop)


def progress_of(outputs: Collection[Output]) -> dict[str, str]:
    """For pages that poll: what is going on, and the text so far where this process writes it."""
    replies = (
        [call.reply for call in list(_engine.dispatcher.calls) if call.output in outputs]
        if _engine
        else []
    )
    activities = [*(reply.activity for reply in replies), embedder().activity]
    return {
        "activity": next(filter(None, activities), ""),
        "so_far": max((reply.answer for reply in replies), key=len, default=""),
    }
