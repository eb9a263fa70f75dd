"""How pages set work going: in this process on one machine, through workers in a lab."""

import asyncio
import contextvars
from collections.abc import Collection

from django.conf import settings

from evaluations.analysis import embedder
from evaluations.generation.engine import Engine
from evaluations.generation.hints import hint_changed
from evaluations.models import Output

_loop: asyncio.AbstractEventLoop | None = None
_engine: Engine | None = None


def start() -> None:
    """On the server's event loop."""
    global _loop, _engine
    if not _loop:
        _loop = asyncio.get_running_loop()
        _engine = None if settings.HAS_WORKERS else Engine()


async def stop() -> None:
    if _engine:
        await _engine.stop()


def wake(*changed_sessions: int) -> None:
    """Act now on what was just stored, and tell open pages. For a page's thread."""
    if not _loop:
        return
    # A clean context: the request's own would tie what follows to the request's thread.
    context = contextvars.Context()
    if _engine:
        _loop.call_soon_threadsafe(_engine.wake, context=context)
    else:
        from evaluations.generation.jobs import call_for_a_worker

        call_for_a_worker()
    # From the server's own loop: the in-memory channel layer is not thread-safe.
    contextvars.Context().run(
        asyncio.run_coroutine_threadsafe, hint_changed(changed_sessions), _loop
    )


def progress_of(outputs: Collection[Output]) -> dict[str, str]:
    """For pages that poll: what is going on, and the text so far where this process writes it."""
    calls = list(_engine.dispatcher.calls) if _engine else []
    replies = [call.reply for call in calls if call.output in outputs]
    activities = [*(reply.activity for reply in replies), embedder().activity]
    return {
        "activity": next(filter(None, activities), ""),
        "so_far": max((reply.answer for reply in replies), key=len, default=""),
    }
