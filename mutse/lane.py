import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, ASGIRequest
from django.db import close_old_connections
from django.http import HttpResponseBase


class Lane(ASGIHandler):
    """Serves short requests in turn, changing thread once for each. Replies must not stream."""

    def __init__(self, threads: int) -> None:
        self.load_middleware(is_async=False)
        self._threads = ThreadPoolExecutor(threads, "lane")

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as body:
            request, response = self.create_request(scope, body)
            if request:
                response = await asyncio.wrap_future(self._threads.submit(self._respond, request))
            assert response is not None
            await self.send_response(response, send)

    def _respond(self, request: ASGIRequest) -> HttpResponseBase:
        close_old_connections()
        return self.get_response(request)
