"""The comparison page's socket: it brings the page up to date with the database."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import OperationalError
from django.http import Http404
from django.utils.html import format_html

from evaluations import access
from evaluations.analysis import embedder
from evaluations.columns import render_changes
from evaluations.generation.hints import session_group

SECONDS_BETWEEN_CHECKS = 2
NOT_ALLOWED = 4403
TRY_AGAIN = 4500

T = TypeVar("T")


class SessionConsumer(AsyncWebsocketConsumer):
    """The page opens with the versions it shows, and from then on is sent what differs."""

    updates: asyncio.Task[None] | None = None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:  # Also when the channel layer fails, and disconnect() is never called.
            if self.updates:
                self.updates.cancel()

    async def connect(self) -> None:
        self.session_id = self.scope["url_route"]["kwargs"]["pk"]
        self.shown: dict[int, int] = {}
        self.drafts_sent: dict[int, tuple[str, str]] = {}
        self.activity = ""
        self.is_stale = asyncio.Event()
        try:
            await self._as_user(access.session_to_read, self.session_id)
        except Http404:
            await self.close()
            return
        await self.channel_layer.group_add(session_group(self.session_id), self.channel_name)
        await self.accept()

    async def disconnect(self, code: int) -> None:
        await self.channel_layer.group_discard(session_group(self.session_id), self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if self.updates:
            return
        with suppress(ValueError, TypeError, AttributeError, OverflowError, RecursionError):
            self.shown = {int(pk): int(v) for pk, v in json.loads(text_data or "").items()}
        self.updates = asyncio.create_task(self._keep_up_to_date())

    async def changed(self, event: dict[str, Any]) -> None:
        self.is_stale.set()

    async def drafts(self, event: dict[str, Any]) -> None:
        html = "".join(
            self._draft_changes(pk, activity, text)
            for pk, version, activity, text in event["drafts"]
            if self.shown.get(pk) == version
        )
        if html:
            await self.send(html)

    def _draft_changes(self, pk: int, activity: str, text: str) -> str:
        old_activity, old_text = self.drafts_sent.get(pk, ("", ""))
        self.drafts_sent[pk] = (activity, text)
        html = _swap(f"activity-{pk}", activity) if activity != old_activity else ""
        if text == old_text:
            return html
        if old_text and text.startswith(old_text):
            return html + _swap(f"draft-{pk}", text[len(old_text) :], "beforeend")
        return html + _swap(f"draft-{pk}", text)

    async def _keep_up_to_date(self) -> None:
        try:
            while True:
                self.is_stale.clear()
                with suppress(OperationalError):  # The database may be back for the next check.
                    await self._send_changes()
                with suppress(TimeoutError):
                    async with asyncio.timeout(SECONDS_BETWEEN_CHECKS):
                        await self.is_stale.wait()
        except Http404:
            await self.close(NOT_ALLOWED)
        except Exception:
            await self.close(TRY_AGAIN)
            raise

    async def _send_changes(self) -> None:
        html, versions = await self._as_user(render_changes, self.session_id, dict(self.shown))
        if embedder().activity != self.activity:
            self.activity = embedder().activity
            html += _swap("analysis-activity", self.activity)
        if html:
            await self.send(html)
        for pk in versions:
            self.drafts_sent.pop(pk, None)
        self.shown |= versions

    async def _as_user(self, function: Callable[..., T], *args: Any) -> T:
        def call() -> T:
            return function(access.socket_user(self.scope), *args)

        return await database_sync_to_async(call, thread_sensitive=False)()


def _swap(element_id: str, text: str, style: str = "innerHTML") -> str:
    return format_html('<span id="{}" hx-swap-oob="{}">{}</span>', element_id, style, text)
