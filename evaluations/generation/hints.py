"""Messages to open pages. They are hints: any may be lost, and the database has the truth."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer

from evaluations.models import Output
from evaluations.providers.chat import Reply

SECONDS_BETWEEN_DRAFTS = 0.1


def session_group(session_id: int) -> str:
    return f"session.{session_id}"


async def hint_changed(session_ids: Iterable[int]) -> None:
    for session_id in set(session_ids):
        await _send(session_id, {"type": "changed"})


async def publish_drafts(replies: Iterable[tuple[Output, Reply]]) -> None:
    """One message a session, however many columns stream, each with its whole text so far."""
    by_session = defaultdict(list)
    for output, reply in replies:
        answer = reply.answer
        activity = reply.activity or ("Writing" if answer else "Thinking")
        by_session[output.session_id].append([output.pk, output.version, activity, answer])
    for session_id, drafts in by_session.items():
        await _send(session_id, {"type": "drafts", "drafts": drafts})
    await asyncio.sleep(SECONDS_BETWEEN_DRAFTS)


async def _send(session_id: int, message: dict[str, Any]) -> None:
    layer = get_channel_layer()
    assert layer, "settings always name a channel layer"
    with suppress(Exception):  # Redis may be restarting. Pages also ask the database.
        # Shielded: on Python 3.11 redis-py can swallow a cancellation, and a loop would never stop.
        await asyncio.shield(layer.group_send(session_group(session_id), message))
